"""Ways to hide some ratings. For ratings listed by person and film id, a seed hides what it does in holdout.py."""

import csv
import math
import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from matinee.data.arrays import Array
from matinee.data.errors import MatineeError
from matinee.data.films import Films
from matinee.data.ratings import DAY, LIKED, Ratings
from matinee.data.titles import spreadsheet_safe

# What each split hides, and what it takes of a person.
SPLITS = {
    "random": ("a random fifth of each person's ratings", "five ratings"),
    "later": ("what each person rated after their last break of a day", "five ratings on each side of a day's break"),
    "next": ("each person's latest fifth, ten at most", "five ratings"),
    "cold": ("every rating of a random 15% of the films", "a rating of one of the films drawn"),
}
COLD = 0.15


@dataclass(frozen=True, eq=False)
class Split:
    films: Films  # in order of id, since a library's own order tells how often a film was rated
    rows: Array  # where each of them is in the library
    known: Ratings  # everyone's
    shown: Ratings  # the known ratings of the people who are tested
    hidden: Ratings  # of the same people
    among: Array | None  # the films to choose from, if not all


def liked(ratings: Ratings) -> Ratings:
    """A watch without stars counts too."""
    return ratings.where(~(ratings.stars < LIKED))


def moved(ratings: Ratings, order: Array) -> Ratings:
    """The same ratings, for the catalogue `films.take(order)`."""
    return ratings.renumbered(order.argsort().astype(np.int32))


def cut(films: Films, ratings: Ratings, name: str, seed: int, most_people: int) -> Split:
    if name not in SPLITS:
        raise MatineeError(f"There is no split {name!r}. Choose from {', '.join(SPLITS)}.")
    if seed < 0 or most_people < 1:
        raise MatineeError("The seed must be 0 or more, and the number of people 1 or more.")
    if not len(ratings.films):
        raise MatineeError("This library has no ratings to hide. Build one with ratings or watches to evaluate on.")
    if name in ("later", "next") and ratings.times.min() == ratings.times.max():
        raise MatineeError(f"The split {name!r} needs the time of each rating, which this library lacks. Try random.")
    ids = films.text("id")
    rows = np.array(sorted(range(len(ids)), key=lambda row: (len(ids[row]), ids[row])))
    ratings, rng = moved(ratings, rows), np.random.default_rng(seed)
    sample = np.sort(np.random.default_rng([seed, 1]).permutation(len(ratings))[:most_people])
    sampled, among = np.isin(np.arange(len(ratings)), sample), None
    if name == "cold":
        rated = np.flatnonzero(np.bincount(ratings.films))
        among = rated[rng.random(len(rated)) < COLD]
        hide = np.isin(ratings.films, among)
    else:
        hide = np.zeros(len(ratings.films), bool)
        sampled_ratings = ratings.take(sample)
        chosen = _after_break(sampled_ratings) if name == "later" else _fifth(sampled_ratings, rng, name == "next")
        hide[sampled.repeat(ratings.lengths)] = chosen
    known, hidden = ratings.where(~hide), ratings.where(hide)
    tested = np.flatnonzero(sampled & (hidden.lengths > 0))
    if not len(tested) or not len(known.films):
        raise MatineeError(f"Too few ratings for the split {name!r}: it tests people who have {SPLITS[name][1]}.")
    everyone = known.take(np.flatnonzero(known.lengths))
    return Split(films.take(rows), rows, everyone, known.take(tested), hidden.take(tested), among)


def _places(ratings: Ratings) -> tuple[Array, Array]:
    """For each rating, how many of the person's come before it, and how many they have."""
    lengths = ratings.lengths
    return np.arange(len(ratings.films)) - ratings.starts[:-1].repeat(lengths), lengths.repeat(lengths)


def _after_break(ratings: Ratings) -> Array:
    """Marks what came after each person's last break of a day with five ratings on each side."""
    owners, (before, lengths) = ratings.owners(), _places(ratings)
    earlier = np.roll(ratings.times, 1).astype(np.int64)
    returns = (earlier > 0) & (ratings.times - earlier >= DAY) & (before >= 5) & (lengths - before >= 5)
    last = np.zeros(len(ratings), int)
    np.maximum.at(last, owners[returns], before[returns])
    since: Array = (before >= last[owners]) & (last[owners] > 0)
    return since


def _fifth(ratings: Ratings, rng: np.random.Generator, latest: bool) -> Array:
    """Marks a random fifth of each person's ratings, or their latest fifth up to ten."""
    owners, (before, lengths) = ratings.owners(), _places(ratings)
    lots, hide = np.empty(len(owners)), np.empty(len(owners), bool)
    lots[np.lexsort((ratings.films, owners))] = rng.random(len(owners))
    if latest:
        hide[np.lexsort((lots, ratings.times, owners))] = lengths - before <= np.minimum(lengths // 5, 10)
    else:
        hide[np.lexsort((lots, owners))] = lengths - before <= lengths // 5
    return hide


def write(split: Split, folder: str | os.PathLike[str]) -> list[str]:
    """Save the split as CSV files, and return their names."""
    ids, heading = split.films.text("id"), ["userId", "movieId", "rating", "timestamp", "plays"]

    def events(ratings: Ratings) -> Iterator[Iterable[Any]]:
        yield heading
        for taste in map(ratings.__getitem__, range(len(ratings))):
            columns = (column.tolist() for column in (taste.films, taste.stars, taste.times, taste.plays))
            for film, stars, time, plays in zip(*columns, strict=True):
                yield taste.name, ids[film], None if math.isnan(stars) else round(stars, 4), time or None, plays

    films = map(split.films.__getitem__, range(len(ids)))
    tables: dict[str, Iterable[Iterable[Any]]] = {
        "ratings.csv": events(split.known),
        "hidden.csv": events(split.hidden),
        "movies.csv": [
            ["movieId", "title", "year", "genres"],
            *([film.id, film.title, film.year, film.text("genres")] for film in films),
        ],
    }
    if split.among is not None:
        tables["among.csv"] = [["movieId"], *([ids[film]] for film in split.among.tolist())]
    place = Path(folder).expanduser()
    if taken := [name for name in tables if (place / name).exists()]:
        raise MatineeError(f"{place} already holds {taken[0]}. Name a new folder for the split.")
    place.mkdir(parents=True, exist_ok=True)
    for name, rows in tables.items():
        with (place / name).open("w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows([spreadsheet_safe(c) if isinstance(c, str) else c for c in row] for row in rows)
    return list(tables)
