"""RP3beta (Paudel et al. 2016): walks from a film to a person to a film, with popular ends marked down."""

import numpy as np

from matinee.data.arrays import Sparse
from matinee.kernels.sparse import from_lists
from matinee.models.classic.item_weights import ItemWeights
from matinee.models.fitted import Fitted

NEIGHBOURS = 100
ALPHA = 0.6  # the power of each step's chance
BETA = 0.4  # the power of an end's popularity, which divides


class RP3beta(ItemWeights):
    name = "graph"

    @staticmethod
    def fit(fitted: Fitted) -> Sparse:
        from matinee.kernels.nearest import nearest

        watched = fitted.ratings
        step_roots = (watched.lengths.clip(1) ** (-ALPHA / 2)).astype(np.float32)
        degrees = np.bincount(watched.films, minlength=len(fitted.films)).clip(1)
        steps = watched.matrix(step_roots.repeat(watched.lengths))
        films, walks = nearest(steps, len(fitted.films), NEIGHBOURS, scales=degrees**-BETA)
        walks *= degrees[:, None] ** (BETA - ALPHA)  # the kernel marks down both ends alike
        return from_lists(films, walks)
