"""Counts of films that stand close together in a history."""

import numpy as np

from matinee.data.arrays import Array
from matinee.kernels.jit import kernel


@kernel
def count_followers(places: Array, ends: Array, films: Array, times: Array, window: int, counts: Array) -> None:
    """For the film a at each place, add to `counts[a, b]` for each b in the window after it.

    Nearer films count more: twice that within the hour, and thrice within the minute. Whole numbers add up the same
    in any order. With the places in order of film, the row stays in the cache. The last column takes the tail.
    """
    for at in range(len(places)):
        place = places[at]
        last, row, then = min(place + window, ends[at] - 1), counts[films[place]], times[place]
        if then > 0 and times[last] > then:  # a window that shares one time is a bulk import, and has no order
            for later in range(np.uint64(place + 1), np.uint64(last + 1)):
                gap = times[later] - then
                row[films[later]] += (window + 1 + place - np.int64(later)) * (1 + (gap < 3600) + (gap < 60))
