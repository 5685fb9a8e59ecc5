"""The learned ranker: a perceptron with one hidden layer, from a candidate's features to one number."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from matinee.data.arrays import Array, Arrays, Texts, add_prefix, strip_prefix

LAYERS = ("centre", "scale", "hidden_weights", "hidden_bias", "output_weights")


def squash(inputs: Array, centre: Array, scale: Array) -> Array:
    """Standardise in place, and draw in the long tails."""
    inputs -= centre
    inputs *= scale
    root = np.abs(inputs)
    root += 1
    inputs /= np.sqrt(root, out=root)
    return inputs


@dataclass(frozen=True, eq=False)
class MLP:
    features: Sequence[str]  # the names of its inputs
    centre: Array  # inputs by 1
    scale: Array
    hidden_weights: Array  # hidden units by inputs
    hidden_bias: Array  # hidden units by 1
    output_weights: Array

    @classmethod
    def load(cls, arrays: Arrays) -> Self:
        return cls(Texts(**strip_prefix("features", arrays)).tolist(), *(arrays[layer] for layer in LAYERS))

    def arrays(self) -> Arrays:
        layers = {layer: getattr(self, layer) for layer in LAYERS}
        return layers | add_prefix("features", Texts.of(self.features).arrays())

    def __call__(self, inputs: Array) -> Array:
        """Lists by candidates, from lists by inputs by candidates, which are written over."""
        hidden: Array = self.hidden_weights @ squash(inputs, self.centre, self.scale)
        hidden += self.hidden_bias
        outputs: Array = self.output_weights @ np.maximum(hidden, 0, out=hidden)
        return outputs
