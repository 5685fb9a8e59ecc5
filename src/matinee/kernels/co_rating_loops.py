"""The compiled form of `co_ratings`: one film's sums, and every film's best neighbours."""

from typing import Any

import numpy as np

from matinee.data.arrays import Array, Sparse
from matinee.kernels import co_ratings
from matinee.kernels.co_ratings import COUNT, XX, XY, YY, X, Y
from matinee.kernels.jit import kernel
from matinee.kernels.nearest import Lists, best_of_triangle, insert_neighbour
from matinee.kernels.triangle import Triangle

_similarity = kernel(co_ratings.similarity)


@kernel
def add_raters(sums: Array, raters: Array, xs: Array, indptr: Array, films: Array, ys: Array) -> None:
    """Add the terms of all the ratings of these people, each of whom has an x."""
    for place in range(len(raters)):
        rater = raters[place]
        _add_terms(sums, xs[place], films, ys, indptr[rater], indptr[rater + 1])


def nearest_by_formula(
    ratings: Sparse, formula: int, width: int, squares: Array, k: int, allowed: Array
) -> tuple[Array, Array]:
    """Found as `nearest` finds them. `ratings` is people by films, and `width` is the number of sums for a pair."""
    height = len(squares)
    ratings = Sparse.from_scipy(ratings.to_scipy(height).sorted_indices())  # the order of the triangle's entries
    triangle = Triangle.of(ratings.indptr, ratings.indices, None, height)
    overlap = co_ratings.overlap_column(width)
    squares = np.array(squares)
    allowed = np.array(allowed)

    def search(rows: slice, lists: Lists, offers: Array) -> int:
        sums = np.zeros((rows.stop, width))
        return _search(triangle, ratings.data, rows.start, formula, overlap, squares, allowed, lists, sums, offers)

    return best_of_triangle(triangle, k, search)


@kernel
def _search(
    triangle: Triangle,
    values: Array,
    top: int,
    formula: int,
    overlap: int,
    squares: Array,
    allowed: Array,
    lists: Any,
    sums: Array,
    offers: Array,
) -> int:
    floors, films, scores = lists
    offered = 0
    for row in range(top, len(sums)):
        visits = triangle.visits[triangle.starts[row] : triangle.starts[row + 1]]
        for visit in range(len(visits)):
            own = visits[visit, 1]
            _add_terms(sums, values[own], triangle.films, values, visits[visit, 0], own)
        for other in range(row if len(visits) else 0):
            if sums[other, overlap] == 0:
                continue
            score: Any = np.float32(_similarity(formula, sums[other], squares[row], squares[other]))
            for column in range(sums.shape[1]):
                sums[other, column] = 0
            if allowed[other] and score > scores[row, -1]:
                insert_neighbour(films, scores, row, other, score)
            if allowed[row] and score > floors[other]:
                offers[offered]["to"] = other
                offers[offered]["film"] = row
                offers[offered]["score"] = score
                offered += 1
        floors[row] = scores[row, -1]
    return offered


@kernel
def _add_terms(sums: Array, value: Any, films: Array, ys: Array, start: Any, stop: Any) -> None:
    """Indices are unsigned, which spares Numba its test for negative ones."""
    width = sums.shape[1]
    x = sums.dtype.type(value)
    entries = range(np.uint64(start), np.uint64(stop))
    if width == 1:  # a loop of its own, with no stride to multiply by
        dots = sums.reshape(-1)
        for entry in entries:
            dots[np.uint64(films[entry])] += x * ys[entry]
        return
    for entry in entries:
        film = np.uint64(films[entry])
        y = sums.dtype.type(ys[entry])
        sums[film, XY] += x * y
        sums[film, XX] += x * x
        sums[film, YY] += y * y
        sums[film, COUNT] += 1
        if width > Y:
            sums[film, X] += x
            sums[film, Y] += y
