"""Retrieval: the hundred or so films that are worth a ranker's attention, chosen cheaply from a pool."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from matinee.data.arrays import Array
from matinee.data.ratings import Ratings
from matinee.kernels.top import highest
from matinee.models.base import Signal
from matinee.models.fitted import Fitted
from matinee.models.histories import Histories, mix
from matinee.models.registry import fitted_models
from matinee.models.relations import Pool

CANDIDATES = 144
WHOLE_TASTE = mix(watched=0.4, liked=1, last10=0.4)
RECENT_TASTE = mix(watched=0.1, liked=0.4, last2=0.5, last10=0.7)
TIE_BREAK = 1e-4  # the most that a film gains for being better known
BLOCK = 20_000  # padded ratings scored at a time: fewer cost more in Python, and more leave the cache
BLOCK_PEOPLE = 128
BLOCK_PADDING = 1200  # costs about as much as starting another block


class Candidates(NamedTuple):
    """People by candidates. Where a pool runs short, excluded films pad it, and are masked out."""

    films: Array
    mask: Array


class CandidateRetriever:
    """Retrieves for a learned ranker, by each signal's `retrieval_weight`."""

    def __init__(self, fitted: Fitted, films: Array, recent: bool = False) -> None:
        self.models = fitted_models(fitted)
        self.pool = Pool(films, len(fitted.films))
        self.recent = recent
        self.taste = RECENT_TASTE if recent else WHOLE_TASTE
        self._start = np.linspace(TIE_BREAK, 0, len(films) + 1, dtype=np.float32)

    def weight_of(self, signal: Signal) -> float:
        return signal.retrieval_weight if self.recent or not signal.sequential else 0

    def scores(self, histories: Histories) -> Array:
        """People by the pool's columns."""
        scores = np.tile(self._start, (len(histories), 1))
        for model in self.models:
            model.retrieve(histories, self.taste, self.weight_of, self.pool, scores)
        return scores

    def retrieve(self, histories: Histories, excluded: Ratings, count: int, taken: Array | None = None) -> Candidates:
        """Each person's best `count` that are neither excluded for them, nor in their row of `taken`."""
        scores = self.scores(histories)
        people = np.arange(len(histories))[:, None]
        scores[excluded.owners(), self.pool.columns[excluded.films]] = -np.inf
        if taken is not None:
            scores[people, self.pool.columns[taken]] = -np.inf
        best = highest(scores[:, :-1], count)
        return Candidates(self.pool.films[best], scores[people, best] > -np.inf)


def blocks(people: Ratings) -> Iterator[Array]:
    """People in groups with histories of like length, so that little is padding."""
    order = people.lengths.argsort(kind="stable")
    lengths = people.lengths[order]
    start = 0
    while start < len(order):
        following = lengths[start : start + BLOCK_PEOPLE]
        cells = np.arange(1, len(following) + 1) * following
        padding = cells - following.cumsum()
        size = max(1, int(np.count_nonzero((cells <= BLOCK) & (padding <= BLOCK_PADDING))))
        yield order[start : start + size]
        start += size
