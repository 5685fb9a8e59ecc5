"""Which film a record means: by its ids, else by its titles and year. A match that could be wrong says so."""

import re
import time
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple, Self

import numpy as np

from matinee.data import sameness
from matinee.data.entries import Entry
from matinee.data.names import AKA, BREAK, COUNTING, HEAD, TAIL, TITLE, Names, parts
from matinee.data.ratings import Taste
from matinee.data.titles import key, parse, words

DISTINCTIVE = 10  # letters from which two films seldom share a title
SAME_SPELLING = 90  # percent of letters in common, for two titles of one year
RANK_OFFSET = 10  # added to a rank by fame, so that the very best-known films do not outweigh everything
AGE_OFFSET = 2  # years; likewise for the very newest
FIRST_REAL_DATE = 365 * 86_400  # a date in 1970 is some program's way of writing none
MAX_OTHERS = 20  # candidates that a doubt names
# Subtitles under which a film is still itself. Under any other, it may be a short, a sequel or a making-of.
SAME_FILM = re.compile(
    r"(the)?(movie|film|motionpicture)|(part|vol|chapter)1|episode\d.*|basedon.*|3d|.*(cut|edition|version|redux)"
)

# The reasons for doubt.
NAMESAKES = "Several films have this title."
NAMESAKES_BY_DATE = "Several films have this title. This one was chosen by the day of watching."
STALE_ID = "The title and year agree, but this library has another id for the film."
ID_AGAINST_TITLE = "The id is this film's, but the title and year are not."
LOOSE_TITLE = "The title is not quite the same."
OTHER_YEAR = "The year is two years off."


class Match(NamedTuple):
    row: int | None
    doubt: str = ""  # why it may be another film, in plain words
    others: tuple[int, ...] = ()  # the films that it may be instead, the likeliest first


NO_MATCH = Match(None)


class Clues(NamedTuple):
    """All of an entry that bears on which film it is."""

    title: str
    original: str
    year: int | None
    imdb: str
    tmdb: str
    id: str
    television: bool
    typed: bool
    seen_in: int | None  # the year of watching, where it may stand in for the film's own

    @classmethod
    def of(cls, entry: Entry) -> Self:
        is_dated = not entry.year and entry.kind == "watched" and entry.date > FIRST_REAL_DATE
        seen_in = time.gmtime(entry.date).tm_year if is_dated else None
        ids = (entry.imdb, entry.tmdb, entry.id)
        return cls(entry.title, entry.original, entry.year, *ids, entry.television, entry.typed, seen_in)


def digits(name: str) -> list[str]:
    """Titles that differ in these are sequels, however alike they look."""
    return re.findall(r"\d+", name)


class Matcher:
    def __init__(self, names: Names) -> None:
        self.names = names
        self.films = names.films
        self._keys_by_year: dict[int, tuple[list[int], list[str]]] = {}

    def match(self, clues: Clues) -> Match:
        row = self.names.with_id("imdb", clues.imdb)
        if row is not None:
            if not self._contradicts(clues, row):
                return Match(row)
            by_title = self._by_title(clues._replace(imdb="", tmdb="")).row
            return Match(row, ID_AGAINST_TITLE, () if by_title is None else (by_title,))
        # Series share titles and TMDB numbers with films. But "Name: More", and nothing else, only looks like one.
        if clues.television and (clues.year or clues.imdb or ":" not in clues.title):
            return NO_MATCH
        row = self.names.with_id("tmdb", clues.tmdb)
        if row is not None and not self._contradicts(clues, row):
            return Match(row)
        own = self.names.with_id("id", clues.id)
        if own is not None and clues.title in ("", clues.id):
            is_other_year = sameness.years_agree(clues.year, self.films[own].year) is False
            if not is_other_year and not self._has_other_id(clues, own):
                return Match(own)
        return self._by_title(clues, own)

    def _contradicts(self, clues: Clues, row: int) -> bool:
        """Whether both the title and the year speak against an id. A title alone may be a translation."""
        film = self.films[row]
        if not clues.title or sameness.years_agree(clues.year, film.year) is not False:
            return False
        ours = list(filter(None, [clues.title, clues.original]))
        return not sameness.titles_agree(ours, [film.title, *film.values("aka")])

    def _has_other_id(self, clues: Clues, row: int) -> bool:
        film = self.films[row]
        return sameness.links_agree([(clues.imdb, film.text("imdb")), (clues.tmdb, film.text("tmdb"))]) is False

    def _by_title(self, clues: Clues, own: int | None = None) -> Match:
        """`own` is the film with the entry's id in this library, which settles between namesakes."""
        search = TitleSearch(self, clues)
        for rows, doubt in search.readings():
            rows = [row for row in dict.fromkeys(rows) if not self._has_other_id(clues, row)]
            if own in rows:
                return Match(own, doubt)
            if rows:
                others = search.rivals(rows)
                return Match(rows[0], doubt or (search.why_chosen if others else ""), others)
        # Sites merge their duplicates, and old exports keep the id that went.
        exact = search.exact()
        return Match(exact[0], STALE_ID, search.rivals(exact)) if exact else NO_MATCH

    def spelt_nearly(self, wanted: str, year: int) -> list[int]:
        from rapidfuzz import fuzz, process

        if year not in self._keys_by_year:
            is_of_year = (self.films.number("year") == year)[self.names.rows]
            places = np.flatnonzero(is_of_year & (self.names.kinds < HEAD)).tolist()
            rows = self.names.rows[places].tolist()
            keys = list(map(self.names.quickest_keys().__getitem__, places))
            self._keys_by_year[year] = (rows, keys)
        rows, keys = self._keys_by_year[year]
        near = process.extract(wanted, keys, scorer=fuzz.ratio, score_cutoff=SAME_SPELLING)
        return [rows[at] for name, _, at in near if digits(name) == digits(wanted)]


class TitleSearch:
    """The films that one record's titles and year may mean."""

    def __init__(self, matcher: Matcher, clues: Clues) -> None:
        self.matcher = matcher
        self.names = matcher.names
        self.clues = clues
        title, inner_year, akas = parse(clues.title)
        self.year = clues.year or inner_year
        spellings = [clues.title, clues.original, title, *akas, _without_number(title)]
        self.titles = list(dict.fromkeys(filter(None, spellings)))
        spaced = list(map(words, self.titles))
        self.keys = list(dict.fromkeys(map(key, self.titles, spaced)))
        self.named = [name for each in self.keys for name in self.names.called(each)]
        self.years = {row: matcher.films[row].year for row, _ in self.named}
        lines = [f"| {' '.join(each)} |" for each in spaced]
        # These have the very same article too.
        self.as_written = {row for row in self.years if any(line in self.names.words[row] + "|" for line in lines)}
        whole = sorted(self.named, key=lambda name: (name[0] not in self.as_written, name[1]))
        self.whole = [row for row, kind in whole if kind <= AKA]
        self.why_chosen = NAMESAKES_BY_DATE if clues.seen_in and not clues.typed and not self.year else NAMESAKES

    def readings(self) -> Iterator[tuple[list[int], str]]:
        """Lists of films, from the surest reading to the loosest, each with its reason for doubt."""
        year = self.year
        years = self.years
        if not year:
            titled = [row for row in self.whole if row in self.as_written or self.clues.typed]
            yield self._by_day_of_watching(titled), ""
            return
        yield [row for row in self.whole if years[row] == year], ""
        yield [row for row in self.whole if sameness.years_agree(years[row], year) and row in self.as_written], ""
        yield [row for row, _ in self.named if years[row] == year], LOOSE_TITLE
        yield [row for row, kind in self.named if not years[row] and kind == TITLE and row in self.as_written], ""
        yield [row for title in self.titles for row in self._shortened(title)], LOOSE_TITLE
        yield [row for each in self.keys for row in self.matcher.spelt_nearly(each, year)], LOOSE_TITLE
        # A film can wait two years between festival and release.
        if len(self.whole) == 1 and len(self.keys[0]) >= DISTINCTIVE:
            yield [row for row in self.as_written & set(self.whole) if years[row] in (year - 2, year + 2)], OTHER_YEAR

    def exact(self) -> list[int]:
        return [row for row in self.whole if self.year and self.years[row] == self.year and row in self.as_written]

    def rivals(self, rows: list[int]) -> tuple[int, ...]:
        """Of the films after the first, those that the record fits as well."""
        rivals = rows[1:]
        if rows[0] in self.as_written:
            rivals = [row for row in rivals if row in self.as_written]
        return tuple(rivals[:MAX_OTHERS])

    def _by_day_of_watching(self, rows: list[int]) -> list[int]:
        """Nobody sees a film before it is made. And on a streaming service, people mostly see the recent ones."""
        seen_in = self.clues.seen_in
        if not seen_in:
            return rows
        ages = {row: seen_in - (self.years[row] or 0) for row in rows}
        # A film's year may be that of its release elsewhere. A typed date may be anything.
        released = [row for row in rows if ages[row] >= 0]
        rows = released or [row for row in rows if ages[row] == -1 or self.clues.typed]
        if self.clues.typed:
            return rows

        def obscurity(row: int) -> int:
            rank: int = self.names.ranks.item(row)
            return (rank + RANK_OFFSET) * (ages[row] + AGE_OFFSET) ** 2

        return sorted(rows, key=obscurity)

    def _shortened(self, title: str) -> Iterator[int]:
        """The films of the year that are called by a part of this title.

        Famous films have spin-offs, as Inception has "Inception: The Cobol Job", so not just any subtitle will do.
        """
        subtitle = BREAK.search(title)
        is_same_film = subtitle and ("or" in subtitle[0] or SAME_FILM.fullmatch(key(title[subtitle.end() :])))
        for part, kind in parts(title):
            for row in self.names.titled(part):
                is_safe = kind == TAIL or is_same_film or not self.names.is_famous(row)
                if is_safe and self.matcher.films[row].year == self.year:
                    yield row


def _without_number(title: str) -> str:
    """From "Saga: Episode VIII: Name", "Saga: Name". Empty for any other title."""
    pieces = BREAK.split(title)
    return f"{pieces[0]}: {pieces[2]}" if len(pieces) == 3 and COUNTING.fullmatch(key(pieces[1])) else ""


def without_namesakes(taste: Taste, entries: Sequence[Entry], matches: Sequence[Match]) -> Taste:
    """The taste, with every film ruled out that a doubtful row may have meant. It may well have been seen."""
    pairs = zip(entries, matches, strict=True)
    maybe_seen = {row for entry, match in pairs if entry.kind == "watched" for row in match.others}
    maybe_seen.difference_update(taste.films.tolist(), taste.watchlist.tolist())
    return replace(taste, unwanted=np.array(sorted(maybe_seen.union(taste.unwanted.tolist())), taste.unwanted.dtype))
