"""Two tables from how many people like both of two films, over the popular head.

`co-liked` is item kNN: how far the count exceeds what chance would give, in standard deviations.
`ease likes` is EASE (Steck 2019), pruned: which films speak for which, once all others are accounted for.
"""

from dataclasses import asdict
from functools import cached_property, partial

import numpy as np

from matinee.data.arrays import Array, Arrays, add_prefix, strip_prefix
from matinee.data.ratings import LIKED, Ratings
from matinee.kernels.dense import ease_by_people, ease_weights, strongest
from matinee.kernels.gram import as_dense, gram
from matinee.models.base import Model, Relation, Signal
from matinee.models.fitted import Fitted
from matinee.models.partitions import PartitionedRatings
from matinee.models.popularity import Popularity
from matinee.models.relations import Head, ItemNeighbours

NEIGHBOURS = 64
EXPECTED_SMOOTHING = 5  # added to the expected count, so that a few chance pairs are no surprise
NOISE = 1.0  # standard deviations that count for nothing
HALF_EXCESS = 0.1  # times the root of the number of people: the excess that counts half
MIN_HALF_EXCESS = 6.0
CONFIDENT_RATINGS = 60  # with this many, a film's neighbours are half believed
EASE_NEIGHBOURS = 128  # weights kept for each film, of either sign
L2, L2_GROWTH = 40, 0.35  # EASE's penalty is L2 times the best-liked film's admirers to the power L2_GROWTH
BLOCK = 512  # rows of the excess worked out at a time

CO_LIKED = Signal(
    "co-liked",
    needs_ratings=True,
    retrieval_weight=0.05,
    prior_weight=0.5,
    similarity_weight=4,
    finds_similar=True,
    tie=0.3,
    phrase="liked by the same people",
    phrase_from=0.2,
)
EASE = Signal("ease likes", needs_ratings=True, retrieval_weight=1, prior_weight=0.4)


class CoLiking(Model):
    name = "co_liking"
    needs_ratings = True
    requires = (Popularity,)

    @classmethod
    def fit(cls, fitted: Fitted, ratings: PartitionedRatings) -> Arrays:
        popularity = fitted.cached(Popularity)
        head = popularity.head()
        if not len(head):
            return {}
        pairs = ratings.map_reduce(partial(_count_pairs, head=head), threaded=True)["gram"]
        if not pairs.any():
            return {}
        neighbours = ItemNeighbours.within(head, *_most_in_excess(pairs, popularity.people))
        penalty = float(L2 * pairs.diagonal().max() ** L2_GROWTH)
        if not ratings.others and len(ratings.sample) < len(head) / 2:
            weights = ease_by_people(as_dense(*_likes(ratings.sample, head), None, len(head)), penalty)
        else:
            weights = ease_weights(pairs, penalty)
        ease = ItemNeighbours.within(head, *strongest(weights, EASE_NEIGHBOURS, signed=False))
        return add_prefix("neighbours", asdict(neighbours)) | add_prefix("ease", asdict(ease))

    @cached_property
    def relations(self) -> list[Relation]:
        return [
            Relation(ItemNeighbours(**strip_prefix("neighbours", self.arrays)), [CO_LIKED]),
            Relation(ItemNeighbours(**strip_prefix("ease", self.arrays)), [EASE]),
        ]

    def confidence(self, films: Array) -> Array:
        return self.fitted.cached(Popularity).confidence(films, CONFIDENT_RATINGS)


def _likes(block: Ratings, head: Head) -> tuple[Array, Array]:
    """A watch without stars counts too."""
    block = block.where(~(block.stars < LIKED))
    return block.starts, head.number(block.films)


def _count_pairs(block: Ratings, head: Head) -> Arrays:
    return {"gram": gram(*_likes(block, head), None, len(head))}


def _most_in_excess(pairs: Array, people: int) -> tuple[Array, Array]:
    """Each film's neighbours, with weights from 0 to 1. By chance, its admirers' other likes are like everyone's."""
    admirers = pairs.diagonal()
    their_likes = pairs.sum(1)
    shares = admirers / admirers.sum()
    found = []
    for first in range(0, len(pairs), BLOCK):
        expected = np.outer(their_likes[first : first + BLOCK], shares)
        excess = pairs[first : first + BLOCK] - expected
        expected += EXPECTED_SMOOTHING
        excess /= np.sqrt(expected, out=expected)
        np.fill_diagonal(excess[:, first:], 0)
        found.append(strongest(excess, NEIGHBOURS))
    indices, excess = map(np.concatenate, zip(*found, strict=True))
    excess = np.maximum(excess - NOISE, 0)
    return indices, excess / (excess + np.float32(max(MIN_HALF_EXCESS, HALF_EXCESS * people**0.5)))
