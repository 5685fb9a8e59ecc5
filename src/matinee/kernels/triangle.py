"""The lower triangle of a sparse matrix times its own transpose, a few rows at a time.

Indices are unsigned throughout, which spares Numba its test for negative ones.
"""

from itertools import pairwise
from typing import Any, NamedTuple, Self

import numpy as np

from matinee.data.arrays import Array, starts_of
from matinee.kernels.jit import kernel


class Triangle(NamedTuple):
    """Groups (people, words) of films, indexed both ways.

    Each group's `films` ascend. A film has a visit to each of its groups: the span from the group's first film to itself.
    """

    starts: Array  # of each film's visits
    visits: Array
    films: Array
    values: Array | None

    @classmethod
    def of(cls, starts: Array, films: Array, values: Array | None, head: int) -> Self:
        """From each group's films in any order, leaving out those from `head` on."""
        span = slice(starts[0], starts[-1])
        starts, films = (starts - starts[0]).astype(np.uint32), films[span].astype(np.uint32)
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

    def shares(self, most: int) -> list[slice]:
        """Runs of at most `most` rows, small enough to keep every core busy."""
        even = self.starts.searchsorted(np.linspace(0, self.starts[-1], 32))
        cuts = np.unique([*even, *range(0, len(self.starts), most), len(self.starts) - 1]).tolist()
        return [slice(*pair) for pair in pairwise(cuts)]

    def add(self, rows: slice, out: Array) -> None:
        """Add these rows' products with the rows up to themselves."""
        _add_rows(*self, rows.start, out)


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
            visits[visit, 0], visits[visit, 1], ordered[place] = starts[group], place, film
            if values is not None:
                values[place] = held[visit]


@kernel
def add_row(starts: Array, visits: Array, films: Array, values: Any, row: int, sums: Array) -> None:
    for visit in range(starts[row], starts[row + 1]):
        first, own = np.uint64(visits[visit, 0]), np.uint64(visits[visit, 1])
        if values is None:
            for entry in range(first, own + np.uint64(1)):
                sums[films[entry]] += np.float32(1)
        else:
            value = values[own]
            for entry in range(first, own + np.uint64(1)):
                sums[films[entry]] += value * values[entry]


@kernel
def _add_rows(starts: Array, visits: Array, films: Array, values: Any, top: int, out: Array) -> None:
    for row in range(len(out)):
        add_row(starts, visits, films, values, top + row, out[row])
