"""The look-ups of `lookups`, for blocks of people. Plain loops compile quickest, and unsigned indices run quickest."""

import numpy as np

from matinee.data.arrays import Array
from matinee.kernels.jit import kernel, prefetch


@kernel
def _fetch_ahead(table: int, row_bytes: int, rows: Array, at: int) -> None:
    """Waiting for rows that lie far apart would take half of the time. `table` is an address."""
    row = rows[min(at + 1 + 1024 // row_bytes, len(rows) - 1)]
    for byte in range(0, row_bytes, 64):
        prefetch(np.intp(table) + row * row_bytes + byte)


@kernel
def spread_links(targets: Array, strengths: Array, places: Array, films: Array, weights: Array, sums: Array) -> None:
    for person in range(len(films)):
        for at in range(films.shape[1]):
            _fetch_ahead(targets.ctypes.data, targets.strides[0], films[person], at)
            _fetch_ahead(strengths.ctypes.data, strengths.strides[0], films[person], at)
            film, weight = np.uint32(films[person, at]), weights[person, at]
            if weight and film < len(targets) - 1:
                for link in range(targets.shape[1]):
                    sums[person, np.uint32(places[targets[film, link]])] += strengths[film, link] * weight


@kernel
def pair_links(targets: Array, strengths: Array, films: Array, others: Array, pairs: Array) -> None:
    head, columns = len(targets) - 1, np.zeros(len(targets), np.uint32)
    for person in range(len(films)):
        for at in range(others.shape[1]):
            columns[min(others[person, at], head)] = at + 1
        for at in range(films.shape[1]):
            _fetch_ahead(targets.ctypes.data, targets.strides[0], films[person], at)
            _fetch_ahead(strengths.ctypes.data, strengths.strides[0], films[person], at)
            film = np.uint32(films[person, at])
            if film < head:
                for link in range(targets.shape[1]):  # a write to the spare column is quicker than a test
                    pairs[person, at, columns[targets[film, link]]] = strengths[film, link]
        for at in range(others.shape[1]):
            columns[min(others[person, at], head)] = 0


@kernel
def _terms_of(ids: Array, values: Array, films: Array, terms: Array, amounts: Array) -> None:
    """Lay the films' terms and their values end to end."""
    for at in range(len(films)):
        _fetch_ahead(ids.ctypes.data, ids.strides[0], films, at)
        _fetch_ahead(values.ctypes.data, values.strides[0], films, at)
        film = np.uint32(films[at])
        for column in range(ids.shape[1]):
            cell = np.uint32(at * ids.shape[1] + column)
            terms[cell], amounts[cell] = ids[film, column], values[film, column]


@kernel
def match_terms(ids: Array, values: Array, size: int, films: Array, weights: Array, others: Array, out: Array) -> None:
    width, weighings = ids.shape[1], weights.shape[1]
    count, offered = films.shape[1] * width, others.shape[1] * width
    places, known, known_values = np.empty(size, np.uint32), np.empty(count, np.uint32), np.empty(count, np.float32)
    known_at, sums = np.empty(count, np.uint32), np.empty(count, np.float32)
    offered_at, offered_values = np.empty(offered, np.uint32), np.empty(offered, np.float32)
    for person in range(len(films)):
        _terms_of(ids, values, films[person], known, known_values)
        _terms_of(ids, values, others[person], offered_at, offered_values)
        for term in range(count):
            places[known[term]] = term
        for term in range(count):
            known_at[term] = places[known[term]]
        for term in range(offered):
            place = min(places[offered_at[term]], np.uint32(count - 1))
            offered_values[term] *= np.float32(known[place] == offered_at[term])
            offered_at[term] = place
        for weighing in range(weighings):
            for term in range(count):
                sums[term] = 0
            for at in range(films.shape[1]):
                weight = weights[person, weighing, at]
                for term in range(np.uint32(at * width), np.uint32(at * width + width)):
                    sums[known_at[term]] += weight * known_values[term]
            for term in range(offered):
                out[person, weighing, term] = sums[offered_at[term]] * offered_values[term]


@kernel
def sum_postings(
    starts: Array, holders: Array, size: int, terms: Array, worth: Array, films: Array, sums: Array
) -> None:
    places = np.empty(size, np.uint32)
    for person in range(len(terms)):
        place = np.uint32(0)
        for term in terms[person]:
            for entry in range(np.uint64(starts[term]), np.uint64(starts[term + 1])):
                films[person, place], places[np.uint32(holders[entry])] = holders[entry], place
                place = np.uint32(place + 1)
        for at, term in enumerate(terms[person]):
            for entry in range(np.uint64(starts[term]), np.uint64(starts[term + 1])):
                sums[person, places[np.uint32(holders[entry])]] += worth[person, at]
