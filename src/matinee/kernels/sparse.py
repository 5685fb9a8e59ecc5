"""Products of sparse rows. One row needs only NumPy; blocks go by SciPy, which adds in the same order."""

from dataclasses import replace

import numpy as np

from matinee.data.arrays import Array, Sparse, spans, starts_of


def one_row(columns: Array, values: Array) -> Sparse:
    return Sparse(np.array([0, len(columns)]), columns, values)


def product(left: Sparse, right: Sparse, width: int) -> Array:
    """`left @ right`, dense."""
    if len(left) != 1:
        block: Array = (left.to_scipy(len(right)) @ right.to_scipy(width)).toarray()
        return block
    places, lengths = spans(right.indptr, left.indices)
    terms = right.data.take(places) * left.data.repeat(lengths)
    sums = np.zeros(width, terms.dtype)
    np.add.at(sums, right.indices.take(places), terms)
    return sums[None]


def transposed(matrix: Sparse, width: int) -> Sparse:
    if len(matrix.indices) > 2**23:  # worth SciPy's import
        return Sparse.from_scipy(matrix.to_scipy(width).T)
    order = np.sort(matrix.indices.astype(np.int64) << 32 | np.arange(len(matrix.indices))).astype(np.int32)
    starts = starts_of(np.bincount(matrix.indices, minlength=width))
    return Sparse(starts, matrix.owners()[order], matrix.data[order])


def inverse_norms(owners: Array, values: Array, count: int) -> Array:
    """One over the length of each owner's vector; 0 for an empty one."""
    norms = np.sqrt(np.bincount(owners, np.square(values, dtype=np.float64), count))
    scales: Array = np.divide(1, norms, out=np.zeros(count), where=norms > 0)
    return scales


def unit_rows(matrix: Sparse) -> Sparse:
    owners = matrix.owners()
    scales = inverse_norms(owners, matrix.data, len(matrix))
    return replace(matrix, data=(matrix.data * scales[owners]).astype(np.float32))


def from_lists(columns: Array, values: Array) -> Sparse:
    """From lists of equal length, without their padding of -inf."""
    real = values > -np.inf
    return Sparse(starts_of(real.sum(axis=1)), columns[real], values[real])


def top_of_rows(matrix: Sparse, k: int) -> tuple[Array, Array]:
    """Rows by the columns and values of their `k` largest entries, best first and padded with zeros.

    Entries are positive float32, whose bits sort as they do, and there are fewer than 2^16 rows and columns.
    """
    owners = matrix.owners()
    falling = (~matrix.data.view(np.uint32)).astype(np.uint64)
    keys = np.sort(owners.astype(np.uint64) << 48 | falling << 16 | matrix.indices.astype(np.uint64))
    places = np.arange(len(keys)) - matrix.indptr[owners]
    kept = places < k
    cells = (owners[kept], places[kept])
    columns = np.zeros((len(matrix), k), np.int32)
    columns[cells] = keys[kept].astype(np.uint16)
    values = np.zeros((len(matrix), k), np.float32)
    values[cells] = (~(keys[kept] >> 16).astype(np.uint32)).view(np.float32)
    return columns, values
