"""From scored candidates to the order of a list."""

import numpy as np

from matinee.data.arrays import Array
from matinee.data.options import ListOptions
from matinee.models.fitted import Fitted
from matinee.pipeline.similarity import ItemSimilarity

FEW = 200  # candidates, which are quicker to sort whole
VARIED = 200  # variety reorders at most this many places


def depth(options: ListOptions) -> int:
    """How many films to rank, so that variety has some to choose from."""
    return options.n + 50 if options.variety else options.n


def best(films: Array, scores: Array, n: int) -> tuple[Array, Array]:
    """Ties go to the lower row, which is the better-known film."""
    floor = np.partition(scores, -n)[-n] if len(scores) > FEW + 4 * n else -np.inf
    kept = np.flatnonzero(scores >= floor if floor > -np.inf else scores > floor)
    kept = kept[np.lexsort((films[kept], -scores[kept]))[:n]]
    return films[kept], scores[kept]


def arrange(fitted: Fitted, films: Array, scores: Array, options: ListOptions) -> tuple[Array, Array]:
    films, scores = best(films, scores, depth(options))
    if options.variety and len(films) > 2:
        first = _varied(fitted, films[:VARIED], scores[:VARIED], options)
        order = np.concatenate([first, np.setdiff1d(np.arange(len(films)), first)])
        films, scores = films[order], scores[order]
    return films[: options.n], scores[: options.n]


def arrange_each(fitted: Fitted, films: Array, scores: Array, options: ListOptions) -> list[tuple[Array, Array]]:
    """Many lists. Short ones are sorted together, which lets other threads run."""
    if scores.shape[1] > FEW + 4 * options.n or options.variety:
        return [arrange(fitted, *candidates, options) for candidates in zip(films, scores, strict=True)]
    order = np.lexsort((films, -scores))[:, : options.n]
    films, scores = np.take_along_axis(films, order, 1), np.take_along_axis(scores, order, 1)
    return [(films[at, :size], scores[at, :size]) for at, size in enumerate((scores > -np.inf).sum(1).tolist())]


def _varied(fitted: Fitted, films: Array, scores: Array, options: ListOptions) -> Array:
    """Maximal marginal relevance: each place goes to the best film, less its likeness to those above it."""
    alike = fitted.cached(ItemSimilarity).between(films, films)
    worth = (scores - scores[-1]) / max(scores[0] - scores[-1], 1e-9)
    chosen, closest = [], np.zeros(len(films))
    for _ in range(min(options.n, len(films))):
        chosen.append(place := int(np.argmax(worth - 5 * options.variety * closest)))
        closest, worth[place] = np.maximum(closest, alike[place]), -np.inf
    return np.array(chosen)
