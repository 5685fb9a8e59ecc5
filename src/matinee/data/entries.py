"""A row of someone's history. It names a film without leaning on any library, and so outlives them."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal, Self, get_args

from matinee.data.films import Film
from matinee.data.ratings import Taste

Kind = Literal["watched", "watchlist", "not interested"]
Rows = Sequence[int | None]  # for each entry, its film in some library
LIKE_STARS = 4.5
WELL_MATCHED = 0.7


@dataclass(frozen=True, slots=True)
class Entry:
    title: str = ""
    year: int | None = None
    original: str = ""  # the title in the film's own language
    imdb: str = ""
    tmdb: str = ""
    id: str = ""  # in some library, so it counts only where the title agrees or is missing
    kind: Kind = "watched"
    stars: float | None = None  # out of 5
    liked: bool = False
    time: int = 0  # when it was last watched or marked, in seconds since 1970; 0 for unknown
    plays: int = 1
    television: bool = False
    typed: bool = False  # by hand, so the title may be shortened or misspelt
    file: str = ""
    row: int = 0
    rated: int = 0  # when the stars were given, in seconds since 1970; 0 for unknown

    @classmethod
    def of(cls, film: Film, **opinion: Any) -> Self:
        original = "".join(film.values("aka")[-1:])
        return cls(film.title, film.year, original, film.text("imdb"), film.text("tmdb"), film.text("id"), **opinion)

    @property
    def identity(self) -> str:
        """Equal for rows that spell one film the same way."""
        if self.imdb:
            return self.imdb
        if self.tmdb:
            return f"{'tv' if self.television else 'tmdb'}:{self.tmdb}"
        return f"{self.title.casefold()}|{self.year or ''}|{self.id}"

    def __str__(self) -> str:
        name = self.title or self.imdb or (f"id:{self.id}" if self.id else f"tmdb:{self.tmdb}")
        return f"{name} ({self.year})" if self.year else name


def status(entry: Entry, row: int | None) -> str:
    return "matched" if row is not None else "television" if entry.television else "not in this library"


def merged(earlier: Entry, later: Entry) -> Entry:
    """Two entries about one film as one. The later stars count, and no stars take none away."""
    return replace(
        later,
        stars=earlier.stars if later.stars is None else later.stars,
        liked=earlier.liked or later.liked,
        time=max(earlier.time, later.time),
        plays=max(earlier.plays, later.plays),
    )


def distinct(entries: Sequence[Entry], rows: Rows) -> list[tuple[Entry, int | None]]:
    """One entry for each film and kind, however many ways it was spelt."""
    found: dict[tuple[Kind, int | str], tuple[Entry, int | None]] = {}
    for entry, row in zip(entries, rows, strict=True):
        slot = entry.kind, entry.identity if row is None else row
        found[slot] = merged(found[slot][0], entry) if slot in found else entry, row
    return list(found.values())


def taste(name: str, entries: Sequence[Entry], rows: Rows) -> Taste:
    films: dict[Kind, dict[int, Entry]] = {kind: {} for kind in get_args(Kind)}
    for entry, row in distinct(entries, rows):
        if row is not None:
            films[entry.kind][row] = entry
    seen = films["watched"]
    return Taste.of(
        name,
        list(seen),
        [(LIKE_STARS if e.liked else math.nan) if e.stars is None else e.stars for e in seen.values()],
        [entry.time for entry in seen.values()],
        [min(entry.plays, 255) for entry in seen.values()],
        unwanted=sorted(films["not interested"].keys() - seen.keys()),
        watchlist=sorted(films["watchlist"]),
    )


def summary(name: str, entries: Sequence[Entry], rows: Rows) -> list[str]:
    """A line that accounts for every entry and, when few matched, one that says what to do about it."""
    counts = Counter(map(status, entries, rows))
    parts = [f"{counts['matched']:,} matched"]
    parts += [f"{counts[what]:,} {what}" for what in ("television", "not in this library") if counts[what]]
    if listed := sum(entry.kind == "watchlist" for entry in entries):
        parts[-1] += f" ({listed:,} of the rows are a watchlist)"
    lines = [f"{name}: {len(entries):,} row{'s' * (len(entries) != 1)}, {', '.join(parts)}."]
    films = len(entries) - counts["television"]
    if counts["matched"] < WELL_MATCHED * films:
        lines.append(
            f"Only {counts['matched'] * 100 // films}% of the films matched: this library lacks the rest, "
            "most often the newer and rarer ones. For a bigger library, run: matinee build ml-32m imdb"
        )
    return lines
