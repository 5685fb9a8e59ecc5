"""EASE over the popular head, pruned: which films speak for which, once all others are accounted for."""

from dataclasses import asdict
from functools import partial

from matinee.data.arrays import Arrays, named
from matinee.data.ratings import Ratings
from matinee.kernels.dense import ease_weights, strongest
from matinee.kernels.gram import gram
from matinee.signals.crowd import Crowd
from matinee.signals.tables import Links

LINKS = 128
ENJOYED = 3.0  # stars from which a viewing counts


def count(block: Ratings, head: int) -> Arrays:
    block = block.where(~(block.stars < ENJOYED))
    return {"gram": gram(block.starts, block.films, None, head)}


def fit(crowd: Crowd, head: int) -> Arrays:
    pairs = crowd.total(partial(count, head=head), threaded=True)["gram"]
    l2 = 40 * float(pairs.diagonal().max(initial=1)) ** 0.35
    return named("ease", asdict(Links.of(*strongest(ease_weights(pairs, l2), LINKS, signed=False))))
