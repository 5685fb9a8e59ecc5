"""A library in memory: its films, its ratings, and the arrays that were fitted to them."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any, Self, TypeVar

from matinee.data.arrays import Array, Arrays, strip_prefix
from matinee.data.films import Films
from matinee.data.ratings import Ratings, Viewings, no_films

T = TypeVar("T")
DiskCache = Callable[[str, Callable[[], Arrays]], Arrays]


def no_disk_cache(name: str, fit: Callable[[], Arrays]) -> Arrays:
    return fit()


def no_live_viewings(after: int) -> Viewings:
    return Viewings.of()


@dataclass(frozen=True, eq=False)
class Fitted:
    films: Films
    ratings: Ratings
    arrays: Arrays  # each under the name of its model
    disk: DiskCache = no_disk_cache
    built: "Fitted | None" = None  # the library as it was built, if films have been added or changed since
    withdrawn: Array = field(default_factory=no_films)  # never to be listed
    live_viewings: Callable[[int], Viewings] = no_live_viewings  # those that were sent live, after a time
    _cache: dict[Any, Any] = field(default_factory=dict, init=False)

    @classmethod
    def load(cls, arrays: Arrays) -> Self:
        return cls(Films.load(strip_prefix("films", arrays)), Ratings.load(strip_prefix("ratings", arrays)), arrays)

    def with_arrays(self, arrays: Arrays) -> Self:
        return replace(self, arrays={**self.arrays, **arrays})

    def disk_cache(self, name: str, fit: Callable[[], Arrays]) -> Arrays:
        """What is fitted on first use, and then kept beside the library. Films that changed live pass that by."""
        return fit() if self.built else self.disk(name, fit)

    def cached(self, make: Callable[..., T], *settings: Any) -> T:
        """`make(self, *settings)`, made once."""
        key = (make, *settings)
        if key not in self._cache:
            self._cache[key] = make(self, *settings)
        made: T = self._cache[key]
        return made
