"""EASE over the popular head, pruned: which films speak for which, once all others are accounted for."""

from dataclasses import asdict
from functools import partial

from matinee.data.arrays import Array, Arrays, add_prefix
from matinee.data.ratings import Ratings
from matinee.kernels.dense import ease_by_people, ease_weights, strongest
from matinee.kernels.gram import as_dense, gram
from matinee.models.partitions import PartitionedRatings
from matinee.models.relations import Links

LINKS = 128
ENJOYED = 3.0  # stars from which a viewing counts


def _enjoyed(block: Ratings) -> tuple[Array, Array]:
    block = block.where(~(block.stars < ENJOYED))
    return block.starts, block.films


def _penalty(fans: Array) -> float:
    return float(40 * fans.max(initial=1) ** 0.35)


def count(block: Ratings, head: int) -> Arrays:
    return {"gram": gram(*_enjoyed(block), None, head)}


def fit(crowd: PartitionedRatings, head: int) -> Arrays:
    if not crowd.others and len(crowd.sample) < head / 2:
        enjoyed = as_dense(*_enjoyed(crowd.sample), None, head)
        weights = ease_by_people(enjoyed, _penalty(enjoyed.sum(0)))
    else:
        pairs = crowd.total(partial(count, head=head), threaded=True)["gram"]
        weights = ease_weights(pairs, _penalty(pairs.diagonal()))
    return add_prefix("ease", asdict(Links.of(*strongest(weights, LINKS, signed=False))))
