"""Whole screens of films: favourites to choose from, a person's rows of picks, and their taste in figures."""

from collections import Counter
from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np

from matinee.data.arrays import Array
from matinee.data.films import Film
from matinee.data.options import RecommendOptions, SimilarOptions
from matinee.data.picks import Picks
from matinee.data.ratings import LIKED, Taste
from matinee.data.selection import Selection
from matinee.kernels.mmr import mmr
from matinee.library import Library
from matinee.models.fitted import Fitted
from matinee.models.item_stats import ItemStats
from matinee.pipeline import lists
from matinee.pipeline.similarity import ItemSimilarity
from matinee.pipeline.summary import histogram, make_up

FAVOURITES = 192
KNOWN_IN_A_DECADE = 60
SEEDS = 3  # "because you liked" rows
SEED_CHOICES = 12  # they start from some of this many best-liked films
GEM_OBSCURITY = 0.7
DECADE_CROWDING = 0.04  # what a favourite loses for each one of its decade before it

ShelfKind = Literal["top", "because", "watchlist", "gems"]


@dataclass(frozen=True)
class Shelf:
    kind: ShelfKind
    picks: Picks
    because: Film | None = None


def suggestions(library: Library, text: str, n: int) -> list[Film]:
    """Films for a title that is still being typed."""
    withdrawn = library.fitted.withdrawn
    rows = library.finder.suggest(text, 2 * n + len(withdrawn))
    return [library.films[row] for row in rows if row not in withdrawn][:n]


def details(library: Library, film: Film) -> dict[str, Any]:
    standing = library.fitted.cached(ItemStats)
    figures = {"stars": round(standing.stars.item(film.row), 2), "votes": standing.votes.item(film.row)}
    return film.facts() | figures | {"withdrawn": film.row in library.fitted.withdrawn}


def favourites(library: Library) -> list[Film]:
    """Well-known, well-liked films, in an order that keeps the first few of any length varied."""
    return [library.films[row] for row in library.fitted.cached(_favourites) if row not in library.fitted.withdrawn]


def _favourites(fitted: Fitted) -> list[int]:
    standing, years = fitted.cached(ItemStats), np.nan_to_num(fitted.films.number("year"))
    places = _places(years // 10)
    rows = np.flatnonzero(places < KNOWN_IN_A_DECADE)
    # Ratings build up over the years, so they understate how many people know a newer film.
    age = (years.max() - years[rows]).clip(0, 100)
    worth = standing.fame(rows) + 0.15 * standing.quality[rows] - 0.05 * np.log1p(places[rows]) - 0.005 * age
    decades = years[rows] // 10
    crowding = DECADE_CROWDING * (decades[:, None] == decades)
    alike = fitted.cached(ItemSimilarity).between(rows, rows)
    return [int(row) for row in rows[mmr(worth, alike, FAVOURITES, crowding)]]


def _places(groups: Array) -> Array:
    """Each film's place by fame within its group, from 0."""
    order = np.argsort(groups, kind="stable")
    places = np.empty(len(groups), int)
    places[order] = np.arange(len(groups)) - groups[order].searchsorted(groups[order])
    return places


def for_you(library: Library, taste: Taste, options: RecommendOptions) -> list[Shelf]:
    """Rows of up to `options.n` films. All obey the filters, none is empty, and no film is in two."""
    question = library.question()
    fitted, taken = question.fitted, np.zeros(len(question.fitted.films), bool)
    taken[np.concatenate([taste.films, taste.unwanted, taste.watchlist])] = True

    def fresh(asked: RecommendOptions) -> Selection:
        selection = question.select(asked)
        return Selection(selection.allowed & ~taken, selection.whole)

    def shelf(kind: ShelfKind, picks: Picks, because: Film | None = None) -> Shelf:
        taken[picks.rows] = True
        return Shelf(kind, picks, because)

    shelves = [shelf("top", lists.recommend(fitted, [taste], options, fresh(options)))]
    if len(taste.watchlist):
        whole = replace(options, n=max(options.n, 100), obscurity=0)
        wanted = question.select(whole, taste.watchlist)
        shelves.append(shelf("watchlist", lists.recommend(fitted, [taste], whole, wanted)))
    alike = SimilarOptions(n=options.n, variety=options.variety)
    for seed in _seeds(fitted, taste):
        shelves.append(shelf("because", lists.similar(fitted, seed, alike, fresh(options)), fitted.films[seed]))
    if fitted.cached(ItemStats).knows_fame:
        obscure = replace(options, obscurity=max(options.obscurity, GEM_OBSCURITY))
        shelves.append(shelf("gems", lists.recommend(fitted, [taste], obscure, fresh(obscure))))
    return [shelf for shelf in shelves if len(shelf.picks)]


def _seeds(fitted: Fitted, taste: Taste) -> list[int]:
    """The latest film that was liked, then the best-liked that are least like those already chosen."""
    stars = taste.stars if np.isfinite(taste.stars).any() else np.full(len(taste), LIKED)
    liked = np.flatnonzero(stars >= LIKED)[::-1]
    if not len(liked):
        return []
    best = liked[1:][np.argsort(-stars[liked[1:]], kind="stable")]
    rows: Array = taste.films[[liked[0], *best[:SEED_CHOICES]]]
    relevance = np.zeros(len(rows))
    relevance[0] = 1
    return [int(row) for row in rows[mmr(relevance, fitted.cached(ItemSimilarity).between(rows, rows), SEEDS)]]


def taste_figures(library: Library, taste: Taste) -> dict[str, Any]:
    rated = taste.stars > 0
    stars = taste.stars[rated]
    above = stars - library.fitted.cached(ItemStats).stars[taste.films[rated]]
    above = above[np.isfinite(above)]
    return {
        "watched": len(taste),
        "mean": round(float(stars.mean()), 2) if len(stars) else None,
        "above_crowd": round(float(above.mean()), 2) if len(above) else None,
        "histogram": histogram(np.bincount(np.rint(2 * stars).astype(int).clip(1, 10))),
        **make_up(library.films, taste.films),
    }


def filter_choices(library: Library) -> dict[str, list[str]]:
    """The genres and languages worth offering as filters: the commonest, in alphabetical order."""
    return {field: library.fitted.cached(_commonest, field) for field in ("genres", "languages")}


def _commonest(fitted: Fitted, field: str) -> list[str]:
    counts = Counter(name for cell in fitted.films.text(field) if cell for name in cell.split("|"))
    return sorted(name for name, _ in counts.most_common(40))
