"""What people watched and thought: one person's `Taste`, and many people's `Ratings`."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise
from numbers import Real
from typing import Any, NamedTuple, Self

import numpy as np

from matinee.data.arrays import Array, Arrays, Sparse, Texts, add_prefix, spans, starts_of, strip_prefix

LIKED = 4.0  # the stars from which a film counts as liked
MINUTE, HOUR, DAY = 60, 3600, 86_400  # in the seconds that times are kept in
ENTRIES = {"films": np.int32, "stars": np.float32, "times": np.uint32, "plays": np.uint8}


def no_films() -> Array:
    return np.empty(0, np.int32)


class Viewings(NamedTuple):
    """How many people watched which film when, oldest first."""

    films: Array
    times: Array
    counts: Array

    @classmethod
    def of(cls, rows: Sequence[tuple[int, int, int]] = ()) -> Self:
        return cls(*np.array(rows, np.int64).reshape(-1, 3).T)


@dataclass(frozen=True, eq=False)
class Taste:
    """One person. The four columns are as in `Ratings`."""

    name: str
    films: Array
    stars: Array
    times: Array
    plays: Array
    unwanted: Array = field(default_factory=no_films)  # not watched, and never to be offered
    watchlist: Array = field(default_factory=no_films)
    age_limit: int | None = None  # holds in every list that is for them

    @classmethod
    def of(cls, name: str, films: Any, stars: Any = np.nan, times: Any = 0, plays: Any = 1, **lists: Any) -> Self:
        """From columns in any order; of a repeated film the last row counts."""
        if len(films) and not (isinstance(next(iter(films)), Real) and np.min(films) >= 0):
            raise TypeError("A Taste's films must be rows of the catalogue, such as library.film(title).row.")
        columns = {name: np.empty(len(films), dtype) for name, dtype in ENTRIES.items()}
        for column, cells in zip(columns.values(), (films, stars, times, plays), strict=True):
            column[:] = cells
        _, from_the_end = np.unique(columns["films"][::-1], return_index=True)
        last_rows = len(films) - 1 - from_the_end
        oldest_first = last_rows[columns["times"][last_rows].argsort(kind="stable")]
        marked: dict[str, Any] = {kind: np.asarray(rows, np.int32) for kind, rows in lists.items()}
        kept: dict[str, Any] = {name: column[oldest_first] for name, column in columns.items()}
        return cls(name, **kept, **marked)

    def having(self, opinions: Mapping[int, float]) -> "Taste":
        """With these stars for these films, as the latest. 0 stars marks a film whose like is to be avoided."""
        now = int(self.times.max(initial=0))
        more = Taste.of("", list(opinions), list(opinions.values()), now + 1 if now else 0)
        columns = (np.concatenate([getattr(self, column), getattr(more, column)]) for column in ENTRIES)
        both = Taste.of(self.name, *columns)
        return replace(self, **{column: getattr(both, column) for column in ENTRIES})

    def __len__(self) -> int:
        return len(self.films)


@dataclass(frozen=True, eq=False)
class Ratings:
    """Each person's films, once each, oldest first. Films with equal times are in no meaningful order."""

    people: Texts
    starts: Array
    films: Array  # rows of the catalogue
    stars: Array  # out of 5; NaN for watched without stars
    times: Array  # seconds since 1970; 0 for unknown
    plays: Array  # how often watched, from 1 to 255

    @classmethod
    def of(cls, tastes: Sequence[Taste]) -> Self:
        people = Texts.of(taste.name for taste in tastes)
        lengths = np.array([len(taste) for taste in tastes], int)
        columns = [
            np.concatenate([np.empty(0, dtype), *(getattr(taste, name) for taste in tastes)])
            for name, dtype in ENTRIES.items()
        ]
        return cls(people, starts_of(lengths), *columns)

    @classmethod
    def load(cls, arrays: Arrays) -> Self:
        people = Texts(**strip_prefix("people", arrays))
        return cls(people, arrays["starts"], *(arrays[name] for name in ENTRIES))

    def arrays(self) -> Arrays:
        columns = {name: getattr(self, name) for name in ("starts", *ENTRIES)}
        return add_prefix("people", self.people.arrays()) | columns

    def __len__(self) -> int:
        """The number of people."""
        return len(self.starts) - 1

    def __getitem__(self, person: int) -> Taste:
        span = slice(self.starts[person], self.starts[person + 1])
        films, stars, times, plays = self._columns_at(span)
        return Taste(self.people[person], films, stars, times, plays)

    @property
    def lengths(self) -> Array:
        lengths: Array = self.starts[1:] - self.starts[:-1]
        return lengths

    def owners(self) -> Array:
        """The person of each rating."""
        return np.arange(len(self), dtype=np.int32).repeat(self.lengths)

    def take(self, people: Array) -> Self:
        places, lengths = spans(self.starts, people)
        names = Texts.of([self.people[person] for person in people.tolist()])
        return type(self)(names, starts_of(lengths), *self._columns_at(places))

    def between(self, first: int, last: int) -> Self:
        """A run of people, without copying their ratings."""
        span = slice(self.starts[first], self.starts[last])
        starts = self.starts[first : last + 1]
        names = Texts.of([self.people[person] for person in range(first, last)])
        return type(self)(names, starts - starts[0], *self._columns_at(span))

    def blocks(self, size: int) -> Iterator[Self]:
        """Runs of whole people, with about this many ratings each."""
        firsts = self.starts.searchsorted(np.arange(0, len(self.films), size))
        cuts = np.unique([*firsts, len(self)])
        return (self.between(first, last) for first, last in pairwise(cuts))

    def where(self, keep: Array) -> Self:
        """The same people, with only the marked ratings."""
        return type(self)(self.people, starts_of(self.sums(keep)), *self._columns_at(keep))

    def renumbered(self, places: Array) -> Self:
        """For a catalogue in which each film has moved to its row in `places`."""
        return replace(self, films=places[self.films])

    def sums(self, values: Array) -> Array:
        """Each person's sum of a value given for each rating."""
        sums = np.zeros(len(self), np.result_type(values, np.int32))
        has_ratings = self.lengths > 0  # `reduceat` gives no zero for an empty span
        sums[has_ratings] = np.add.reduceat(values, self.starts[:-1][has_ratings], dtype=sums.dtype)
        return sums

    def weights(self) -> Array:
        """Repeat viewings add weight."""
        return np.sqrt(self.plays, dtype=np.float32)

    def matrix(self, values: Array | float = 1.0) -> Sparse:
        """People by films, with one value for each rating."""
        return Sparse(self.starts, self.films, np.full(len(self.films), values, np.float32))

    def _columns_at(self, index: Array | slice) -> list[Array]:
        return [getattr(self, name)[index] for name in ENTRIES]
