"""Each hand-derived gradient, against finite differences of the loss that it belongs to."""

import numpy as np
import pytest
from scipy.optimize import approx_fprime
from scipy.special import logsumexp

from matinee.pipeline.rank import OUTSIDE_OPTION_LOGIT
from matinee.training import losses, optimiser


def softmax_loss(outputs, targets, weights):
    return -(targets * (outputs - logsumexp(outputs, 1, weights, keepdims=True))).sum()


def outside_option_loss(outputs, targets, weights):
    logits = outputs - OUTSIDE_OPTION_LOGIT
    return weights.max(1) @ np.log1p((np.exp(logits) * (weights > 0)).sum(1)) - (targets * logits).sum()


def squared_loss(outputs, targets, weights):
    return (weights * (outputs - targets) ** 2).sum() / 2


LOSSES = pytest.mark.parametrize(
    ("loss", "loss_grad"),
    [
        (softmax_loss, losses.softmax_loss_grad),
        (outside_option_loss, losses.outside_option_loss_grad),
        (squared_loss, losses.squared_loss_grad),
    ],
)


def some_lists(rng, loss):
    """Four lists of six candidates, the last of them padding."""
    mask = np.tile(np.arange(6) < 5, (4, 1)).astype(float)
    targets = rng.random(mask.shape) * (rng.random(mask.shape) < 0.5) * mask
    return targets, mask * (targets.sum(1, keepdims=True) + 2 if loss is outside_option_loss else 1)


@LOSSES
@pytest.mark.parametrize("seed", range(3))
def test_the_gradient_of_each_loss(loss, loss_grad, seed):
    rng = np.random.default_rng(seed)
    targets, weights = some_lists(rng, loss)
    outputs = rng.normal(5, 2, targets.shape)
    measured = approx_fprime(outputs.ravel(), lambda x: loss(x.reshape(targets.shape), targets, weights), 1e-7)
    np.testing.assert_allclose(loss_grad(outputs, targets, weights).ravel(), measured, atol=1e-4)


@LOSSES
def test_backpropagation(loss, loss_grad):
    rng = np.random.default_rng(0)
    targets, weights = some_lists(rng, loss)
    inputs = rng.normal(size=(*targets.shape, 3))

    def layers(flat):
        return flat[:30].reshape(2, 5, 3), flat[30:].reshape(2, 1, 5)

    def total(flat):
        hidden, output = layers(flat)
        outputs = output @ np.maximum(hidden @ inputs.reshape(2, -1, 3).mT, 0)
        return loss(outputs.reshape(targets.shape), targets, weights)

    flat = rng.normal(size=40)
    derived = optimiser.gradients(*layers(flat), inputs, targets, weights, loss_grad)
    np.testing.assert_allclose(np.concatenate(derived, None), approx_fprime(flat, total, 1e-7), atol=1e-3)


def test_an_mlp_finds_the_feature_that_matters_and_drops_one_that_never_varies():
    features = np.random.default_rng(0).normal(size=(300, 4, 20)).astype(np.float32)
    features[:, 3] = 1
    targets = (features[:, 2] == features[:, 2].max(1, keepdims=True)).astype(np.float32)
    data = optimiser.TrainingLists(features, targets, np.ones_like(targets))
    mlp = optimiser.train("abcd", [data], losses.softmax_loss_grad, 150)
    assert mlp.features == ["a", "b", "c"]
    assert (mlp(features[:, :3].copy()).argmax(1) == targets.argmax(1)).mean() > 0.9
