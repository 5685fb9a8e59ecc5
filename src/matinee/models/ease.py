"""EASE (Steck 2019) on who watched the popular head, pruned: which films speak for which, given all the others."""

from dataclasses import asdict
from functools import cached_property, partial

from matinee.data.arrays import Array, Arrays
from matinee.data.ratings import Ratings
from matinee.kernels.dense import ease_by_people, ease_weights, strongest
from matinee.kernels.gram import as_dense, gram
from matinee.models.base import Model, Relation, Signal
from matinee.models.fitted import Fitted
from matinee.models.partitions import PartitionedRatings
from matinee.models.popularity import Popularity
from matinee.models.relations import Head, ItemNeighbours

NEIGHBOURS = 128  # weights kept for each film, of either sign
L2, L2_GROWTH = 40, 0.35  # the penalty is L2 times the best-known film's viewers to the power L2_GROWTH


class EASE(Model):
    name = "ease"
    needs_ratings = True
    requires = (Popularity,)

    @classmethod
    def fit(cls, fitted: Fitted, ratings: PartitionedRatings) -> Arrays:
        head = fitted.cached(Popularity).head()
        if not len(head):
            return {}
        if not ratings.others and len(ratings.sample) < len(head) / 2:
            watched = as_dense(*_viewings(ratings.sample, head), None, len(head))
            weights = ease_by_people(watched, _penalty(watched.sum(0)))
        else:
            pairs = ratings.map_reduce(partial(_count_pairs, head=head), threaded=True)["gram"]
            weights = ease_weights(pairs, _penalty(pairs.diagonal()))
        return asdict(ItemNeighbours.within(head, *strongest(weights, NEIGHBOURS, signed=False)))

    @cached_property
    def relations(self) -> list[Relation]:
        signal = Signal("ease", needs_ratings=True, retrieval_weight=1, prior_weight=0.4, tie=0.04)
        return [Relation(ItemNeighbours(**self.arrays), [signal])]


def _viewings(block: Ratings, head: Head) -> tuple[Array, Array]:
    return block.starts, head.number(block.films)


def _count_pairs(block: Ratings, head: Head) -> Arrays:
    return {"gram": gram(*_viewings(block, head), None, len(head))}


def _penalty(viewers: Array) -> float:
    return float(L2 * viewers.max(initial=1) ** L2_GROWTH)
