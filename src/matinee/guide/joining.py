"""Which of a catalogue's films the guide's entries are."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from matinee.data import titles
from matinee.data.films import Films
from matinee.guide import Entry

YEARS_APART = (0, 1)  # sources often differ by one
FURTHER_APART, LONG_TITLE = (2, 3), 12  # and by more for a late release, which only a title of so many letters can tell
SHORT_OF_A_FEATURE = 4  # a film that runs this many times as long is another, such as the feature made from a short
SAME_DIRECTOR = 60  # percent of letters in common: spellings of one name differ widely


def rows_of(entries: Sequence[Entry], films: Films) -> dict[int, int]:
    """For the place of each entry that is in the catalogue, its row. No row is given twice."""
    return Join(entries, films).run()


class Join:
    """Goes from the surest likeness of titles to the loosest. A director who differs always rules a film out."""

    def __init__(self, entries: Sequence[Entry], films: Films) -> None:
        self.entries = entries
        self.films = films
        self.years = np.nan_to_num(films.number("year")).astype(int).tolist()
        self.titles = films.text("title")
        self.directors = films.text("director")
        self.runtimes = films.number("runtime").clip(1).tolist()
        self.rows: dict[int, int] = {}
        self.taken: set[int] = set()

    def run(self) -> dict[int, int]:
        by_key = defaultdict(list)
        for row, (title, akas) in enumerate(zip(self.titles, self.films.text("aka"), strict=True)):
            for key in _keys(title, akas.split("|")):
                by_key[key].append(row)
        keys = [_keys(entry.title, entry.aka.split(";")) for entry in self.entries]
        namesakes = [[row for key in own for row in by_key.get(key, ())] for own in keys]
        for apart in YEARS_APART:
            for by_title_alone in (True, False):
                for place, rows in enumerate(namesakes):
                    if rows and place not in self.rows:
                        self._take(place, self._dated(place, rows, apart, by_title_alone))
        for apart in FURTHER_APART:
            for place, own in enumerate(keys):
                if namesakes[place] and place not in self.rows:
                    rows = [row for key in own if len(key) >= LONG_TITLE for row in by_key.get(key, ())]
                    self._take(place, self._dated(place, rows, apart, as_spelt=False))
        self._join_undated(namesakes)
        return self.rows

    def _dated(self, place: int, rows: list[int], apart: int, as_spelt: bool) -> list[int]:
        entry = self.entries[place]
        year = int(entry.year)
        rows = [row for row in rows if abs(self.years[row] - year) == apart]
        return [row for row in rows if self.titles[row] == entry.title] if as_spelt else rows

    def _join_undated(self, namesakes: list[list[int]]) -> None:
        """A film with no year is the guide's only film of that title, or the one by its director."""
        claims = defaultdict(set)
        for place, rows in enumerate(namesakes):
            for row in rows:
                if not self.years[row] and self._may_be(place, row):
                    claims[row].add(place)
        for row, places in claims.items():
            if len(places) == 1 and (place := places.pop()) not in self.rows:
                self._take(place, [row])

    def _take(self, place: int, rows: list[int]) -> None:
        for row in rows:
            if row not in self.taken and self._may_be(place, row):
                self.rows[place] = row
                self.taken.add(row)
                return

    def _may_be(self, place: int, row: int) -> bool:
        minutes = float(self.entries[place].runtime or "nan")
        if max(minutes / self.runtimes[row], self.runtimes[row] / minutes) > SHORT_OF_A_FEATURE:
            return False
        ours = self.entries[place].director
        theirs = self.directors[row]
        if not ours or not theirs or ours == theirs:
            return True
        from rapidfuzz.fuzz import partial_token_set_ratio

        return partial_token_set_ratio(" ".join(titles.words(ours)), " ".join(titles.words(theirs))) >= SAME_DIRECTOR


def _keys(title: str, akas: list[str]) -> list[str]:
    return list(dict.fromkeys(titles.key(name) for name in (title, *akas) if name))
