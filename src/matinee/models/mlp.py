"""The blend: a small neural net that turns a candidate's features into one number."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from matinee.data.arrays import Array

Lists = tuple[Array, Array, Array]  # lists by features by candidates; targets and weights, as lists by candidates
Slope = Callable[[Array, Array, Array], Array]  # of a loss, from the outputs, targets and weights of some lists
MEMBERS, HIDDEN, BATCH, RATE, DECAY = 3, 32, 24, 0.02, 0.15
RARITY = 6.5  # with `chance_slope`, an output less this is the log of a chance


def ranking_slope(outputs: Array, targets: Array, weights: Array) -> Array:
    """Softmax cross-entropy within each list. Weights are 1, or 0 for padding."""
    odds = np.exp(outputs - outputs.max(1, keepdims=True)) * weights + 1e-20
    slope: Array = odds * (targets.sum(1, keepdims=True) / odds.sum(1, keepdims=True)) - targets
    return slope


def chance_slope(outputs: Array, targets: Array, weights: Array) -> Array:
    """As above, with one more choice in each list, of any other film: so outputs compare between lists.

    A list's weights are the sum of its targets and that choice's.
    """
    odds = np.exp(np.minimum(outputs - RARITY, 20)) * (weights > 0)
    slope: Array = odds * weights / (1 + odds.sum(1, keepdims=True)) - targets
    return slope


def squared_slope(outputs: Array, targets: Array, weights: Array) -> Array:
    slope: Array = (outputs - targets) * weights
    return slope


def _squash(features: Array, columns: Array, centre: Array, scale: Array) -> Array:
    """Standardise these columns, and draw in the long tails."""
    inputs: Array = features[:, columns]
    inputs -= centre
    inputs *= scale
    root = np.abs(inputs)
    root += 1
    inputs /= np.sqrt(root, out=root)
    return inputs


@dataclass(frozen=True)
class Linear:
    """Stands in for a net where there is nothing to learn from."""

    weights: Array

    def __call__(self, features: Array) -> Array:
        outputs: Array = self.weights @ features
        return outputs

    def slopes(self, features: Array) -> Array:
        return np.broadcast_to(self.weights[:, None], features.shape)


@dataclass(frozen=True)
class MLP:
    columns: Array  # which features it reads
    centre: Array
    scale: Array
    first: Array
    bias: Array
    second: Array

    def _hidden(self, features: Array) -> Array:
        hidden: Array = self.first @ _squash(features, self.columns, self.centre, self.scale)
        hidden += self.bias
        return np.maximum(hidden, 0, out=hidden)

    def __call__(self, features: Array) -> Array:
        outputs: Array = self.second @ self._hidden(features)
        return outputs

    def slopes(self, features: Array) -> Array:
        """How much the output rises with each feature."""
        size = np.abs((features.take(self.columns, 1) - self.centre) * self.scale)
        slopes = np.zeros_like(features)
        slopes[:, self.columns] = (self.first.T * self.second) @ (self._hidden(features) > 0)
        slopes[:, self.columns] *= self.scale * (1 + size / 2) / (1 + size) ** 1.5
        return slopes

    @classmethod
    def train(cls, columns: Array, sheets: Sequence[Lists], slope: Slope, steps: int) -> Self:
        """AdamW. The members learn apart, and their mean is the net."""
        rng = np.random.default_rng(0)
        targets, weights = (np.concatenate([sheet[part] for sheet in sheets]) for part in (1, 2))
        some = np.concatenate([features[:: len(targets) // 500 + 1] for features, _, _ in sheets])
        columns = columns[some.std((0, 2))[columns] > 1e-5]  # a feature that never varied says nothing
        some, width = some.take(columns, 1), len(columns)
        centre, scale = some.mean((0, 2))[:, None], 1 / some.std((0, 2))[:, None]
        inputs = np.empty((*targets.shape, width + 1), np.float32)
        ends = np.cumsum([len(features) for features, _, _ in sheets])
        for part, (features, _, _) in zip(np.split(inputs, ends[:-1]), sheets, strict=True):
            part[..., :width] = _squash(features, columns, centre, scale).mT
            part[..., width] = 1  # carries the bias
        first = rng.standard_normal((MEMBERS, HIDDEN, width + 1), np.float32) * (0.5 / (width + 1) ** 0.5)
        second = rng.standard_normal((MEMBERS, 1, HIDDEN), np.float32) * 0.1
        moments = [(np.zeros_like(layer), np.zeros_like(layer)) for layer in (first, second)]
        for step in range(1, steps + 1):
            lists = rng.integers(len(inputs), size=(MEMBERS * BATCH))
            batch = inputs[lists].reshape(MEMBERS, -1, width + 1)
            hidden = first @ batch.mT
            hidden *= (active := hidden > 0)
            outputs = (second @ hidden).reshape(len(lists), -1)
            error = slope(outputs, targets[lists], weights[lists]).reshape(MEMBERS, 1, -1)
            gradients = (active * error) @ batch * second.mT, error @ hidden.mT
            rate = RATE * min(1, step / 20) * (1 - step / steps)
            for layer, gradient, (mean, square) in zip((first, second), gradients, moments, strict=True):
                mean += 0.1 * (gradient - mean)
                square += 0.01 * (gradient**2 - square)
                layer -= rate * (mean / (1 - 0.9**step) / (np.sqrt(square / (1 - 0.99**step)) + 1e-8) + DECAY * layer)
        first = first.reshape(-1, width + 1)
        return cls(columns, centre, scale, first[:, :width].copy(), first[:, width:].copy(), second.ravel() / MEMBERS)
