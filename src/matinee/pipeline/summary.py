"""A library in figures."""

from collections import Counter
from typing import Any

import numpy as np

from matinee.data.films import BOOKKEEPING, Films
from matinee.models.fitted import Fitted
from matinee.models.item_stats import ItemStats
from matinee.models.popularity import Popularity


def summary(fitted: Fitted) -> dict[str, Any]:
    films = fitted.films
    stats = fitted.cached(ItemStats)
    popularity = fitted.cached(Popularity)
    filled = {
        field: texts.filled() for field, texts in films.texts.items() if field not in ("id", "title", *BOOKKEEPING)
    }
    filled |= {field: numbers > 0 for field, numbers in films.numbers.items()}
    known = [films[row] for row in np.argsort(-stats.votes, kind="stable")[:10] if stats.votes[row]]
    return {
        "films": len(films),
        "people": popularity.people,
        "ratings": int(popularity.watched.sum()),
        "coverage": {field: round(float(cells.mean()), 4) for field, cells in filled.items()},
        "most_rated": [
            {"id": film.id, "title": film.title, "year": film.year, "votes": int(stats.votes[film.row])}
            | {"stars": round(float(stars), 2) if (stars := stats.stars[film.row]) > 0 else None}
            for film in known
        ],
        "histogram": histogram(popularity.histogram),
        **make_up(films, np.arange(len(films))),
    }


def histogram(halves: Any) -> dict[str, int]:
    """From counts by half star."""
    return {f"{half / 2:g}": int(count) for half, count in enumerate(halves) if count}


def make_up(films: Films, rows: Any) -> dict[str, dict[str, int]]:
    """The commonest genres and directors of some films, and their decades."""

    def commonest(field: str) -> dict[str, int]:
        cells = films.text(field)
        return dict(
            Counter(name for row in rows.tolist() if cells[row] for name in cells[row].split("|")).most_common(12)
        )

    years = films.number("year")[rows]
    decades = zip(*np.unique(years[years > 0] // 10, return_counts=True), strict=True)
    return {
        "genres": commonest("genres"),
        "directors": commonest("director"),
        "decades": {f"{decade:.0f}0s": int(count) for decade, count in decades},
    }
