"""Known catalogue formats: what each needs beyond the usual column names."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from matinee.data.reading import IGNORE
from matinee.sources.catalogues import spaced
from matinee.sources.tables.layout import ML_100K_GENRES, plain
from matinee.sources.tables.table import Table

FLAGS = ML_100K_GENRES.split()[1:]


@dataclass(frozen=True)
class Format:
    columns: str  # a table that has all these columns is of this format
    space: str = ""  # the namespace of its ids, where that is known
    fields: Mapping[str, list[str]] = field(default_factory=dict)
    mend: Callable[[dict[str, list[Any]]], None] | None = None
    unused: bool = False


def genres_from_flags(columns: dict[str, list[Any]]) -> None:
    rows = zip(*(columns.pop(genre) for genre in FLAGS), strict=True)
    columns["genres"] = ["|".join(genre for genre, flag in zip(FLAGS, row, strict=True) if flag == "1") for row in rows]


TMDB = "id originallanguage originaltitle voteaverage"
ML_100K_FIELDS = {genre: [plain(genre)] for genre in FLAGS} | {
    IGNORE: ["video", "url", "unknown"]
}  # its links are dead
PLAIN = Format("")
FORMATS = (
    Format(f"{TMDB} index keywords cast crew director", "tmdb", mend=spaced.mend),  # movie_dataset.csv
    Format(TMDB, "tmdb"),  # TMDB 5000 and The Movies Dataset
    Format("movieid title cast crew", "tmdb"),  # TMDB 5000's credits
    Format("movieid video unknown filmnoir", "ml-100k", ML_100K_FIELDS, genres_from_flags),
    Format("userid gender age occupation", unused=True),
    Format("movieid tagid relevance", unused=True),
    PLAIN,
)


def format_of(table: Table) -> Format:
    return next(format for format in FORMATS if set(format.columns.split()) <= set(table.columns))
