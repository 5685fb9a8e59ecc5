"""Whole screens of films: favourites to choose from, a person's rows of picks, and their taste in figures."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np

from matinee.data.arrays import Array
from matinee.data.films import COPIES, Film
from matinee.data.options import ListOptions, RecommendOptions, SimilarOptions
from matinee.data.picks import Picks
from matinee.data.ratings import LIKED, Taste
from matinee.data.selection import Selection
from matinee.kernels.mmr import mmr
from matinee.library import Library
from matinee.models.encoders.looks import Looks
from matinee.models.encoders.lsa import LSA
from matinee.models.encoders.meaning import Meaning
from matinee.models.fitted import Fitted
from matinee.models.item_stats import ItemStats
from matinee.pipeline import lists
from matinee.pipeline.methods import SIMILAR
from matinee.pipeline.similarity import ItemSimilarity
from matinee.pipeline.summary import commonest, decades, histogram, make_up
from matinee.store.profiles import SavedFilm

FAVOURITES = 192
KNOWN_IN_A_DECADE = 60
SUGGESTION_DEPTH = 50  # times the films that are wanted, where a limit may rule out most
SEEDS = 3  # "because you liked" rows
SEED_CHOICES = 12  # they start from some of this many best-liked films
GEM_OBSCURITY = 0.7
WATCHLIST_SHOWN = 100
MENU_LENGTH = 40  # genres, or languages
# What counts for a favourite, beside fame from 0 to 1.
QUALITY_WEIGHT = 0.15
PLACE_WEIGHT = 0.05  # against the logarithm of its place in its decade
AGE_WEIGHT = 0.005  # against each year: ratings build up, so they understate how many people know a newer film
MAX_AGE = 100
DECADE_CROWDING = 0.04  # against each favourite of its decade before it

ShelfKind = Literal["top", "because", "watchlist", "gems"]


@dataclass(frozen=True)
class Shelf:
    kind: ShelfKind
    picks: Picks
    because: Film | None = None


def on_offer(library: Library, profile: str | None = None) -> Selection:
    """The films that the site's limits, and any profile's age limit, let through."""
    age_limit = library.profiles.age_limit(profile) if profile else None
    return library.question().select(ListOptions(age_limit=age_limit))


def suggestions(library: Library, text: str, n: int, offered: Selection | None = None) -> list[Film]:
    """Films for a title that is still being typed."""
    withdrawn = library.fitted.withdrawn
    if offered is None or offered.whole:
        rows = [row for row in library.finder.suggest(text, 2 * n + len(withdrawn)) if row not in withdrawn]
    else:
        rows = [row for row in library.finder.suggest(text, SUGGESTION_DEPTH * n) if offered.allowed[row]]
    return [library.films[row] for row in rows[:n]]


def details(library: Library, film: Film) -> dict[str, Any]:
    """`stars` and `votes` are people's own, and never the guide's estimates."""
    stats = library.fitted.cached(ItemStats)
    figures = {"stars": round(stats.stars.item(film.row), 2), "votes": stats.votes.item(film.row)}
    return film.facts() | figures | {"withdrawn": film.row in library.fitted.withdrawn}


def favourites(library: Library, profile: str | None = None) -> list[Film]:
    """Well-known, well-liked films, in an order that keeps the first few of any length varied."""
    offered = on_offer(library, profile)
    if _favourites not in offered.prepared:
        offered.prepared[_favourites] = _favourites(library.fitted, offered.rows) if len(offered.rows) else []
    return [library.films[row] for row in offered.prepared[_favourites]]


def _favourites(fitted: Fitted, offered: Array) -> list[int]:
    stats = fitted.cached(ItemStats)
    years = np.nan_to_num(fitted.films.number("year"))
    places = _places(years[offered] // 10)
    is_known = places < KNOWN_IN_A_DECADE
    rows = offered[is_known]
    worth = stats.fame(rows) + QUALITY_WEIGHT * stats.quality[rows]
    worth -= PLACE_WEIGHT * np.log1p(places[is_known])
    if "reach" not in fitted.films:  # the guide has made up for that already
        worth -= AGE_WEIGHT * (years.max() - years[rows]).clip(0, MAX_AGE)
    tens = years[rows] // 10
    crowding = DECADE_CROWDING * (tens[:, None] == tens)
    alike = fitted.cached(ItemSimilarity).between(rows, rows)
    return [int(row) for row in rows[mmr(worth, alike, FAVOURITES, crowding)]]


def _places(groups: Array) -> Array:
    """Each film's place by fame within its group, from 0."""
    order = np.argsort(groups, kind="stable")
    places = np.empty(len(groups), int)
    places[order] = np.arange(len(groups)) - groups[order].searchsorted(groups[order])
    return places


def for_you(library: Library, taste: Taste, options: RecommendOptions, notes: list[str] | None = None) -> list[Shelf]:
    """Rows of up to `options.n` films. All obey the filters, none is empty, and no film is in two.

    `notes` gains what the filters left out for lack of a fact and, if there is no row, why.
    """
    question = library.question()
    fitted = question.fitted
    taken = np.zeros(len(fitted.films), bool)
    if options.seen == "only":
        taken[:] = True
        taken[taste.films] = False
    taken[lists.ruled_out([taste], options)] = True
    taken[taste.watchlist] = True
    selection = library.question(notes).select(options, people=[taste])

    def fresh(asked: RecommendOptions) -> Selection:
        return question.select(asked, people=[taste]).without(taken)

    def shelf(kind: ShelfKind, picks: Picks, because: Film | None = None) -> Shelf:
        taken[picks.rows] = True
        return Shelf(kind, picks, because)

    shelves = [shelf("top", lists.recommend(fitted, [taste], options, fresh(options)))]
    if len(taste.watchlist):
        whole = replace(options, n=max(options.n, WATCHLIST_SHOWN), obscurity=0)
        wanted = question.select(whole, taste.watchlist, [taste])
        picks = lists.recommend(fitted, [taste], whole, wanted)
        picks.notes += wanted.notes
        shelves.append(shelf("watchlist", picks))
    alike = SimilarOptions(n=options.n, variety=options.variety, show=options.show)
    for seed in _seeds(fitted, taste):
        shelves.append(shelf("because", lists.similar(fitted, seed, alike, fresh(options)), fitted.films[seed]))
    if fitted.cached(ItemStats).knows_fame:
        obscure = replace(options, obscurity=max(options.obscurity, GEM_OBSCURITY))
        shelves.append(shelf("gems", lists.recommend(fitted, [taste], obscure, fresh(obscure))))
    filled = [shelf for shelf in shelves if len(shelf.picks)]
    if not filled and notes is not None:
        notes += lists.recommend(fitted, [taste], options, selection).notes
    return filled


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


def taste_figures(library: Library, taste: Taste, saved: Sequence[SavedFilm] = ()) -> dict[str, Any]:
    """The `saved` films that the library lacks count too, wherever their stars and years are enough."""
    outside = [film for film in saved if film.row is None and film.state.seen and not film.entries[0].television]
    stars = np.append(taste.stars[taste.stars > 0], [film.state.rating for film in outside if film.state.rating])
    years = np.append(library.films.number("year")[taste.films], [film.entries[0].year or 0 for film in outside])
    above = (taste.stars - library.fitted.cached(ItemStats).stars[taste.films])[taste.stars > 0]
    return {
        "watched": len(taste) + len(outside),
        "outside": len(outside),
        "mean": _mean(stars),
        "above_crowd": _mean(above[np.isfinite(above)]),
        "histogram": histogram(np.bincount(np.rint(2 * stars).astype(int).clip(1, 10))),
        **make_up(library.films, taste.films),
        "decades": decades(years),
    }


def _mean(values: Array) -> float | None:
    return round(float(values.mean()), 2) if len(values) else None


def choices(fitted: Fitted) -> dict[str, Any]:
    """What the page's menus can offer in this library."""
    every = np.arange(len(fitted.films))
    stats = fitted.cached(ItemStats)
    return {
        "genres": sorted(commonest(fitted.films, "genres", every, MENU_LENGTH)),
        "languages": sorted(commonest(fitted.films, "languages", every, MENU_LENGTH)),
        "methods": _similar_methods(fitted),
        "knows_fame": stats.knows_fame,
        "has_stars": bool((stats.stars > 0).any()),
        "knows_owned": COPIES in fitted.films and bool(fitted.films.texts[COPIES].filled().any()),
    }


def _similar_methods(fitted: Fitted) -> list[str]:
    """Those that can work here. Trying each would fit it, which takes long in a big library."""
    works = {model.name: model.is_in(fitted) for model in (LSA, Meaning, Looks)}
    works["ratings"] = len(fitted.ratings.films) > 0
    works["genres"] = "genres" in fitted.films
    return [method for method in SIMILAR if works.get(method, True)]
