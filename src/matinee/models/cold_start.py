"""For a film that nobody has rated: a guess, by ridge regression on its terms, at what ratings would have shown.

This is the attribute-to-feature mapping of Gantner et al. 2010. Each model says what is to be guessed for it.
"""

from typing import Any

import numpy as np

from matinee.data.arrays import Array, Arrays, add_prefix, strip_prefix
from matinee.data.ratings import Ratings
from matinee.models.content import Content
from matinee.models.fitted import Fitted
from matinee.models.partitions import PartitionedRatings
from matinee.models.registry import MODELS, fit_models, fitted_models

NAME = "cold_start"
MAX_FILMS = 12_000  # the best-known rated films teach
L2 = 25.0
ITERATIONS = 10


def fit(fitted: Fitted, rated: Array) -> Arrays:
    """The regression, learnt from these films."""
    films = rated[:MAX_FILMS]
    targets = np.hstack([model.cold_start_targets(films) for model in fitted_models(fitted)])
    terms = _terms(fitted, films)
    shared = np.flatnonzero(np.bincount(terms.indices) > 1)  # one film's own term would be shrunk to nothing
    mean = targets.mean(0)
    return add_prefix(NAME, {"terms": shared, "mean": mean, "weights": _ridge(terms[:, shared], targets - mean)})


def impute(fitted: Fitted, films: Array) -> Fitted:
    """With guesses for these films in each model's arrays, if the regression was fitted."""
    ridge = strip_prefix(NAME, fitted.arrays)
    if not ridge or not len(films):
        return fitted
    guesses = _terms(fitted, films)[:, ridge["terms"]] @ ridge["weights"] + ridge["mean"]
    arrays: dict[str, Array] = {}
    for model in fitted_models(fitted):
        if width := model.cold_start_targets(films[:0]).shape[1]:
            own, guesses = np.hsplit(guesses, [width])
            arrays |= add_prefix(model.name, model.with_guesses(films, own))
    return refit_readers(fitted.with_arrays(arrays))


def refit_readers(fitted: Fitted) -> Fitted:
    """With the models that are made from other models' arrays alone brought up to date."""
    readers = [model for model in MODELS if model.reads_guesses]
    return fitted.with_arrays(fit_models(fitted, PartitionedRatings(Ratings.of([])), readers))


def _terms(fitted: Fitted, films: Array) -> Any:
    content = fitted.cached(Content)
    return content.matrix(films, lambda field: field.cold_start_weight).to_scipy(content.terms.vocabulary_size)


def _ridge(inputs: Any, targets: Array) -> Array:
    """Preconditioned conjugate gradients, on every column of the targets at once."""
    preconditioner = 1 / (inputs.power(2).sum(0)[:, None] + L2)
    residual = inputs.T @ targets
    solution = np.zeros_like(residual)
    direction = np.zeros_like(residual)
    last_error = np.float32(1)
    for _ in range(ITERATIONS):
        scaled = residual * preconditioner
        error = np.einsum("ij,ij->j", residual, scaled) + 1e-20
        direction = scaled + direction * (error / last_error)
        change = inputs.T @ (inputs @ direction) + L2 * direction
        step = error / (np.einsum("ij,ij->j", direction, change) + 1e-20)
        solution += direction * step
        residual -= change * step
        last_error = error
    return np.asarray(solution, np.float32)
