"""Which film a row of a history is: by its ids, else by its titles and year."""

import re
from collections.abc import Iterator

import numpy as np

from matinee.data.entries import Entry
from matinee.data.names import AKA, HEAD, TITLE, Names, parts
from matinee.data.titles import key, parse, words

DISTINCTIVE = 10  # letters from which two films seldom share a title
SAME_SPELLING = 90  # percent of letters in common, for two titles of one year


def digits(name: str) -> list[str]:
    """Titles that differ in these are sequels, however alike they look."""
    return re.findall(r"\d+", name)


class Matcher:
    def __init__(self, names: Names) -> None:
        self.names, self.films = names, names.films
        self._years: dict[int, tuple[list[int], list[str]]] = {}

    def match(self, entry: Entry) -> int | None:
        row = self.names.with_id("imdb", entry.imdb)
        # Series share titles and TMDB numbers with films. But "Name: More", and nothing else, only looks like one.
        if row is not None or (entry.television and (entry.year or entry.imdb or ":" not in entry.title)):
            return row
        if (row := self.names.with_id("tmdb", entry.tmdb)) is not None:
            return row
        own = self.names.with_id("id", entry.id)
        if own is not None and entry.title in ("", entry.id) and self._may_be(entry, own):
            return own
        for rows in self._candidates(entry):
            if rows := [row for row in rows if self._may_be(entry, row)]:
                return own if own in rows else rows[0]
        return None

    def _may_be(self, entry: Entry, row: int) -> bool:
        """A film that has another id than the entry's is another film."""
        film = self.films[row]
        return not ((entry.imdb and film.text("imdb")) or (entry.tmdb and film.text("tmdb")))

    def _candidates(self, entry: Entry) -> Iterator[list[int]]:
        """Lists of films, from the surest reading to the loosest."""
        title, year, akas = parse(entry.title)
        year = entry.year or year
        titles = list(dict.fromkeys(filter(None, [entry.title, entry.original, title, *akas])))
        keys = list(dict.fromkeys(map(key, titles)))
        named = [name for each in keys for name in self.names.called(each)]
        years = {row: self.films[row].year for row, _ in named}
        spellings = [f"| {' '.join(words(each))} |" for each in titles]

        def as_written(row: int) -> bool:
            line = self.names.words[row] + "|"
            return any(spelling in line for spelling in spellings)

        whole = [row for row, kind in sorted(named, key=lambda n: (not as_written(n[0]), n[1])) if kind <= AKA]
        if not year:
            yield [row for row in whole if as_written(row) or entry.typed]
            return
        yield [row for row in whole if years[row] == year]
        yield [row for row in whole if years[row] in (year - 1, year + 1) and as_written(row)]
        yield [row for row, kind in named if years[row] == year]
        yield [row for row, kind in named if years[row] is None and kind == TITLE and as_written(row)]
        shortened = [name for each in titles for part, _ in parts(each) for name in self.names.called(part)]
        yield [row for row, kind in shortened if kind <= AKA and self.films[row].year == year]
        yield [row for each in keys for row in self._spelt_nearly(each, year)]
        if len(whole) == 1 and len(keys[0]) >= DISTINCTIVE:  # a film can wait two years between festival and release
            yield [row for row in whole if years[row] in (year - 2, year + 2) and as_written(row)]

    def _spelt_nearly(self, wanted: str, year: int) -> list[int]:
        from rapidfuzz import fuzz, process

        if year not in self._years:
            places = np.flatnonzero((self.films.number("year") == year)[self.names.rows] & (self.names.kinds < HEAD))
            self._years[year] = self.names.rows[places].tolist(), [self.names.keys[p] for p in places.tolist()]
        rows, keys = self._years[year]
        near = process.extract(wanted, keys, scorer=fuzz.ratio, score_cutoff=SAME_SPELLING)
        return [rows[at] for name, _, at in near if digits(name) == digits(wanted)]
