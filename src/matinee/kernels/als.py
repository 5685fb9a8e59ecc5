"""One half-step of alternating least squares, by a few conjugate-gradient steps from the last answer."""

import numpy as np

from matinee.data.arrays import Array, Sparse
from matinee.kernels.jit import kernel
from matinee.kernels.threads import blas_on_one_thread, in_parallel

STEPS = 3
SOLVED = 1e-12  # a squared residual
BLOCK = 256  # rows that a thread takes at a time


def improve(factors: Array, rows: Sparse, fixed: Array, shared: Array, l2: Array) -> None:
    """Move each row's factors x towards the least |Yx - values|² + x'(shared + l2 I)x, Y being its columns' factors."""
    import scipy.linalg  # noqa: F401  (Numba calls SciPy's BLAS, which must be loaded to be limited)

    def solve(top: int) -> None:
        span = slice(top, top + BLOCK)
        starts = np.array(rows.indptr[top : top + BLOCK + 1])
        _solve(factors[span], starts, rows.indices, rows.data, fixed, shared, l2[span])

    with blas_on_one_thread():
        list(in_parallel(solve, range(0, len(rows), BLOCK)))


@kernel
def _solve(
    factors: Array, starts: Array, columns: Array, values: Array, fixed: Array, shared: Array, l2: Array
) -> None:
    size = factors.shape[1]
    for row in range(len(factors)):
        first = starts[row]
        count = starts[row + 1] - first
        x = factors[row]
        if not count:
            x[:] = 0
            continue
        known = np.empty((count, size), np.float32)
        for entry in range(count):
            source = fixed[columns[first + entry]]
            for factor in range(size):
                known[entry, factor] = source[factor]
        residual = (values[first : first + count] - known @ x) @ known - shared @ x - l2[row] * x
        direction = residual.copy()
        error = residual @ residual
        for _ in range(STEPS):
            if error < SOLVED:
                break
            change = (known @ direction) @ known + shared @ direction + l2[row] * direction
            step = error / (direction @ change)
            for factor in range(size):
                x[factor] += step * direction[factor]
                residual[factor] -= step * change[factor]
            last_error = error
            error = residual @ residual
            for factor in range(size):
                direction[factor] = residual[factor] + error / last_error * direction[factor]
