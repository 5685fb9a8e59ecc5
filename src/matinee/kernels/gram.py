"""X'X of people's films: for each pair of films, the sum over people of the product of their values."""

from itertools import pairwise

import numpy as np

from matinee.data.arrays import Array
from matinee.data.progress import track
from matinee.kernels.dense import mirror
from matinee.kernels.threads import in_parallel

BLAS_WORK = 5e10  # up to this many products, BLAS is done before Numba is imported
BLOCK = 2**21  # ratings at a time, so that a block stays in the cache


def gram(starts: Array, films: Array, values: Array | None, head: int) -> Array:
    """Over the films below row `head`. A person's films are distinct and in any order; no values means ones."""
    if (len(starts) - 1) * (head + 1000) ** 2 <= BLAS_WORK:
        dense = as_dense(starts, films, values, head)
        return np.asarray(dense.T @ dense)
    from matinee.kernels.triangle import Triangle, add_rows

    total = np.zeros((head, head), np.float32)
    cuts = np.unique([0, *starts.searchsorted(np.arange(starts[0], starts[-1], BLOCK)), len(starts) - 1])

    def add(job: tuple[Triangle, slice]) -> None:
        block, rows = job
        add_rows(block, block.values, rows.start, total[rows])

    for first, last in track("Counting pairs of films", list(pairwise(cuts))):
        block = Triangle.of(starts[first : last + 1], films, values, head)
        list(in_parallel(add, [(block, rows) for rows in block.shares(head * head)]))
    return mirror(total)


def as_dense(starts: Array, films: Array, values: Array | None, head: int) -> Array:
    span = slice(starts[0], starts[-1])
    people = np.arange(len(starts) - 1).repeat(np.diff(starts))
    dense = np.zeros((len(starts) - 1, head + 1), np.float32)  # the last column takes the tail
    dense[people, np.minimum(films[span], head)] = 1 if values is None else values[span]
    return dense[:, :head]
