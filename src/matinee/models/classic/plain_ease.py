"""EASE (Steck 2019) by itself, over the most-rated films, keeping each film's largest weights of either sign."""

import numpy as np

from matinee.data.arrays import Sparse
from matinee.data.progress import report
from matinee.data.ratings import Ratings
from matinee.kernels.sparse import from_lists
from matinee.models.classic.item_weights import ItemWeights
from matinee.models.fitted import Fitted
from matinee.models.relations import Head

MAX_FILMS = 16_000  # time grows with the cube
WEIGHTS_PER_FILM = 300
L2 = 30  # times the fourth root of the number of ratings
MAX_L2 = 1000
SOLVING = "Solving for EASE's weights"


def regularisation(watched: Ratings) -> float:
    return float(min(MAX_L2, L2 * len(watched.films) ** 0.25))


class PlainEASE(ItemWeights):
    name = "ease"

    @staticmethod
    def fit(fitted: Fitted) -> Sparse:
        from matinee.kernels.dense import ease_by_people, ease_weights, strongest
        from matinee.kernels.gram import as_dense, gram

        watched = fitted.ratings
        counts = np.bincount(watched.films)
        head = Head.most_watched(counts, min(MAX_FILMS, int(np.count_nonzero(counts))))
        entries = (watched.starts, head.number(watched.films), None, len(head))
        if len(watched) < len(head) / 2:
            report(SOLVING)
            weights = ease_by_people(as_dense(*entries), regularisation(watched))
        else:
            co_watches = gram(*entries)
            report(SOLVING)
            weights = ease_weights(co_watches, regularisation(watched))
        others, kept_weights = strongest(weights, WEIGHTS_PER_FILM, signed=False)
        head_rows = from_lists(head.members[others], kept_weights)
        rows_before = head.members.searchsorted(np.arange(len(fitted.films) + 1))
        return Sparse(head_rows.indptr[rows_before], head_rows.indices, head_rows.data)
