"""The look-ups of `lookups`, for blocks of people. Plain loops compile quickest, and unsigned indices run quickest."""

import numpy as np

from matinee.data.arrays import Array
from matinee.kernels.jit import kernel


@kernel
def spread_links(
    indices: Array, strengths: Array, places: Array, films: Array, weights: Array, depths: Array, sums: Array
) -> None:
    for person in range(len(films)):
        for at in range(films.shape[1]):
            film = np.uint32(films[person, at])
            weight = weights[person, at]
            if weight and film < len(indices) - 1:
                for link in range(depths[person]):
                    sums[person, np.uint32(places[indices[film, link]])] += strengths[film, link] * weight


@kernel
def pair_links(indices: Array, strengths: Array, films: Array, others: Array, pairs: Array) -> None:
    head = len(indices) - 1
    columns = np.zeros(len(indices), np.uint32)
    for person in range(len(films)):
        for at in range(others.shape[1]):
            columns[min(others[person, at], head)] = at + 1
        for at in range(films.shape[1]):
            film = np.uint32(films[person, at])
            if film < head:
                for link in range(indices.shape[1]):  # a write to the spare column is quicker than a test
                    pairs[person, at, columns[indices[film, link]]] = strengths[film, link]
        for at in range(others.shape[1]):
            columns[min(others[person, at], head)] = 0


@kernel
def _terms_of(ids: Array, values: Array, films: Array, terms: Array, amounts: Array) -> None:
    """Lay the films' terms and their values end to end."""
    for at in range(len(films)):
        film = np.uint32(films[at])
        for column in range(ids.shape[1]):
            cell = np.uint32(at * ids.shape[1] + column)
            terms[cell] = ids[film, column]
            amounts[cell] = values[film, column]


@kernel
def match_terms(ids: Array, values: Array, size: int, films: Array, weights: Array, others: Array, out: Array) -> None:
    width = ids.shape[1]
    count = films.shape[1] * width
    offered = others.shape[1] * width
    places = np.empty(size, np.uint32)
    known = np.empty(count, np.uint32)
    known_values = np.empty(count, np.float32)
    known_at = np.empty(count, np.uint32)
    sums = np.empty(count, np.float32)
    offered_at = np.empty(offered, np.uint32)
    offered_values = np.empty(offered, np.float32)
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
        for weighting in range(weights.shape[1]):
            for term in range(count):
                sums[term] = 0
            for at in range(films.shape[1]):
                weight = weights[person, weighting, at]
                for term in range(np.uint32(at * width), np.uint32(at * width + width)):
                    sums[known_at[term]] += weight * known_values[term]
            for term in range(offered):
                out[person, weighting, term] = sums[offered_at[term]] * offered_values[term]


@kernel
def sum_postings(
    starts: Array, postings: Array, size: int, terms: Array, worth: Array, films: Array, sums: Array
) -> None:
    places = np.empty(size, np.uint32)
    for person in range(len(terms)):
        place = np.uint32(0)
        for term in terms[person]:
            for entry in range(np.uint64(starts[term]), np.uint64(starts[term + 1])):
                films[person, place] = postings[entry]
                places[np.uint32(postings[entry])] = place
                place = np.uint32(place + 1)
        for at, term in enumerate(terms[person]):
            for entry in range(np.uint64(starts[term]), np.uint64(starts[term + 1])):
                sums[person, places[np.uint32(postings[entry])]] += worth[person, at]
