"""Choosing the highest of many scores."""

import numpy as np

from matinee.data.arrays import Array


def highest(scores: Array, count: int) -> Array:
    """The places of each row's `count` highest scores, in rising order. Ties go to the earlier place."""
    width = scores.shape[-1]
    if width <= count:
        return np.broadcast_to(np.arange(width), scores.shape)
    falling = -scores
    falling.partition(count - 1)  # from the other end, or by argpartition, many zeros would take ten times as long
    floor = -falling[..., count - 1, None]
    chosen = scores >= floor
    places = np.flatnonzero(chosen)
    if len(places) > floor.size * count:
        tied = scores == floor
        room = tied.sum(-1, keepdims=True) - (chosen.sum(-1, keepdims=True) - count)
        places = np.flatnonzero(chosen & ~(tied & (tied.cumsum(-1) > room)))
    return np.reshape(places % width, (*scores.shape[:-1], count))
