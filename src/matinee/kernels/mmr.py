"""Greedy choice of a varied few."""

import numpy as np

from matinee.data.arrays import Array


def mmr(relevance: Array, similarity: Array, count: int, crowding: Array | None = None) -> list[int]:
    """Maximal marginal relevance (Carbonell and Goldstein 1998): the places of up to `count` items, as chosen.

    Each is the most relevant, less its greatest `similarity` to those before it and the sum of its `crowding` by them.
    """
    relevance = relevance.astype(float)
    closest = np.zeros(len(relevance))
    chosen = []
    for _ in range(min(count, len(relevance))):
        place = int(np.argmax(relevance - closest))
        chosen.append(place)
        relevance[place] = -np.inf
        closest = np.maximum(closest, similarity[place])
        if crowding is not None:
            relevance -= crowding[place]
    return chosen
