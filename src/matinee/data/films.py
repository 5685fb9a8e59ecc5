"""A catalogue, held by column, and one film of it."""

import math
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from matinee.data.arrays import Array, Arrays, Texts, add_prefix, strip_prefix

# Text columns that hold several values, joined by "|". `aka` is other titles. Languages and countries are ISO codes.
LISTS = ("aka", "genres", "director", "cast", "keywords", "tags", "languages", "countries")
# `imdb` reads "tt0113277". `poster` is a URL or the path of a local image. `suits` is one of SUITS.
TEXTS = ("id", "title", "overview", "tagline", "series", "certificate", "suits", "imdb", "tmdb", "poster")
SUITS = ("family", "teen", "adult")
# A build may also attach `trailer`, the path of a local video, and extracts as `reviews` and `dialogue`.

# `votes` and `stars` (out of 5) are the catalogue's own figures, apart from any ratings.
# `model_written` is 1 where facts came from the guide, whose estimates are `reach` (0 to 10) and `liking` (stars).
NUMBERS = ("year", "runtime", "votes", "stars", "model_written", "reach", "liking")
COPIES = "owned_copies"  # where the user has the film, as `data.copies` spells it
# Kept by a build, and never searched: those, the name of the film's entry in the guide, and the fields that it filled.
BOOKKEEPING = (COPIES, "guide_entry", "guide_fields")
WEB_LINK = re.compile(r"https?://[^\x00-\x20\x7f-\x9f/\\][^\x00-\x1f\x7f-\x9f]*", re.IGNORECASE)


def web_link(text: str) -> str:
    """Only an address on the web: a catalogue may not point at the user's files, or hand a page a script."""
    if not WEB_LINK.fullmatch(text):
        return ""
    scheme, _, rest = text.partition(":")
    return f"{scheme.lower()}:{rest.replace(' ', '%20')}"


@dataclass(frozen=True, eq=False)
class Films:
    """Columns of equal length. Unknown is "" or NaN, and a column that no film has is left out.

    A user's catalogue may bring text columns of its own. In a library the best-known film comes first.
    """

    texts: Mapping[str, Texts]
    numbers: Arrays
    numeric_ids: bool = False  # ids are held as text, and go back out as they came in

    @classmethod
    def of(cls, columns: Mapping[str, Iterable[Any]], numeric_ids: bool = False) -> Self:
        texts = {name: Texts.of(cell or "" for cell in cells) for name, cells in columns.items() if name not in NUMBERS}
        numbers = {name: np.array(list(cells), np.float32) for name, cells in columns.items() if name in NUMBERS}
        return cls(
            {name: cells for name, cells in texts.items() if name in ("id", "title") or cells.filled().any()},
            {name: cells for name, cells in numbers.items() if not np.isnan(cells).all()},
            numeric_ids,
        )

    @classmethod
    def load(cls, arrays: Arrays) -> Self:
        texts = strip_prefix("texts", arrays)
        fields = dict.fromkeys(name.rpartition(".")[0] for name in texts)
        columns = {field: Texts(texts[f"{field}.starts"], texts[f"{field}.utf8"]) for field in fields}
        return cls(columns, strip_prefix("numbers", arrays), bool(arrays["numeric_ids"]))

    def arrays(self) -> Arrays:
        arrays = add_prefix("numbers", self.numbers) | {"numeric_ids": np.array(self.numeric_ids)}
        for field, texts in self.texts.items():
            arrays |= add_prefix(f"texts.{field}", texts.arrays())
        return arrays

    def __len__(self) -> int:
        return len(self.texts["id"])

    def __getitem__(self, row: int) -> "Film":
        return Film(self, int(row))

    def __iter__(self) -> Iterator["Film"]:
        return (Film(self, row) for row in range(len(self)))

    def __contains__(self, field: str) -> bool:
        return field in self.texts or field in self.numbers

    def text(self, field: str) -> list[str]:
        return self.texts[field].tolist() if field in self.texts else [""] * len(self)

    def number(self, field: str) -> Array:
        return self.numbers[field] if field in self.numbers else np.full(len(self), np.nan, np.float32)

    def rows_of(self, others: "Films") -> Array:
        """The row here of each of the other films, by its id, or -1."""
        rows = map(self.texts["id"].find, others.text("id"))
        return np.array([-1 if row is None else row for row in rows], np.int32)

    def having(self, field: str, cells: Mapping[int, Any]) -> Self:
        """With these cells, by row, in one column."""
        if not cells:
            return self
        if field in NUMBERS:
            numbers = self.number(field).copy()
            numbers[list(cells)] = list(cells.values())
            return replace(self, numbers={**self.numbers, field: numbers})
        column = Texts.of(cells.get(row, cell) for row, cell in enumerate(self.text(field)))
        return replace(self, texts={**self.texts, field: column})

    def take(self, rows: Array) -> Self:
        texts = {field: column.take(rows) for field, column in self.texts.items()}
        numbers = {field: column[rows] for field, column in self.numbers.items()}
        return type(self)(texts, numbers, self.numeric_ids)


@dataclass(frozen=True, repr=False, slots=True)
class Film:
    """One row of a catalogue, read on demand."""

    films: Films
    row: int

    def text(self, field: str) -> str:
        column = self.films.texts.get(field)
        return "" if column is None else column[self.row]

    def values(self, field: str) -> list[str]:
        text = self.text(field)
        return text.split("|") if text else []

    def number(self, field: str) -> float | None:
        column = self.films.numbers.get(field)
        if column is None:
            return None
        value: float = column.item(self.row)
        return None if math.isnan(value) else value

    @property
    def id(self) -> int | str:
        text = self.text("id")
        return int(text) if self.films.numeric_ids and text.isdecimal() else text

    @property
    def title(self) -> str:
        return self.text("title")

    @property
    def year(self) -> int | None:
        year = self.number("year")
        return int(year) if year else None

    @property
    def url(self) -> str | None:
        """The catalogue's own link, if it leads to the web; else the film's page on IMDb or TMDB."""
        if own := web_link(self.text("url")):
            return own
        if imdb := self.text("imdb"):
            return f"https://www.imdb.com/title/{imdb}/"
        if tmdb := self.text("tmdb"):
            return f"https://www.themoviedb.org/movie/{tmdb}"
        return None

    def facts(self) -> dict[str, Any]:
        """Everything a page would show, ready for JSON."""
        runtime = self.number("runtime")
        lists = ("genres", "director", "cast", "keywords", "languages", "countries")
        texts = ("overview", "tagline", "series", "suits", "imdb", "tmdb")
        return (
            {"id": self.id, "title": self.title, "year": self.year, "url": self.url}
            | {field: self.values(field) for field in lists}
            | {field: self.text(field) or None for field in texts}
            | {"runtime": int(runtime) if runtime else None, "model_written": bool(self.number("model_written"))}
        )

    def __str__(self) -> str:
        return f"{self.title} ({self.year})" if self.year else self.title

    def __repr__(self) -> str:
        return f"<Film {self.id}: {self}>"
