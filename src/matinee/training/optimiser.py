"""Training an MLP by AdamW (Loshchilov and Hutter 2019). Several members learn apart, and their mean is the ranker."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from matinee.data.arrays import Array
from matinee.models.mlp import MLP, squash
from matinee.training.losses import LossGrad

MEMBERS = 3
HIDDEN_UNITS = 32  # of each member
BATCH = 24  # lists
LEARNING_RATE = 0.02  # at its peak, from which it falls evenly to nothing
WARM_UP_STEPS = 20
WEIGHT_DECAY = 0.15
MEAN_DECAY, SQUARE_DECAY = 0.9, 0.99  # Adam's two betas
SCALING_LISTS = 500  # about this many settle how each feature is standardised
MIN_SPREAD = 1e-5  # a feature that varies less says nothing


class TrainingLists(NamedTuple):
    features: Array  # lists by features by candidates
    targets: Array  # lists by candidates
    weights: Array
    repeats: int = 1  # how many times as often as others they are drawn


def train(names: Sequence[str], data: list[TrainingLists], loss_grad: LossGrad, steps: int) -> MLP:
    """`names` are those of the data's features. `data` is emptied, since it is most of a build's memory."""
    targets = np.concatenate([lists.targets for lists in data])
    weights = np.concatenate([lists.weights for lists in data])
    urn = np.arange(len(targets)).repeat(np.concatenate([np.full(len(lists.targets), lists.repeats) for lists in data]))
    some = np.concatenate([lists.features[:: len(targets) // SCALING_LISTS + 1] for lists in data])
    spreads = some.std((0, 2))
    varying = np.flatnonzero(spreads > MIN_SPREAD)
    centre = some.mean((0, 2))[varying, None]
    scale = 1 / spreads[varying, None]
    inputs = _inputs(data, varying, centre, scale)

    rng = np.random.default_rng(0)
    width = inputs.shape[-1]
    hidden_layer = rng.standard_normal((MEMBERS, HIDDEN_UNITS, width), np.float32) * (0.5 / width**0.5)
    output_layer = rng.standard_normal((MEMBERS, 1, HIDDEN_UNITS), np.float32) * 0.1
    optimisers = [AdamW(hidden_layer), AdamW(output_layer)]
    for step in range(1, steps + 1):
        batch = urn[rng.integers(len(urn), size=MEMBERS * BATCH)]
        grads = gradients(hidden_layer, output_layer, inputs[batch], targets[batch], weights[batch], loss_grad)
        rate = LEARNING_RATE * min(1, step / WARM_UP_STEPS) * (1 - step / steps)
        for optimiser, gradient in zip(optimisers, grads, strict=True):
            optimiser.step(gradient, step, rate)

    units = hidden_layer.reshape(-1, width)
    features = [names[column] for column in varying.tolist()]
    return MLP(features, centre, scale, units[:, :-1].copy(), units[:, -1:].copy(), output_layer.ravel() / MEMBERS)


def gradients(
    hidden_layer: Array, output_layer: Array, inputs: Array, targets: Array, weights: Array, loss_grad: LossGrad
) -> tuple[Array, Array]:
    """Backpropagation. The lists are shared out evenly between the members, in order."""
    inputs = inputs.reshape(len(hidden_layer), -1, inputs.shape[-1])
    hidden = hidden_layer @ inputs.mT
    active = hidden > 0
    hidden *= active
    outputs = (output_layer @ hidden).reshape(targets.shape)
    errors = loss_grad(outputs, targets, weights).reshape(len(hidden_layer), 1, -1)
    return (active * errors) @ inputs * output_layer.mT, errors @ hidden.mT


class AdamW:
    """Updates one layer in place."""

    def __init__(self, layer: Array) -> None:
        self.layer = layer
        self.mean = np.zeros_like(layer)
        self.square = np.zeros_like(layer)

    def step(self, gradient: Array, step: int, rate: float) -> None:
        self.mean += (1 - MEAN_DECAY) * (gradient - self.mean)
        self.square += (1 - SQUARE_DECAY) * (gradient**2 - self.square)
        mean = self.mean / (1 - MEAN_DECAY**step)
        root = np.sqrt(self.square / (1 - SQUARE_DECAY**step))
        self.layer -= rate * (mean / (root + 1e-8) + WEIGHT_DECAY * self.layer)


def _inputs(data: list[TrainingLists], columns: Array, centre: Array, scale: Array) -> Array:
    """Lists by candidates by inputs. The last input is always 1, and carries the bias."""
    end = sum(len(lists.targets) for lists in data)
    inputs = np.empty((end, data[0].targets.shape[1], len(columns) + 1), np.float32)
    while data:
        features = data.pop().features
        part = inputs[end - len(features) : end]
        part[..., :-1] = squash(features[:, columns], centre, scale).mT
        part[..., -1] = 1
        end -= len(features)
    return inputs
