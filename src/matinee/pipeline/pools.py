"""The allowed films, parted into the pools that each ranker's candidates come from."""

from functools import cached_property

import numpy as np

from matinee.data.arrays import Array
from matinee.data.selection import Selection
from matinee.kernels.top import highest
from matinee.models.fitted import Fitted
from matinee.models.item_stats import PASSED_OVER, ItemStats
from matinee.models.popularity import MAX_HEAD, Popularity
from matinee.pipeline.prior import PriorRetriever
from matinee.pipeline.retrieve import CandidateRetriever

MIN_POOL = 2048  # films
COLD_POOL_GROWTH = 4  # the pool of unrated films is this many times larger where they would have
MUCH_AUDIENCE = 0.1  # this share of all viewings
PRIOR_POOL = 2**16


class Pools:
    """Each holds at least `size` of the best-known films of its kind, or all."""

    def __init__(self, fitted: Fitted, selection: Selection, size: int, recent: bool) -> None:
        self.fitted = fitted
        self.selection = selection
        self.size = size
        self.recent = recent
        self._audience = fitted.cached(ItemStats).audience
        self._is_rated = fitted.cached(Popularity).watched[selection.rows] > 0

    @classmethod
    def of(cls, fitted: Fitted, selection: Selection, needed: int, recent: bool) -> "Pools":
        """Made once for a selection. `needed` is a list's length plus the films that may be excluded from it."""
        size = max(MIN_POOL, 2 ** int(2 * needed).bit_length())
        if (cls, size, recent) not in selection.prepared:
            selection.prepared[cls, size, recent] = cls(fitted, selection, size, recent)
        pools: Pools = selection.prepared[cls, size, recent]
        return pools

    @cached_property
    def rated(self) -> CandidateRetriever | None:
        popularity = self.fitted.cached(Popularity)
        size = max(self.size, popularity.head_size if self.selection.whole else MAX_HEAD)
        films = _best(self.selection.rows[self._is_rated], popularity.watched, size)
        return CandidateRetriever(self.fitted, films, self.recent) if len(films) else None

    @cached_property
    def cold(self) -> CandidateRetriever | None:
        films = self._unrated
        if self.rated:
            growth = COLD_POOL_GROWTH if self.cold_audience > MUCH_AUDIENCE else 1
            films = _best(films, self._audience, growth * self.size)
        return CandidateRetriever(self.fitted, films) if len(films) else None

    @cached_property
    def prior(self) -> PriorRetriever:
        films = _best(self.selection.rows, self._audience, max(self.size, PRIOR_POOL))
        return PriorRetriever(self.fitted, films, self.recent)

    @cached_property
    def cold_audience(self) -> float:
        """The share of all viewings that the unrated films would have."""
        return float(self._audience[self._unrated].sum() / self._audience[self.selection.rows].sum())

    @cached_property
    def new_films(self) -> int:
        """How many unrated films came after the ratings, and so were not passed over."""
        return int(np.count_nonzero(self._audience[self._unrated] > PASSED_OVER))

    @cached_property
    def _unrated(self) -> Array:
        unrated: Array = self.selection.rows[~self._is_rated]
        return unrated


def _best(films: Array, fame: Array, size: int) -> Array:
    """The best-known `size`, in rising order."""
    return films.take(highest(fame[films], size))
