"""EASE (Steck 2019) by itself, over the most-rated films, keeping each film's largest weights of either sign."""

import numpy as np

from matinee.data.arrays import Sparse
from matinee.data.progress import report
from matinee.data.ratings import Ratings
from matinee.kernels.sparse import from_lists
from matinee.models.classic.item_weights import ItemWeights
from matinee.models.fitted import Fitted
from matinee.models.relations import Head

HEAD = 16_000  # films that it covers: time grows with the cube
WEIGHTS = 300  # kept for each film
SOLVING = "Solving for EASE's weights"


def penalty(watched: Ratings) -> float:
    return float(min(1000, 30 * len(watched.films) ** 0.25))


class PlainEASE(ItemWeights):
    name = "ease"

    @staticmethod
    def fit(fitted: Fitted) -> Sparse:
        from matinee.kernels.dense import ease_by_people, ease_weights, strongest
        from matinee.kernels.gram import as_dense, gram

        watched = fitted.ratings
        counts = np.bincount(watched.films)
        head = Head.most_watched(counts, min(HEAD, int(np.count_nonzero(counts))))
        entries = (watched.starts, head.number(watched.films), None, len(head))
        if len(watched) < len(head) / 2:
            report(SOLVING)
            weights = ease_by_people(as_dense(*entries), penalty(watched))
        else:
            pairs = gram(*entries)
            report(SOLVING)
            weights = ease_weights(pairs, penalty(watched))
        others, strengths = strongest(weights, WEIGHTS, signed=False)
        table = from_lists(head.members[others], strengths)
        rows_before = head.members.searchsorted(np.arange(len(fitted.films) + 1))
        return Sparse(table.indptr[rows_before], table.indices, table.data)
