"""The gradients of the rankers' losses. Each takes lists by candidates of outputs, targets and weights."""

from collections.abc import Callable

import numpy as np

from matinee.data.arrays import Array
from matinee.pipeline.rank import OUTSIDE_OPTION_LOGIT

LossGrad = Callable[[Array, Array, Array], Array]
MAX_LOGIT = 20  # so that exp cannot overflow


def softmax_loss_grad(outputs: Array, targets: Array, weights: Array) -> Array:
    """Of softmax cross-entropy within each list (ListNet, Cao et al. 2007). Weights are 1, or 0 for padding."""
    odds = np.exp(outputs - outputs.max(1, keepdims=True)) * weights + 1e-20
    gradient: Array = odds * (targets.sum(1, keepdims=True) / odds.sum(1, keepdims=True)) - targets
    return gradient


def outside_option_loss_grad(outputs: Array, targets: Array, weights: Array) -> Array:
    """The same with one more choice in each list, of any other film, whose logit is fixed.

    A list's weights are the sum of its targets and of that choice's, or 0 for padding.
    """
    odds = np.exp(np.minimum(outputs - OUTSIDE_OPTION_LOGIT, MAX_LOGIT)) * (weights > 0)
    gradient: Array = odds * weights / (1 + odds.sum(1, keepdims=True)) - targets
    return gradient


def squared_loss_grad(outputs: Array, targets: Array, weights: Array) -> Array:
    """Of half the weighted squared error."""
    gradient: Array = (outputs - targets) * weights
    return gradient
