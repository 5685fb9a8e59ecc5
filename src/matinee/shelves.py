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
from matinee.library import Library
from matinee.ranking import lists
from matinee.ranking.filters import Selection
from matinee.ranking.likeness import Likeness
from matinee.ranking.summary import histogram, make_up
from matinee.signals.model import Model
from matinee.signals.standing import Standing

FAVOURITES = 192
KNOWN_IN_A_DECADE = 60
SEEDS = 3  # "because you liked" rows
SEED_CHOICES = 12  # they start from some of this many best-liked films
GEM_OBSCURITY = 0.7
HITS_IN_A_YEAR = 25

ShelfKind = Literal["top", "because", "watchlist", "gems"]


@dataclass(frozen=True)
class Shelf:
    kind: ShelfKind
    picks: Picks
    because: Film | None = None


def suggestions(library: Library, text: str, n: int) -> list[Film]:
    """Films for a title that is still being typed."""
    withdrawn = library.model.withdrawn
    rows = library.finder.suggest(text, 2 * n + len(withdrawn))
    return [library.films[row] for row in rows if row not in withdrawn][:n]


def details(library: Library, film: Film) -> dict[str, Any]:
    standing = library.model.part(Standing.of)
    figures = {"stars": round(standing.stars.item(film.row), 2), "votes": standing.votes.item(film.row)}
    return film.facts() | figures | {"withdrawn": film.row in library.model.withdrawn}


def favourites(library: Library) -> list[Film]:
    """Well-known, well-liked films, in an order that keeps the first few of any length varied."""
    return [library.films[row] for row in library.model.part(_favourites) if row not in library.model.withdrawn]


def _favourites(model: Model) -> list[int]:
    standing, years = model.part(Standing.of), np.nan_to_num(model.films.number("year"))
    places = _places(years // 10)
    rows = np.flatnonzero(places < KNOWN_IN_A_DECADE)
    # Ratings build up over the years, so they understate how many people know a newer film.
    age = (years.max() - years[rows]).clip(0, 100)
    worth = standing.fame(rows) + 0.15 * standing.quality[rows] - 0.05 * np.log1p(places[rows]) - 0.005 * age
    decades = years[rows] // 10
    same_decade = decades[:, None] == decades
    alike = model.part(Likeness).between(rows, rows)
    chosen, closest = [], np.zeros(len(rows))
    for _ in range(min(FAVOURITES, len(rows))):
        chosen.append(at := int(np.argmax(worth - closest)))
        closest, worth = np.maximum(closest, alike[at]), worth - 0.04 * same_decade[at]
        worth[at] = -np.inf
    return [int(row) for row in rows[chosen]]


def _places(groups: Array) -> Array:
    """Each film's place by fame within its group, from 0."""
    order = np.argsort(groups, kind="stable")
    places = np.empty(len(groups), int)
    places[order] = np.arange(len(groups)) - groups[order].searchsorted(groups[order])
    return places


def _hits(model: Model) -> Array:
    """The best-known films of each year, which are no hidden gems however few ratings they have yet."""
    years = np.nan_to_num(model.films.number("year"))
    _, year, sizes = np.unique(years, return_inverse=True, return_counts=True)
    hits: Array = _places(years) < np.minimum(HITS_IN_A_YEAR, sizes[year] // 2)
    return hits


def for_you(library: Library, taste: Taste, options: RecommendOptions) -> list[Shelf]:
    """Rows of up to `options.n` films. All obey the filters, none is empty, and no film is in two."""
    question = library.question()
    model, taken = question.model, np.zeros(len(question.model.films), bool)
    taken[np.concatenate([taste.films, taste.unwanted, taste.watchlist])] = True

    def fresh(asked: RecommendOptions) -> Selection:
        selection = question.select(asked)
        return Selection(selection.allowed & ~taken, selection.whole)

    def shelf(kind: ShelfKind, picks: Picks, because: Film | None = None) -> Shelf:
        taken[picks.rows] = True
        return Shelf(kind, picks, because)

    shelves = [shelf("top", lists.recommend(model, [taste], options, fresh(options)))]
    if len(taste.watchlist):
        whole = replace(options, n=max(options.n, 100), obscurity=0)
        wanted = question.select(whole, taste.watchlist)
        shelves.append(shelf("watchlist", lists.recommend(model, [taste], whole, wanted)))
    alike = SimilarOptions(n=options.n, variety=options.variety)
    for seed in _seeds(model, taste):
        shelves.append(shelf("because", lists.similar(model, seed, alike, fresh(options)), model.films[seed]))
    if model.part(Standing.of).votes.any():
        taken |= model.part(_hits)
        obscure = replace(options, obscurity=max(options.obscurity, GEM_OBSCURITY))
        shelves.append(shelf("gems", lists.recommend(model, [taste], obscure, fresh(obscure))))
    return [shelf for shelf in shelves if len(shelf.picks)]


def _seeds(model: Model, taste: Taste) -> list[int]:
    """The latest film that was liked, then the best-liked that are least like those already chosen."""
    stars = taste.stars if np.isfinite(taste.stars).any() else np.full(len(taste), LIKED)
    liked = np.flatnonzero(stars >= LIKED)[::-1]
    if not len(liked):
        return []
    best = liked[1:][np.argsort(-stars[liked[1:]], kind="stable")]
    rows: Array = taste.films[[liked[0], *best[:SEED_CHOICES]]]
    alike, chosen = model.part(Likeness).between(rows, rows), [0]
    np.fill_diagonal(alike, np.inf)
    while len(chosen) < min(SEEDS, len(rows)):
        chosen.append(int(alike[chosen].max(0).argmin()))
    return [int(row) for row in rows[chosen]]


def taste_figures(library: Library, taste: Taste) -> dict[str, Any]:
    rated = taste.stars > 0
    stars = taste.stars[rated]
    above = stars - library.model.part(Standing.of).stars[taste.films[rated]]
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
    return {field: library.model.part(_commonest, field) for field in ("genres", "languages")}


def _commonest(model: Model, field: str) -> list[str]:
    counts = Counter(name for cell in model.films.text(field) if cell for name in cell.split("|"))
    return sorted(name for name, _ in counts.most_common(40))
