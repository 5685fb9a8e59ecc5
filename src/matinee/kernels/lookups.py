"""The look-ups in sparse tables that default answers make. Each writes into its last arguments.

NumPy serves a process's first answers, since Numba takes longer to import than they do. After that `lookup_loops` takes
over: it is quicker, lets threads run, and adds in the same order, so that no answer changes by a bit.
"""

from collections.abc import Callable
from functools import wraps
from typing import Any

import numpy as np

from matinee.data.arrays import Array, spans

JIT_AFTER_CALLS = 3000  # look-ups for one person, by when NumPy has lost about the time that Numba's import takes
_made = 0


def _for_each_person(lookup: Callable[..., None]) -> Callable[..., None]:
    """The look-up is written for one person. It is called with a table, then arrays with a row for each person."""

    @wraps(lookup)
    def run(table: tuple[Any, ...], *people: Array) -> None:
        global _made
        _made += len(people[0])
        if _made <= JIT_AFTER_CALLS:
            for person in zip(*people, strict=True):
                lookup(*table, *person)
        else:
            from matinee.kernels import lookup_loops

            # Numba compiles anew for each layout, and for arrays that may or may not be written.
            plain = (rows if rows.flags.carray else rows.copy() for rows in people)
            getattr(lookup_loops, lookup.__name__)(*map(_read_only, table), *plain)

    return run


def _read_only(part: Any) -> Any:
    if isinstance(part, np.ndarray) and part.flags.writeable:
        part = part.view()
        part.flags.writeable = False
    return part


@_for_each_person
def spread_links(
    indices: Array, strengths: Array, places: Array, films: Array, weights: Array, depth: Array, sums: Array
) -> None:
    """Add each film's first `depth` links, weighted, to their neighbours' `places` in the sums.

    The table's last row stands for all later films.
    """
    amounts = strengths.take(films, 0, mode="clip")[:, :depth] * weights[:, None]
    reached = indices.take(films, 0, mode="clip")[:, :depth]
    np.add.at(sums, places.take(reached.ravel()), amounts.ravel())


@_for_each_person
def pair_links(indices: Array, strengths: Array, films: Array, others: Array, pairs: Array) -> None:
    """Fill films by others, which start as zeros, with the links between them. The first column is a spare."""
    numbers = np.zeros(len(indices), np.min_scalar_type(len(others)))  # of the others, from 1
    numbers.put(others, np.arange(1, len(others) + 1), mode="clip")
    reached = numbers.take(indices.take(films, 0, mode="clip"))
    links = np.flatnonzero(reached > 0)
    cells = links // indices.shape[1] * pairs.shape[1] + reached.take(links)
    pairs.ravel()[cells] = strengths.take(films, 0, mode="clip").take(links)


@_for_each_person
def match_terms(ids: Array, values: Array, size: int, films: Array, weights: Array, others: Array, out: Array) -> None:
    """Fill weightings by the others' terms: each term's value, times its weighted sum over the films."""
    known = ids.take(films, 0).ravel()
    offered = ids.take(others, 0).ravel()
    places = np.empty(size, np.int32)  # junk, which is found out below: clearing it would cost more
    places[known] = np.arange(len(known), dtype=np.int32)
    known_at = places.take(known).astype(np.intp)
    offered_at = places.take(offered).astype(np.intp)
    sums = np.zeros((len(weights), len(known)), np.float32)
    for own, amounts in zip(sums, weights[:, :, None] * values.take(films, 0), strict=True):
        np.add.at(own, known_at, amounts.ravel())
    sums.take(offered_at, 1, out, mode="clip")
    out *= values.take(others, 0).ravel() * (known.take(offered_at, mode="clip") == offered)


@_for_each_person
def sum_postings(
    starts: Array, postings: Array, size: int, terms: Array, worth: Array, films: Array, sums: Array
) -> None:
    """Begin `films` with the postings of each term. Add the terms' worth to `sums`, at each film's last place."""
    entries, lengths = spans(starts, terms)
    found = postings.take(entries).astype(np.intp)
    films[: len(entries)] = found
    places = np.empty(size, np.intp)
    places[found] = np.arange(len(found))
    np.add.at(sums, places.take(found), worth.repeat(lengths))
