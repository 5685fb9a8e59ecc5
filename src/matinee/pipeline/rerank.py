"""Reranking: from any method's scored candidates to the order of a list."""

import numpy as np

from matinee.data.arrays import Array
from matinee.data.options import ListOptions
from matinee.data.ratings import no_films
from matinee.kernels.mmr import mmr
from matinee.models.fitted import Fitted
from matinee.models.item_stats import ItemStats
from matinee.models.methods import Ranked
from matinee.pipeline.similarity import ItemSimilarity

FEW = 200  # candidates, which are quicker to sort whole
SPARE = 50  # more films are ranked than listed, where reranking is to choose among them
MAX_VARIED = 200  # variety reorders at most this many places
VARIETY_WEIGHT = 5  # at a variety of 1, what being just like a film above costs; the whole range of scores is 1
FAME_POWER = 0.1  # at an obscurity of -1, scores are multiplied by a film's audience to this power


def depth(options: ListOptions, length: int) -> int:
    """How many films to rank for a list of this length."""
    return length + SPARE if options.variety or options.obscurity < 0 else length


def best(films: Array, scores: Array, n: int) -> Ranked:
    """The best `n`, in order. Ties go to the lower row, which is the better-known film."""
    floor = np.partition(scores, -n)[-n] if len(scores) > FEW + 4 * n else -np.inf
    kept = np.flatnonzero(scores >= floor if floor > -np.inf else scores > floor)
    kept = kept[np.lexsort((films[kept], -scores[kept]))[:n]]
    return films[kept], scores[kept]


def rerank(
    fitted: Fitted, films: Array, scores: Array, options: ListOptions, length: int = 0, listed: Array | None = None
) -> Ranked:
    """The films that follow those `listed` already, up to a list of this length, or of `options.n`."""
    length = length or options.n
    listed = no_films() if listed is None else listed
    films, scores = best(films, scores, depth(options, length))
    if len(listed):
        is_new = ~np.isin(films, listed)
        films = films[is_new]
        scores = scores[is_new]
    wanted = length - len(listed)
    if options.obscurity < 0 and len(films):
        audience = fitted.cached(ItemStats).audience[films]
        boosts = (audience / audience.max()) ** (-FAME_POWER * options.obscurity)
        films, scores = best(films, np.where(scores > 0, scores * boosts, scores), len(films))
    room = MAX_VARIED - len(listed)
    if options.variety and len(films) > 2 and room > 0:
        first = _varied(fitted, listed, films[:room], scores[:room], options.variety, wanted)
        order = np.concatenate([first, np.setdiff1d(np.arange(len(films)), first)])
        films = films[order]
        scores = scores[order]
    return films[:wanted], scores[:wanted]


def best_of_each(films: Array, scores: Array, n: int) -> list[Ranked]:
    """Of many lists. Short ones are sorted together, which lets other threads run."""
    if scores.shape[1] > FEW + 4 * n:
        return [best(*candidates, n) for candidates in zip(films, scores, strict=True)]
    order = np.lexsort((films, -scores))[:, :n]
    films = np.take_along_axis(films, order, 1)
    scores = np.take_along_axis(scores, order, 1)
    return [(films[row, :size], scores[row, :size]) for row, size in enumerate((scores > -np.inf).sum(1).tolist())]


def _varied(fitted: Fitted, listed: Array, films: Array, scores: Array, variety: float, count: int) -> list[int]:
    relevance = (scores - scores[-1]) / max(scores[0] - scores[-1], 1e-9)
    similarity = fitted.cached(ItemSimilarity).between(np.concatenate([listed, films]), films)
    penalties = VARIETY_WEIGHT * variety * similarity
    to_listed = penalties[: len(listed)].max(0, initial=0)  # what each film has lost to the films above it
    return mmr(relevance - to_listed, np.maximum(penalties[len(listed) :] - to_listed, 0), count)
