"""The strongest singular vectors of a sparse matrix."""

from typing import Any

import numpy as np

from matinee.data.arrays import Array

POWER_ITERATIONS = 3
NEGLIGIBLE = 1e-6  # an eigenvalue, as a share of the largest


def whiten(covariance: Array) -> tuple[Array, Array]:
    """The eigenvectors that hold anything, strongest first and each over its eigenvalue's root; and the eigenvalues."""
    eigenvalues, eigenvectors = np.linalg.eigh(covariance.astype(np.float64))
    kept = np.flatnonzero(eigenvalues > NEGLIGIBLE * eigenvalues.max(initial=0))[::-1]
    return (eigenvectors[:, kept] / np.sqrt(eigenvalues[kept])).astype(np.float32), eigenvalues[kept]


def main_directions(matrix: Any, count: int) -> Array:
    """Columns by up to `count` orthonormal directions near the strongest right singular vectors.

    By randomised subspace iteration (Halko, Martinsson and Tropp 2011).
    """
    left = np.random.default_rng(0).standard_normal((matrix.shape[0], min(count, *matrix.shape)), np.float32)
    right = _orthonormal(matrix.T @ left)
    for _ in range(POWER_ITERATIONS):
        left = _orthonormal(matrix @ right)
        right = _orthonormal(matrix.T @ left)
    return right


def _orthonormal(columns: Array) -> Array:
    """A basis of their span, strongest first. Unlike QR in single precision, it needs no SciPy."""
    basis: Array = columns @ whiten(columns.T @ columns)[0]
    return basis
