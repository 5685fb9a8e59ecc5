"""A row of someone's history. It names a film without leaning on any library, and so outlives them."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal, Self, get_args

from matinee.data.films import Film
from matinee.data.ratings import Taste
from matinee.data.reasons import counted
from matinee.data.titles import key

Kind = Literal["watched", "watchlist", "not interested"]
Rows = Sequence[int | None]  # for each entry, its film in some library
FilmKey = int | str  # a row of the library, or the identity of a film outside it
DatedRating = tuple[float | None, int]  # stars, if any, and when they were given
KINDS: tuple[Kind, ...] = get_args(Kind)
LIKE_STARS = 4.5
MAX_PLAYS = 255  # a library counts them in one byte
WELL_MATCHED = 0.7  # the share of matched films below which a bigger library is advised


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
    origin: str = field(default="", compare=False)  # in a profile: "matinee", "import:ID" or "service:NAME"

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

    @property
    def rating(self) -> DatedRating:
        """Where the day of rating is unknown, the day of watching stands in."""
        return self.stars, self.rated or self.time

    @property
    def date(self) -> int:
        """Its place in a history: the day of watching or, failing that, of rating."""
        return self.time or self.rated

    def __str__(self) -> str:
        other_id = f"id:{self.id}" if self.id else f"tmdb:{self.tmdb}"
        name = self.title or self.imdb or other_id
        return f"{name} ({self.year})" if self.year else name


def status(entry: Entry, row: int | None) -> str:
    if row is not None:
        return "matched"
    return "television" if entry.television else "not in this library"


def latest_rating(ratings: Iterable[DatedRating]) -> DatedRating:
    """The latest rating wins, and the last given on a tie. A watch without stars takes none away."""
    latest: DatedRating = (None, 0)
    for stars, when in ratings:
        if stars is not None and when >= latest[1]:
            latest = (stars, when)
    return latest


def merged(entries: Sequence[Entry]) -> Entry:
    """Entries about one film as one. It has the origin of its stars, and is spelt as the last with a public id."""
    if len(entries) == 1:
        return entries[0]
    stars, rated = latest_rating(entry.rating for entry in entries)
    deciding = next((entry for entry in reversed(entries) if entry.rating == (stars, rated)), entries[-1])
    named = next((entry for entry in reversed(entries) if entry.imdb or entry.tmdb), entries[-1])
    watched = max(entry.time for entry in entries)
    return replace(
        named,
        stars=stars,
        rated=deciding.rated if rated == watched else rated,
        time=watched,
        liked=any(entry.liked for entry in entries),
        plays=max(entry.plays for entry in entries),
        origin=deciding.origin,
    )


def film_keys(entries: Sequence[Entry], rows: Rows) -> list[FilmKey]:
    """A key for each entry that is equal for entries about one film, whether or not the library has it."""
    outside = {at: entry for at, entry in enumerate(entries) if rows[at] is None}
    spellings = {at: (key(entry.title), entry.year, entry.television) for at, entry in outside.items()}
    identified = defaultdict(set)
    for at, entry in outside.items():
        if entry.title and entry.year and (entry.imdb or entry.tmdb):
            identified[spellings[at]].add(entry.identity)

    def key_outside(at: int) -> str:
        namesakes = identified.get(spellings[at], set())
        return min(namesakes) if len(namesakes) == 1 else entries[at].identity

    return [key_outside(at) if row is None else row for at, row in enumerate(rows)]


def distinct(entries: Sequence[Entry], rows: Rows) -> list[tuple[Entry, int | None]]:
    """One entry for each film and kind, however many ways it was spelt."""
    groups = defaultdict(list)
    for entry, film in zip(entries, film_keys(entries, rows), strict=True):
        groups[entry.kind, film].append(entry)
    return [(merged(group), None if isinstance(film, str) else film) for (_, film), group in groups.items()]


def taste(name: str, entries: Sequence[Entry], rows: Rows) -> Taste:
    """What the entries say of the films that the library has."""
    films: dict[Kind, dict[int, Entry]] = {kind: {} for kind in KINDS}
    for entry, row in distinct(entries, rows):
        if row is not None:
            films[entry.kind][row] = entry
    seen = films["watched"]
    return Taste.of(
        name,
        list(seen),
        [_stars_or_nan(entry) for entry in seen.values()],
        [entry.date for entry in seen.values()],
        [min(entry.plays, MAX_PLAYS) for entry in seen.values()],
        unwanted=sorted(films["not interested"].keys() - seen.keys()),
        watchlist=sorted(films["watchlist"]),
    )


def _stars_or_nan(entry: Entry) -> float:
    if entry.stars is not None:
        return entry.stars
    return LIKE_STARS if entry.liked else math.nan


def summary(name: str, entries: Sequence[Entry], rows: Rows) -> list[str]:
    """A line that accounts for every entry and, when few matched, one that says what to do about it."""
    counts = Counter(map(status, entries, rows))
    parts = [f"{counts['matched']:,} matched"]
    parts += [f"{counts[what]:,} {what}" for what in ("television", "not in this library") if counts[what]]
    if listed := sum(entry.kind == "watchlist" for entry in entries):
        parts[-1] += f" ({listed:,} of the rows are a watchlist)"
    lines = [f"{name}: {counted(len(entries), 'row')}, {', '.join(parts)}."]
    films = len(entries) - counts["television"]
    if counts["matched"] < WELL_MATCHED * films:
        lines.append(
            f"Only {counts['matched'] * 100 // films}% of the films matched: this library lacks the rest, "
            "most often the newer and rarer ones. For a bigger library, run: matinee build ml-32m imdb"
        )
    return lines
