"""The count of `window`, for many ratings."""

import numpy as np

from matinee.data.arrays import Array
from matinee.data.ratings import HOUR, MINUTE
from matinee.kernels.jit import kernel


@kernel
def count_followers(places: Array, lasts: Array, films: Array, times: Array, window: int, counts: Array) -> None:
    for at in range(len(places)):
        place = places[at]
        row = counts[films[place]]
        then = times[place]
        for later in range(np.uint64(place + 1), np.uint64(lasts[at] + 1)):
            gap = times[later] - then
            row[films[later]] += (window + 1 + place - np.int64(later)) * (1 + (gap < HOUR) + (gap < MINUTE))
