"""The lower triangle of a sparse matrix times its own transpose, a few rows at a time.

Indices are unsigned throughout, which spares Numba its test for negative ones.
"""

from itertools import pairwise
from typing import Any, NamedTuple, Self

import numpy as np

from matinee.data.arrays import Array, starts_of
from matinee.kernels.jit import kernel

CACHED = 2**20  # entries that stay in the cache while several rows visit them


class Triangle(NamedTuple):
    """Groups (people, words) of films, indexed both ways.

    Each group's `films` ascend. A film visits each of its groups, from the group's first film up to itself.
    """

    starts: Array  # of each film's visits
    visits: Array
    films: Array
    values: Array | None

    @classmethod
    def of(cls, starts: Array, films: Array, values: Array | None, head: int) -> Self:
        """From each group's films in any order, leaving out those from `head` on."""
        span = slice(starts[0], starts[-1])
        starts = (starts - starts[0]).astype(np.uint32)
        films = np.require(films[span], np.int32, ["C", "W"]).view(np.uint32)
        values = None if values is None else np.array(values[span], np.float32)
        by_film = starts_of(np.bincount(films, minlength=head)[:head]).astype(np.uint32)
        visits = np.empty((by_film[-1], 2), np.uint32)
        ordered = np.empty(len(films), np.uint16 if head <= 2**16 else np.uint32)
        _index(
            starts,
            films,
            values,
            by_film,
            by_film.copy(),
            starts.copy(),
            visits,
            ordered,
            np.empty(len(visits), np.float32),
        )
        return cls(by_film, visits, ordered, values)

    def shares(self, pairs: int) -> list[slice]:
        """Runs of rows with about this many pairs at most, and enough of them to keep every core busy."""
        height = len(self.starts) - 1
        by_visits = self.starts.searchsorted(np.linspace(0, self.starts[-1], 16 + len(self.visits) // CACHED))
        by_pairs = np.sqrt(np.arange(0, height**2, 2 * pairs)).astype(int)
        return [slice(*ends) for ends in pairwise(np.unique([*by_visits, *by_pairs, height]).tolist())]


@kernel
def _index(
    starts: Array,
    films: Array,
    values: Any,
    by_film: Array,
    free: Array,
    ends: Array,
    visits: Array,
    ordered: Array,
    held: Array,
) -> None:
    """Two counting sorts: by film, then back by group. Reorders `values`."""
    head = len(by_film) - 1
    for group in range(len(starts) - 1):
        for entry in range(starts[group], starts[group + 1]):
            film = films[entry]
            if film < head:
                visits[free[film], 0] = group
                if values is not None:
                    held[free[film]] = values[entry]
                free[film] += 1
    for film in range(head):
        for visit in range(by_film[film], by_film[film + 1]):
            group = visits[visit, 0]
            place = ends[group]
            ends[group] += 1
            visits[visit, 0] = starts[group]
            visits[visit, 1] = place
            ordered[place] = film
            if values is not None:
                values[place] = held[visit]


@kernel
def add_rows(triangle: Triangle, values: Any, top: int, out: Array) -> None:
    """Add to `out` the products of rows from `top` on with the rows up to themselves.

    `values` is the triangle's: Numba drops the branch on None only for an argument.
    """
    starts, visits, films, _ = triangle
    reached = starts[top : top + len(out)].copy()
    step = CACHED if len(out) > 1 else len(films) + 1
    for limit in range(step, len(films) + step, step):
        for row in range(len(out)):
            sums = out[row]
            visit = np.int64(reached[row])
            while visit < starts[top + row + 1] and visits[visit, 0] < limit:
                first = np.uint64(visits[visit, 0])
                own = np.uint64(visits[visit, 1])
                value = np.float32(1) if values is None else values[own]
                for entry in range(first, own + np.uint64(1)):
                    sums[films[entry]] += value if values is None else value * values[entry]
                visit += 1
            reached[row] = visit
