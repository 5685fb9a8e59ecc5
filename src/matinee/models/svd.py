"""Films as vectors: the main directions along which people's watching, liking and opinions differ."""

from functools import partial
from typing import Any

import numpy as np

from matinee.data.arrays import Array, Arrays, add_prefix
from matinee.data.ratings import LIKED, Ratings
from matinee.models.partitions import PartitionedRatings
from matinee.models.popularity import surprises
from matinee.models.relations import unit

# For each space: its size, the direction from which weaker ones fade, and how far well-known films are played down.
SPACES = {"watched": (96, 30, 0.3), "liked": (48, 20, 0.2), "opinion": (32, 4, 0.25)}


def _matrix(block: Ratings, space: str, scales: Array, usual_stars: Array) -> Any:
    if space == "liked":
        block = block.where(block.stars >= LIKED)
    values = surprises(block, usual_stars) if space == "opinion" else block.weights()
    values *= scales[block.films]
    values *= (np.maximum(block.lengths, 1) ** -0.4).astype(np.float32).repeat(block.lengths)
    return block.matrix(values).to_scipy(len(scales))


def _whiten(covariance: Array) -> tuple[Array, Array]:
    """The directions that hold anything, strongest first, each divided by its strength; and the squared strengths."""
    strengths, directions = np.linalg.eigh(covariance.astype(np.float64))
    keep = np.flatnonzero(strengths > 1e-6 * strengths.max(initial=0))[::-1]
    return (directions[:, keep] / np.sqrt(strengths[keep])).astype(np.float32), strengths[keep]


def main_directions(matrix: Any, size: int) -> Array:
    """Columns that nearly span a sparse matrix's strongest right singular vectors, by subspace iteration."""
    from scipy.linalg import qr

    rows = np.random.default_rng(0).standard_normal((matrix.shape[0], min(size, *matrix.shape)), np.float32)
    for _ in range(3):
        rows = qr(matrix @ (matrix.T @ rows), mode="economic", check_finite=False)[0]
    columns: Array = matrix.T @ rows
    return columns @ _whiten(columns.T @ columns)[0]


def _gram_times(block: Ratings, matrix_of: Any, basis: Array) -> Arrays:
    matrix = matrix_of(block)
    # In doubles, so that the sum hardly depends on how people are cut into blocks.
    return {"product": matrix.T @ (matrix @ basis).astype(float)}


def fit(space: str, crowd: PartitionedRatings, popularity: Arrays) -> Arrays:
    """The sample finds a rough basis; one sum over everyone sharpens it (Nyström) and reaches every rated film."""
    size, knee, damping = SPACES[space]
    scales = ((popularity["watched"] + 3) ** -damping).astype(np.float32)
    matrix_of = partial(
        _matrix, space=space, scales=scales, usual_stars=popularity["mean"] + popularity["traits"][:, 1]
    )
    sample = matrix_of(crowd.sample)
    if not sample.data.any():  # not count_nonzero, which would sort the ratings' own films in place
        return {}
    basis = main_directions(sample, size + 16)
    product = crowd.total(partial(_gram_times, matrix_of=matrix_of, basis=basis))["product"].astype(np.float32)
    roots = product @ _whiten(basis.T @ product)[0]
    rotation, strengths = _whiten(roots.T @ roots)
    # As in EASE, weak directions fade instead of being cut off.
    fading = strengths[min(knee, len(crowd.sample) // 20, len(strengths) - 1)]
    kept = np.sqrt(strengths / (strengths + fading)).astype(np.float32)
    directions, lengths = unit(roots @ (rotation * kept)[:, :size])
    return add_prefix(space, {"directions": directions, "lengths": np.stack([lengths * scales, lengths / scales], 1)})
