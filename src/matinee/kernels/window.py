"""Counts of films that stand close together in a history. `window_loop` is the same count, compiled."""

import numpy as np

from matinee.data.arrays import Array
from matinee.data.ratings import HOUR, MINUTE

JIT_FROM = 2**18  # places; NumPy counts fewer before Numba is imported


def count_followers(places: Array, ends: Array, films: Array, times: Array, window: int, counts: Array) -> None:
    """For the film a at each place, add to `counts[a, b]` for each b in the window after it, up to its end.

    Nearer films count more: twice that within the hour, and thrice within the minute. Whole numbers add up the same
    in any order. With the places in order of film, the row stays in the cache.
    """
    lasts = np.minimum(places + window, ends - 1)
    # A window that shares one time is a bulk import, and has no order.
    is_ordered = (times[places] > 0) & (times[lasts] > times[places])
    places = places[is_ordered]
    lasts = lasts[is_ordered]
    if len(places) >= JIT_FROM:
        from matinee.kernels import window_loop

        window_loop.count_followers(places, lasts, films, times.copy(), window, counts)
        return
    rows = films[places].astype(np.intp) * counts.shape[1]
    for step in range(1, window + 1):
        later = np.minimum(places + step, lasts)
        gaps = times[later] - times[places]
        amounts = (window + 1 - step) * (1 + (gaps < HOUR) + (gaps < MINUTE)) * (places + step <= lasts)
        np.add.at(counts.ravel(), rows + films[later], amounts.astype(counts.dtype))
