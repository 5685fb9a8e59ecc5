"""Reranking: from any method's scored candidates to the order of a list."""

import numpy as np

from matinee.data.arrays import Array
from matinee.data.options import ListOptions
from matinee.kernels.mmr import mmr
from matinee.models.fitted import Fitted
from matinee.models.item_stats import ItemStats
from matinee.models.methods import Ranked
from matinee.pipeline.similarity import ItemSimilarity

FEW = 200  # candidates, which are quicker to sort whole
SPARE = 50  # more films are ranked than listed, where reranking is to choose among them
MAX_VARIED = 200  # variety reorders at most this many places
VARIETY_WEIGHT = 5  # at a variety of 1, what being just like a film above costs; the whole range of scores is 1
FAME_POWER = 0.2  # at an obscurity of -1, scores are multiplied by a film's audience to this power


def depth(options: ListOptions) -> int:
    """How many films to rank."""
    return options.n + SPARE if options.variety or options.obscurity < 0 else options.n


def best(films: Array, scores: Array, n: int) -> Ranked:
    """The best `n`, in order. Ties go to the lower row, which is the better-known film."""
    floor = np.partition(scores, -n)[-n] if len(scores) > FEW + 4 * n else -np.inf
    kept = np.flatnonzero(scores >= floor if floor > -np.inf else scores > floor)
    kept = kept[np.lexsort((films[kept], -scores[kept]))[:n]]
    return films[kept], scores[kept]


def rerank(fitted: Fitted, films: Array, scores: Array, options: ListOptions) -> Ranked:
    """One list."""
    films, scores = best(films, scores, depth(options))
    if options.obscurity < 0 and len(films):
        audience = fitted.cached(ItemStats).audience[films]
        boosts = (audience / audience.max()) ** (-FAME_POWER * options.obscurity)
        films, scores = best(films, np.where(scores > 0, scores * boosts, scores), len(films))
    if options.variety and len(films) > 2:
        first = _varied(fitted, films[:MAX_VARIED], scores[:MAX_VARIED], options)
        order = np.concatenate([first, np.setdiff1d(np.arange(len(films)), first)])
        films = films[order]
        scores = scores[order]
    return films[: options.n], scores[: options.n]


def rerank_each(fitted: Fitted, films: Array, scores: Array, options: ListOptions) -> list[Ranked]:
    """Many lists. Short ones are sorted together, which lets other threads run."""
    if scores.shape[1] > FEW + 4 * options.n or depth(options) > options.n:
        return [rerank(fitted, *candidates, options) for candidates in zip(films, scores, strict=True)]
    order = np.lexsort((films, -scores))[:, : options.n]
    films = np.take_along_axis(films, order, 1)
    scores = np.take_along_axis(scores, order, 1)
    return [(films[row, :size], scores[row, :size]) for row, size in enumerate((scores > -np.inf).sum(1).tolist())]


def _varied(fitted: Fitted, films: Array, scores: Array, options: ListOptions) -> list[int]:
    relevance = (scores - scores[-1]) / max(scores[0] - scores[-1], 1e-9)
    similarity = fitted.cached(ItemSimilarity).between(films, films)
    return mmr(relevance, VARIETY_WEIGHT * options.variety * similarity, options.n)
