"""The index behind the finder: every name and id of every film, sorted, so that a look-up is a bisection."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from functools import cached_property

import numpy as np

from matinee.data.arrays import Array, Arrays, Texts, add_prefix, strip_prefix
from matinee.data.films import Films
from matinee.data.titles import key, words

TITLE, AKA, HEAD, TAIL = range(4)  # a name is a whole title, or what stands before or after its colon
FAMOUS = 1500  # the best-known films: those that people shorten, misspell and make spin-offs of
KEYS_PER_LOOKUP = 100  # so many can be decoded in the time that a look-up saves by finding them decoded
IDS = ("id", "imdb", "tmdb")
BREAK = re.compile(r"\s*: | [-–—] |,? or,? (?=[A-Z])")
# As in "Bram Stoker's Dracula".
AUTHOR = re.compile(r"(?!The |An? |My |Mr)[A-Z][\w.]+ (?:[A-Z][\w.]* )?[A-Z]\w+'s? (?=[A-Z])")
# Words that number a film and do not name it.
COUNTING = re.compile(r"(?:the|movie|film|part|vol|episode|chapter|\d)+")


def parts(title: str) -> Iterator[tuple[str, int]]:
    """The keys of what a title is shortened to: "Star Wars", "A New Hope", "Star Wars: A New Hope"."""
    if "'" in title and (owned := AUTHOR.match(title)):
        yield key(title[owned.end() :]), TAIL
    pieces = BREAK.split(title)
    for cut in range(1, len(pieces)):
        yield key(" ".join(pieces[:cut])), HEAD
        if not COUNTING.fullmatch(tail := key(" ".join(pieces[cut:]))):
            yield tail, TAIL
    if len(pieces) == 3:
        yield key(f"{pieces[0]} {pieces[2]}"), HEAD


def fit(films: Films) -> Arrays:
    keys: list[str] = []
    kinds: list[int] = []
    rows = []
    lines = []
    for row, (title, akas) in enumerate(zip(films.text("title"), films.text("aka"), strict=True)):
        names: dict[str, int] = {}
        spellings = [title, *akas.split("|")] if akas else [title]
        spaced = [words(spelling) for spelling in spellings]
        for place, spelling in enumerate(spellings):
            names.setdefault(key(spelling, spaced[place]), AKA if place else TITLE)
        for spelling in spellings:
            for name, kind in parts(spelling):
                names.setdefault(name, kind)
        keys += names
        kinds += names.values()
        rows += [row] * len(names)
        lines.append("".join([f"| {' '.join(each)} " for each in spaced]))
    order = sorted(range(len(keys)), key=keys.__getitem__)
    arrays: dict[str, Array] = {"rows": np.array(rows, np.int32)[order], "kinds": np.array(kinds, np.uint8)[order]}
    for field in IDS:
        if field in films:
            arrays[field] = np.array(sorted(range(len(films)), key=films.text(field).__getitem__), np.int32)
    return (
        arrays
        | add_prefix("keys", Texts.of([keys[i] for i in order]).arrays())
        | add_prefix("words", Texts.of(lines).arrays())
    )


class Names:
    def __init__(self, films: Films, arrays: Arrays) -> None:
        self.films = films
        self.arrays = arrays
        self.rows = arrays["rows"]
        self.kinds = arrays["kinds"]
        # Places by fame. They differ from the rows for new films, which have no ratings yet.
        self.ranks = arrays["ranks"] if "ranks" in arrays else np.arange(len(films))
        self.keys = Texts(**strip_prefix("keys", arrays))
        self.words = Texts(**strip_prefix("words", arrays))  # a line a film: "| the matrix | its other title "
        self._lookups = 0

    def is_famous(self, row: int) -> bool:
        return self.ranks.item(row) < FAMOUS

    def with_id(self, field: str, value: str) -> int | None:
        if not value or field not in self.arrays:
            return None
        order = self.arrays[field].data
        ids = self.films.texts[field]
        place = bisect_left(order, value, key=ids.__getitem__)
        return order[place] if place < len(order) and ids[order[place]] == value else None

    def called(self, key: str) -> list[tuple[int, int]]:
        """The row and kind of each name with this key, best-known first."""
        self._lookups += 1
        keys = self.quickest_keys()
        place = bisect_left(keys, key)
        found = []
        while key and place < len(self.rows) and keys[place] == key:
            found.append(self.at(place))
            place += 1
        return found

    def quickest_keys(self) -> Texts | list[str]:
        """Decoded one at a time, until there have been enough look-ups to pay for decoding them all."""
        return self.all_keys if self._lookups * KEYS_PER_LOOKUP > len(self.rows) else self.keys

    def titled(self, key: str) -> list[int]:
        """The films that have this key for a whole title, best-known first."""
        return [row for row, kind in self.called(key) if kind <= AKA]

    def at(self, place: int) -> tuple[int, int]:
        return self.rows.item(place), self.kinds.item(place)

    def starting(self, prefix: str) -> slice:
        return slice(bisect_left(self.keys, prefix), bisect_left(self.keys, prefix + "\U0010ffff"))

    def containing(self, phrase: str) -> Iterator[int]:
        """The films whose line of words holds this text, best-known first."""
        wanted = phrase.encode(errors="replace")
        start = 0
        while (start := self._lines.find(wanted, start)) >= 0:
            row = int(self.words.starts.searchsorted(start, "right")) - 1
            yield row
            start = self.words.starts.item(row + 1)

    @cached_property
    def all_keys(self) -> list[str]:
        return self.keys.tolist()

    @cached_property
    def _lines(self) -> bytes:
        return self.words.utf8.tobytes()
