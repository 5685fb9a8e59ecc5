"""Which films people watch shortly after, and shortly before, each other.

`near` is the cosine of the counts within a window. `after` is a ridge regression from the last few films to those
around and after them: EASE within a window, much as in SLIST (Choi et al. 2021).
"""

from dataclasses import asdict
from functools import cached_property, partial

import numpy as np

from matinee.data.arrays import Array, Arrays, add_prefix, strip_prefix
from matinee.data.ratings import Ratings
from matinee.kernels import window
from matinee.kernels.dense import strongest
from matinee.models.base import Model, Relation, Signal
from matinee.models.fitted import Fitted
from matinee.models.partitions import PartitionedRatings
from matinee.models.popularity import Popularity
from matinee.models.relations import Head, ItemNeighbours

NEIGHBOURS = 96
MAX_HEAD = 4096
WINDOW = 18  # films
TOP_COUNT = 3 * WINDOW  # what the kernel counts for the very next film, within the minute
COUNT_SMOOTHING = 5  # added to a film's viewers in the cosine
FORWARD = 2.5  # how much more it matters to foresee the films to come than to recall those around
L2, L2_GROWTH = 20, 0.35  # as for EASE
CACHED = 2**20  # ratings counted at a time

SIGNALS = (
    Signal("near", needs_ratings=True),
    Signal("after", needs_ratings=True, sequential=True, retrieval_weight=1),
)


class Transitions(Model):
    name = "transitions"
    needs_ratings = True
    requires = (Popularity,)

    @classmethod
    def fit(cls, fitted: Fitted, ratings: PartitionedRatings) -> Arrays:
        popularity = fitted.cached(Popularity)
        if not popularity.era_ends[-1]:
            return {}
        head = popularity.head(MAX_HEAD)
        counts = ratings.map_reduce(partial(count_followers, head=head), threaded=True)["after"][:, :-1]
        if not counts.any():
            return {}
        after = counts.astype(np.float32)
        after /= TOP_COUNT
        near = after + after.T
        viewers = popularity.watched[head.members].astype(np.float32)
        scales = (viewers + COUNT_SMOOTHING) ** -0.5
        cosines = ItemNeighbours.within(head, *strongest(near * scales * scales[:, None], NEIGHBOURS))
        weights = ItemNeighbours.within(head, *strongest(_regress(near, after, viewers), NEIGHBOURS))
        return add_prefix("near", asdict(cosines)) | add_prefix("after", asdict(weights))

    @cached_property
    def relations(self) -> list[Relation]:
        return [Relation(ItemNeighbours(**strip_prefix(signal.name, self.arrays)), [signal]) for signal in SIGNALS]


def count_followers(block: Ratings, head: Head) -> Arrays:
    """The head by the head and one spare column: how often, and how closely, each film was followed by each other."""
    counts = np.zeros((len(head), len(head) + 1), np.int32)
    for some in block.blocks(CACHED):
        films = head.number(some.films).astype(np.uint16)
        places = films.argsort(kind="stable")[: np.count_nonzero(films < len(head))]
        ends = some.starts[1:].repeat(some.lengths)[places]
        window.count_followers(places, ends, films, some.times, WINDOW, counts)
    return {"after": counts}


def _regress(near: Array, after: Array, viewers: Array) -> Array:
    """The ridge regression's weights. Both matrices are written over."""
    from scipy.linalg import lu_factor, lu_solve

    diagonal = np.diag_indices_from(near)
    after *= FORWARD
    after += near
    after[diagonal] += viewers
    near[diagonal] += viewers + L2 * viewers.max() ** L2_GROWTH
    factors = lu_factor(near.T, overwrite_a=True, check_finite=False)  # SciPy's `solve` would stop other threads
    weights: Array = lu_solve(factors, after, check_finite=False)
    np.fill_diagonal(weights, 0)
    return weights
