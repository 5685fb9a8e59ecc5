"""A split as CSV files, for a method that is written in another language."""

import csv
import math
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from matinee.data.errors import MatineeError
from matinee.data.films import Films
from matinee.data.home import Place
from matinee.data.ratings import Ratings
from matinee.data.titles import spreadsheet_safe
from matinee.evaluation.splits import MAX_PEOPLE, Split, make_split
from matinee.models.fitted import Fitted

Rows = Iterator[Sequence[Any]]


def write_split(
    fitted: Fitted, folder: Place, *, split: str = "random", seed: int = 0, people: int = MAX_PEOPLE
) -> list[str]:
    """Save the ratings that `evaluate` learns from and hides, given the same options. Returns the files' names."""
    return _write(make_split(fitted.films, fitted.ratings, split, seed, people), folder)


def _write(split: Split, folder: Place) -> list[str]:
    ids = split.films.text("id")
    tables = {
        "ratings.csv": _rating_rows(split.train, ids),
        "hidden.csv": _rating_rows(split.hidden, ids),
        "movies.csv": _film_rows(split.films),
    }
    if split.tests_strangers:
        tables["shown.csv"] = _rating_rows(split.shown, ids)
    if split.among is not None:
        tables["among.csv"] = iter([["movieId"], *([ids[film]] for film in split.among.tolist())])
    path = Path(folder).expanduser()
    if taken := [name for name in tables if (path / name).exists()]:
        raise MatineeError(f"{path} already holds {taken[0]}. Name a new folder for the split.")
    path.mkdir(parents=True, exist_ok=True)
    for name, rows in tables.items():
        with (path / name).open("w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows(map(_safe, row) for row in rows)
    return list(tables)


def _rating_rows(ratings: Ratings, ids: Sequence[str]) -> Rows:
    yield "userId", "movieId", "rating", "timestamp", "plays"
    for person in range(len(ratings)):
        taste = ratings[person]
        columns = (column.tolist() for column in (taste.films, taste.stars, taste.times, taste.plays))
        for film, stars, time, plays in zip(*columns, strict=True):
            rating = None if math.isnan(stars) else round(stars, 4)
            yield taste.name, ids[film], rating, time or None, plays


def _film_rows(films: Films) -> Rows:
    yield "movieId", "title", "year", "genres"
    for row in range(len(films)):
        film = films[row]
        yield film.id, film.title, film.year, film.text("genres")


def _safe(cell: Any) -> Any:
    return spreadsheet_safe(cell) if isinstance(cell, str) else cell
