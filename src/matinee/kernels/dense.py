"""Dense films-by-films matrices, on BLAS and LAPACK."""

from ctypes import CFUNCTYPE, POINTER, PYFUNCTYPE, c_char_p, c_int, c_void_p, py_object, pythonapi

import numpy as np

from matinee.data.arrays import Array
from matinee.kernels.threads import in_parallel
from matinee.kernels.top import highest

TILE = 256
ROWS = 64  # that a thread sorts at a time


def mirror(matrix: Array) -> Array:
    """Copy the lower triangle over the upper, in place and in tiles that fit the cache."""
    for top in range(0, len(matrix), TILE):
        rows = slice(top, top + TILE)
        for left in range(0, top, TILE):
            matrix[left : left + TILE, rows] = matrix[rows, left : left + TILE].T
        matrix[rows, rows] = np.tril(matrix[rows, rows]) + np.tril(matrix[rows, rows], -1).T
    return matrix


def _lapack(name: str, square: Array) -> int:
    """Run spotrf or spotri in place, and give its status. SciPy's own wrappers of these stop every other thread."""
    from scipy import LowLevelCallable
    from scipy.linalg import cython_lapack

    routine = LowLevelCallable.from_cython(cython_lapack, name)
    unwrap = PYFUNCTYPE(c_void_p, py_object, c_char_p)(("PyCapsule_GetPointer", pythonapi))
    address = unwrap(routine.function, routine.signature.encode())
    number = POINTER(c_int)
    cells = np.ctypeslib.ndpointer(np.float32, 2, flags=["C", "W"])
    size = c_int(len(square))
    status = c_int()
    # LAPACK reads the transpose, so its upper triangle is our lower.
    CFUNCTYPE(None, c_char_p, number, cells, number, number)(address)(b"U", size, square, size, status)
    return status.value


def ridge_inverse(gram: Array, l2: float | Array) -> Array:
    """The inverse of `gram + l2 I`, written over `gram`, which is float32."""
    gram[np.diag_indices_from(gram)] += l2
    if len(gram) and (_lapack("spotrf", gram) or _lapack("spotri", gram)):
        raise np.linalg.LinAlgError("l2 is too small for this matrix")
    return mirror(gram)


def ease_weights(gram: Array, l2: float | Array) -> Array:
    """EASE, written over `gram`: `weights[i, j]` is how much film i speaks for film j."""
    weights = ridge_inverse(gram, l2)
    weights *= -1 / weights.diagonal()
    np.fill_diagonal(weights, 0)
    return weights


def ease_by_people(watched: Array, l2: float) -> Array:
    """The same weights from people by films, by Woodbury's identity. Quicker with under half as many people."""
    weights: Array = watched.T @ (ridge_inverse(watched @ watched.T, l2) @ watched)
    weights /= 1 - weights.diagonal()
    np.fill_diagonal(weights, 0)
    return weights


def strongest(matrix: Array, k: int, signed: bool = True) -> tuple[Array, Array]:
    """The columns and values of each row's `k` largest, best first, with ties to the lower column.

    Unless `signed`, large negative values count as large.
    """
    k = min(k, matrix.shape[1])
    columns = np.empty((len(matrix), k), np.int32)
    values = np.empty((len(matrix), k), matrix.dtype)

    def pick(rows: slice) -> None:
        sizes = matrix[rows] if signed else np.abs(matrix[rows])
        best = highest(sizes, k)
        order = np.argsort(-np.take_along_axis(sizes, best, 1), kind="stable")
        columns[rows] = np.take_along_axis(best, order, 1)
        values[rows] = np.take_along_axis(matrix[rows], columns[rows], axis=1)

    if k:
        list(in_parallel(pick, [slice(top, top + ROWS) for top in range(0, len(matrix), ROWS)]))
    return columns, values
