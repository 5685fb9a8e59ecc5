"""Dense films-by-films matrices, on BLAS and LAPACK."""

import numpy as np

from matinee.data.arrays import Array
from matinee.kernels.threads import in_parallel

TILE = 256


def mirror(matrix: Array) -> Array:
    """Copy the lower triangle over the upper, in place and in tiles that fit the cache."""
    for top in range(0, len(matrix), TILE):
        rows = slice(top, top + TILE)
        for left in range(0, top, TILE):
            matrix[left : left + TILE, rows] = matrix[rows, left : left + TILE].T
        matrix[rows, rows] = np.tril(matrix[rows, rows]) + np.tril(matrix[rows, rows], -1).T
    return matrix


def ridge_inverse(gram: Array, l2: float | Array) -> Array:
    """The inverse of `gram + l2 I`, written over `gram`, which is float32."""
    from scipy.linalg.lapack import spotrf, spotri

    if not len(gram):
        return gram
    gram[np.diag_indices_from(gram)] += l2
    # LAPACK reads the transpose without a copy; its upper triangle is our lower.
    factor, failed = spotrf(gram.T, overwrite_a=True, clean=False)
    if failed:
        raise np.linalg.LinAlgError("l2 is too small for this matrix")
    return mirror(spotri(factor, overwrite_c=True)[0].T)


def ease_weights(gram: Array, l2: float | Array) -> Array:
    """EASE, written over `gram`: `weights[i, j]` is how much film i speaks for film j."""
    weights = ridge_inverse(gram, l2)
    weights *= -1 / weights.diagonal()
    np.fill_diagonal(weights, 0)
    return weights


def strongest(matrix: Array, k: int, signed: bool = True) -> tuple[Array, Array]:
    """The columns and values of each row's `k` largest, best first, with ties to the lower column.

    Unless `signed`, large negative values count as large.
    """
    k = min(k, matrix.shape[1])
    columns, values = np.empty((len(matrix), k), np.int32), np.empty((len(matrix), k), matrix.dtype)

    def pick(rows: slice) -> None:
        sizes = matrix[rows] if signed else np.abs(matrix[rows])
        floors = np.partition(sizes, -k, axis=1)[:, -k]
        for row, (cells, floor) in enumerate(zip(sizes, floors, strict=True), rows.start):
            best = np.flatnonzero(cells >= floor)
            columns[row] = best[np.argsort(-cells[best], kind="stable")[:k]]
        values[rows] = np.take_along_axis(matrix[rows], columns[rows], axis=1)

    if k:
        list(in_parallel(pick, [slice(top, top + 64) for top in range(0, len(matrix), 64)]))
    return columns, values
