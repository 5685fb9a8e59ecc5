"""A library in figures."""

from collections import Counter
from typing import Any

import numpy as np

from matinee.data.arrays import Array
from matinee.data.fields import RESERVED, is_private
from matinee.data.films import BOOKKEEPING, Films
from matinee.models.fitted import Fitted
from matinee.models.item_stats import ItemStats
from matinee.models.popularity import Popularity

MOST_RATED = 10
COMMONEST = 12  # genres, or directors
# The guide's estimates would read as facts, or as people's ratings.
NOT_FACTS = ("id", "title", "reach", "liking", *BOOKKEEPING)


def summary(fitted: Fitted) -> dict[str, Any]:
    films = fitted.films
    popularity = fitted.cached(Popularity)
    return {
        "films": len(films),
        "people": popularity.people,
        "ratings": int(popularity.watched.sum()),
        "coverage": _coverage(films),
        "most_rated": _most_rated(fitted),
        "histogram": histogram(popularity.histogram),
        **make_up(films, np.arange(len(films))),
    }


def _coverage(films: Films) -> dict[str, float]:
    """The share of the films that have each field."""
    filled = {field: texts.filled() for field, texts in films.texts.items()}
    filled |= {field: numbers > 0 for field, numbers in films.numbers.items()}
    shares = {}
    for field, cells in filled.items():
        if field not in NOT_FACTS and (field in RESERVED or not is_private(field)):
            shares[field] = round(float(cells.mean()), 4)
    return shares


def _most_rated(fitted: Fitted) -> list[dict[str, Any]]:
    stats = fitted.cached(ItemStats)
    rows = np.argsort(-stats.votes, kind="stable")[:MOST_RATED]
    most_rated = []
    for row in rows[stats.votes[rows] > 0].tolist():
        film = fitted.films[row]
        stars = round(stats.stars.item(row), 2) if stats.stars[row] > 0 else None
        votes = stats.votes.item(row)
        most_rated.append({"id": film.id, "title": film.title, "year": film.year, "votes": votes, "stars": stars})
    return most_rated


def histogram(halves: Array) -> dict[str, int]:
    """From counts by half star."""
    return {f"{half / 2:g}": int(count) for half, count in enumerate(halves) if count}


def make_up(films: Films, rows: Array) -> dict[str, dict[str, int]]:
    """The commonest genres and directors of some films, and their decades."""
    return {
        "genres": commonest(films, "genres", rows),
        "directors": commonest(films, "director", rows),
        "decades": decades(films.number("year")[rows]),
    }


def commonest(films: Films, field: str, rows: Array, most: int = COMMONEST) -> dict[str, int]:
    cells = films.text(field)
    counts = Counter[str]()
    for cell, uses in Counter(cells[row] for row in rows.tolist()).items():
        for name in filter(None, cell.split("|")):
            counts[name] += uses
    return dict(counts.most_common(most))


def decades(years: Array) -> dict[str, int]:
    tens, counts = np.unique(years[years > 0] // 10, return_counts=True)
    return {f"{ten:.0f}0s": int(count) for ten, count in zip(tens, counts, strict=True)}
