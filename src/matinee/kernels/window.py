"""Counts of films that stand close together in a history."""

from matinee.data.arrays import Array
from matinee.kernels.jit import kernel


@kernel
def count_followers(
    starts: Array, films: Array, times: Array, decay: Array, counts: Array, part: int, parts: int
) -> None:
    """Add `decay[d]` to `counts[a, b]` where b comes d + 1 films after a: twice within an hour, thrice in a minute.

    Fills only one part's rows, so that threads can share the counts.
    """
    head, window = len(counts), len(decay)
    for person in range(len(starts) - 1):
        end = starts[person + 1]
        for place in range(starts[person], end):
            film, last = films[place], min(place + window, end - 1)
            # A window that shares one time is a bulk import, and has no order.
            if film < head and film % parts == part and times[place] > 0 and times[last] > times[place]:
                for later in range(place + 1, last + 1):
                    if films[later] < head:
                        gap = times[later] - times[place]
                        counts[film, films[later]] += decay[later - place - 1] * (1 + (gap < 3600) + (gap < 60))
