"""For a film that nobody has rated: a guess, by ridge regression on its terms, at what ratings would have shown."""

from typing import Any

import numpy as np

from matinee.data.arrays import Array, Arrays
from matinee.models.content import Content
from matinee.models.relations import unit

FILMS = 12_000  # the best-known rated films teach
DIRECTIONS = 64  # content says little about the weaker ones
SPACES = ("watched", "liked")
FIELD_WEIGHTS = {
    "genres": 0.7,
    "director": 0.8,
    "cast": 1,
    "keywords": 1,
    "series": 0.8,
    "title": 0.4,
    "tags": 0.7,
    "plot": 0.7,
    "kind": 1.7,
}
L2 = 25.0


def _ridge(terms: Any, targets: Array) -> Array:
    """Conjugate gradients, on every column of the targets at once."""
    scale = 1 / (terms.power(2).sum(0)[:, None] + L2)
    residual = terms.T @ targets
    solution, step, previous = np.zeros_like(residual), np.zeros_like(residual), np.float32(1)
    for _ in range(10):
        scaled = residual * scale
        size = np.einsum("ij,ij->j", residual, scaled) + 1e-20
        step = scaled + step * (size / previous)
        moved = terms.T @ (terms @ step) + L2 * step
        length = size / (np.einsum("ij,ij->j", step, moved) + 1e-20)
        solution += step * length
        residual -= moved * length
        previous = size
    return np.asarray(solution, np.float32)


def _terms(content: Content, rows: Array) -> Any:
    return content.matrix(rows, content.by_field(FIELD_WEIGHTS)).to_scipy(content.terms.size)


def _spaces(arrays: Arrays) -> list[str]:
    return [f"vectors.{space}" for space in SPACES if f"vectors.{space}.lengths" in arrays]


def fit(content: Content, arrays: Arrays, rated: Array) -> Arrays:
    rows = rated[:FILMS]
    vectors = [arrays[f"{s}.directions"][rows, :DIRECTIONS] * arrays[f"{s}.lengths"][rows, 1:] for s in _spaces(arrays)]
    targets = np.hstack([arrays["popularity.traits"][rows], *vectors])
    terms = _terms(content, rows)
    used = np.flatnonzero(np.bincount(terms.indices) > 1)  # one film's own term would be shrunk to nothing
    return {"terms": used, "mean": targets.mean(0), "weights": _ridge(terms[:, used], targets - targets.mean(0))}


def fill(content: Content, arrays: Arrays, ridge: Arrays, rows: Array) -> Arrays:
    """Copies of the tables that ratings teach, with guesses in these rows."""
    guesses = _terms(content, rows)[:, ridge["terms"]] @ ridge["weights"] + ridge["mean"]
    traits, eras = arrays["popularity.traits"].copy(), arrays["popularity.eras"].copy()
    start = traits.shape[1]
    guesses[:, 2] = traits[rows, 2]  # its age is known
    traits[rows], eras[rows] = guesses[:, :start], 1
    filled = {"popularity.traits": traits, "popularity.eras": eras}
    for space in _spaces(arrays):
        directions, lengths = arrays[f"{space}.directions"].copy(), arrays[f"{space}.lengths"].copy()
        width = min(DIRECTIONS, directions.shape[1])
        directions[rows] = 0
        directions[rows, :width], lengths[rows, 1] = unit(guesses[:, start : start + width])
        lengths[rows, 0] = np.median(lengths[: len(lengths) // 10 + 1, 0])  # it counts as a well-known film would
        filled |= {f"{space}.directions": directions, f"{space}.lengths": lengths}
        start += width
    return filled
