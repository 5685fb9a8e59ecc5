"""How each service's export is told from the others, and what its files and columns mean."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from matinee.sources.tables.reader import Table
from matinee.sources.tables.scales import SCALES

MAX_TITLE = 1000
EXPECTED = (
    "Expected an export of Letterboxd, IMDb, Trakt, Netflix, movielens.org or Criticker, "
    "a table with a Title column, or one title on each line."
)
Cells = dict[str, str]  # a row, by field
# What a file's rows say. Each row of a log is one viewing; None passes the file over.
Role = Literal["watched", "log", "liked", "watchlist", "not interested"] | None

# The headings of each field, as `layout.plain` gives them. Where a row fills several, the first counts.
HEADINGS = {
    "title": "title movietitle filmtitle filmname moviename showtitle film movie name films movies titles titel titre",
    "year": "year movieyear showyear releaseyear yearreleased released jahr année",
    "original": "originaltitle original",
    "imdb": "const tconst imdbid imdb movieidsimdb showidsimdb imdburl imdblink url",
    "tmdb": "tmdbid tmdb movieidstmdb",
    "id": "movieid itemid filmid id showid",
    "watched": "watcheddate datewatched watchedat lastwatchedat watchedon dateseen",
    "entered": "daterated ratedat date created listedat timestamp datum",
    "type": "titletype type",
    "plays": "plays",
    "liked": "liked like favorite favourite",
    "kind": "kind",
    "television": "television showtitle",
    "typed": "typed",
}
NAMING = {name for field in ("title", "imdb", "tmdb", "id") for name in HEADINGS[field].split()} - {"url"}
RATING = re.compile(r"yourated|(?:my|your)?(?:rating|stars|score|bewertung)(?:stars|outof|of)?\d*?(5|10|20|100)?")


@dataclass(frozen=True)
class Service:
    name: str
    wrote: Callable[[set[str]], object]  # given a table's columns
    role: Callable[[Table, bool], Role] = lambda table, alone: "watched"
    scales: tuple[int, ...] = (5,)  # the top marks that its people use


def letterboxd(table: Table, alone: bool) -> Role:
    *folders, name = table.path.lower().split("/")
    if {"deleted", "orphaned"} & set(folders) or ("position" in table.columns and not alone):
        return None
    if "watchlist" in name:
        return "watchlist"
    if name.startswith("films") and "rating" not in table.columns:
        return "liked"
    return "log" if "watcheddate" in table.columns and "review" not in table.columns else "watched"


def trakt(table: Table, alone: bool) -> Role:
    if "watchedat" in table.columns:
        return "log"
    if {"ratedat", "lastwatchedat"} & set(table.columns):
        return "watched"
    if "favorites" in table.path:
        return "liked"
    if "hidden" in table.path:
        return "not interested" if "recommendations" in table.path else None
    return "watchlist" if alone or "watchlist" in table.path else None


def by_name(table: Table, alone: bool) -> Role:
    return "watchlist" if "watchlist" in table.path.lower() else "watched"


def is_netflix(columns: set[str]) -> bool:
    """A separator at the end of each line makes a column with no name, such as `_2`."""
    return {name for name in columns if not name.startswith("_")} == {"title", "date"}


NETFLIX = Service("Netflix", is_netflix, lambda table, alone: "log")
PROFILE = Service("Matinee", lambda has: {"kind", "stars", "typed"} <= has)
PLAIN = Service("list", NAMING.intersection, by_name, SCALES)
SERVICES = (
    Service(
        "Letterboxd", lambda has: "name" in has and ("letterboxduri" in has or {"position", "url"} <= has), letterboxd
    ),
    Service(
        "IMDb",
        lambda has: "const" in has and has & {"title", "yourrating"},
        lambda table, alone: "watchlist" if "position" in table.columns else "watched",
        (10,),
    ),
    Service("Trakt", lambda has: has & {"movietitle", "showtitle"} and any("ids" in c for c in has), trakt, (10,)),
    Service("movielens.org", lambda has: {"movieid", "imdbid", "averagerating"} <= has, by_name),
    Service("Criticker", lambda has: {"score", "filmname", "daterated"} <= has, scales=(10, 100)),
    PROFILE,
    NETFLIX,
    PLAIN,
)
