"""The look-ups of `lookups`, for blocks of people. Plain loops compile quickest, and unsigned indices run quickest."""

import numpy as np

from matinee.data.arrays import Array
from matinee.kernels.jit import kernel

SPARE = 256


@kernel
def spread_links(targets: Array, strengths: Array, places: Array, films: Array, weights: Array, sums: Array) -> None:
    for person in range(len(films)):
        for at in range(films.shape[1]):
            film, weight = np.uint32(films[person, at]), weights[person, at]
            if weight and film < len(targets) - 1:
                for link in range(targets.shape[1]):
                    sums[person, np.uint32(places[targets[film, link]])] += strengths[film, link] * weight


@kernel
def pair_links(targets: Array, strengths: Array, films: Array, others: Array, pairs: Array) -> None:
    width, head = others.shape[1], len(targets) - 1
    row, columns = np.empty(width + SPARE, np.float32), np.empty(head, np.uint32)
    for person in range(len(films)):
        for target in range(head):
            columns[target] = width + target % SPARE  # other links land in spare cells, which is quicker than a test
        for column in range(width):
            row[column] = 0
            if others[person, column] < head:
                columns[others[person, column]] = column
        for at in range(films.shape[1]):
            film = np.uint32(films[person, at])
            if film < head:
                for link in range(targets.shape[1]):
                    row[columns[targets[film, link]]] = strengths[film, link]
                for column in range(width):
                    pairs[person, at, column], row[column] = row[column], 0


@kernel
def match_terms(ids: Array, values: Array, size: int, films: Array, weights: Array, others: Array, out: Array) -> None:
    most, weighings = films.shape[1] * ids.shape[1], weights.shape[1]
    places, known = np.empty(size, np.uint32), np.empty(most, np.uint32)
    sums = np.empty((most, weighings), np.float32)
    for person in range(len(films)):
        seen = 0
        for at in range(films.shape[1]):
            film = np.uint32(films[person, at])
            for column in range(ids.shape[1]):
                term = np.uint32(ids[film, column])
                if term:
                    if places[term] >= seen or known[places[term]] != term:
                        places[term], known[seen] = seen, term
                        for weighing in range(weighings):
                            sums[seen, weighing] = 0
                        seen += 1
                    place, value = places[term], values[film, column]
                    for weighing in range(weighings):
                        sums[place, weighing] += weights[person, weighing, at] * value
        for at in range(others.shape[1]):
            other = np.uint32(others[person, at])
            for column in range(ids.shape[1]):
                term = np.uint32(ids[other, column])
                place = places[term]
                if place < seen and known[place] == term:
                    for weighing in range(weighings):
                        out[person, weighing, at, column] = sums[place, weighing] * values[other, column]
