"""How each service's export is told from the others, and what its files and columns mean."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import PurePosixPath
from typing import Literal

from matinee.data.reading import IGNORE
from matinee.sources.tables.table import Table

MAX_TITLE = 1000
EXPECTED = (
    "Expected an export of Letterboxd, IMDb, Trakt, Netflix, TMDB, Simkl, Filmweb, movielens.org or Criticker, "
    "a table with a Title column, or one title on each line."
)
Cells = dict[str, str]  # a row, by field
# What a file's rows say. Each row of a log is one viewing. An unknown list may be of films seen, or still to be seen.
Meaning = Literal["watched", "log", "liked", "watchlist", "not interested", "unknown"]
WANTED = re.compile(r"to[\W_]?(see|watch)|want|wish|unseen|unwatched|later|queue|backlog|planned|my[\W_]?list")
NETFLIX_FILES = ("ViewingActivity.csv", "Ratings.csv", "MyList.csv")
NETFLIX_THUMBS = {"1": "thumbs down", "2": "thumbs up", "3": "5/5"}  # 0 is a thumb that was taken back


def file_name(table: Table) -> str:
    return PurePosixPath(table.path).name.lower()


def by_name(table: Table, alone: bool, otherwise: Meaning = "watched") -> Meaning:
    if "watchlist" in table.path.lower():
        return "watchlist"
    return "unknown" if WANTED.search(file_name(table)) else otherwise


@dataclass(frozen=True)
class Service:
    name: str
    wrote: Callable[[set[str]], object]  # given a table's columns
    meaning: Callable[[Table, bool], Meaning | None] = by_name  # given whether it is alone; None passes a table over
    fields: Mapping[str, Sequence[str]] = field(default_factory=dict)  # beyond the usual. A row's first filled counts
    top: float | None = None  # of its ratings
    least_top: float = 5  # where its people choose their own scale
    zero: str | None = None  # as the option `zero`
    mend: Callable[[Cells], None] | None = None
    has_our_ids: bool = False


def letterboxd(table: Table, alone: bool) -> Meaning | None:
    """The films seen, the films liked and the watchlist have one header, so only a file's name tells them apart."""
    folders = set(PurePosixPath(table.path.lower()).parts[:-1])
    name = file_name(table)
    if folders & {"deleted", "orphaned"} or ("position" in table.columns and not alone):
        return None
    if "watcheddate" in table.columns:
        return "watched" if "review" in table.columns else "log"
    if "rating" in table.columns:
        return "watched"
    if re.fullmatch(r"films\W*\d*\W*csv", name):
        return "liked"
    return by_name(table, alone, "watched" if "watched" in name else "unknown")


def trakt(table: Table, alone: bool) -> Meaning | None:
    name = file_name(table).removeprefix("lists-")
    if "watchedat" in table.columns:
        return "log"
    if {"ratedat", "lastwatchedat"} & set(table.columns):
        return "watched"
    if name.startswith("favorites"):
        return "liked"
    if name.startswith("watchlist"):
        return "watchlist"
    if name.startswith("list-"):  # a person's own list, whose name can say anything
        return "unknown" if alone else None
    if "hidden" in table.path:
        return "not interested" if "recommendations" in table.path else None
    return by_name(table, alone, "unknown") if alone else None


def tmdb(table: Table, alone: bool) -> Meaning:
    """Ratings, favourites, the watchlist and any other list have one header."""
    if re.search("favou?rite", file_name(table)):
        return "liked"
    return by_name(table, alone, "watched" if all(table.sample["yourrating"]) else "unknown")


def mend_netflix(row: Cells) -> None:
    """Trailers are no viewings, and thumbs are numbered."""
    if "supplement" in row:
        row["skip"] = "trailers"
    if thumb := NETFLIX_THUMBS.get(row.get("thumbs", "")):
        row["rating"] = thumb
    elif "rated_at" in row and row.get("rating", "0") not in ("1", "2", "3", "4", "5"):
        row["skip"] = "ratings that were taken back"


def mend_simkl(row: Cells) -> None:
    if row.get("type") == "anime":  # a film or a series, and so known by its IMDb id alone
        row["television"] = "1"


def mend_trakt(row: Cells) -> None:
    if "show" in row:
        row["television"] = "1"
        row.setdefault("title", row["show"])


def is_netflix(columns: set[str]) -> bool:
    """A separator at the end of each line makes a column with no name, such as `_2`."""
    return {name for name in columns if not name.startswith("_")} == {"title", "date"}


def worth_opening(names: list[str]) -> list[str]:
    """Of Netflix's whole account, the three files on films. The others hold addresses, payments and every click."""
    netflix = [name for name in names if PurePosixPath(name.replace("\\", "/")).name in NETFLIX_FILES]
    return netflix if any(name.endswith(NETFLIX_FILES[0]) for name in netflix) else names


LETTERBOXD = Service(
    "Letterboxd",
    lambda has: "name" in has and ("letterboxduri" in has or {"position", "url"} <= has),
    letterboxd,
    top=5,
    zero="unrated",
)
NETFLIX = Service("Netflix", is_netflix, lambda table, alone: by_name(table, alone, "log"))
NETFLIX_ACCOUNT = Service(
    "Netflix",
    lambda has: "profilename" in has and has & {"supplementalvideotype", "thumbsvalue", "utctitleadddate"},
    lambda table, alone: "watchlist" if "utctitleadddate" in table.columns else "watched",
    {
        "viewing": ["duration"],
        "supplement": ["supplementalvideotype"],
        "rating": ["starvalue"],
        "thumbs": ["thumbsvalue"],
        "rated_at": ["eventutcts"],
        "time": ["utctitleadddate"],
    },
    top=5,
    mend=mend_netflix,
)
PROFILE = Service(
    "Matinee",
    lambda has: {"kind", "stars", "typed"} <= has,
    lambda table, alone: "watched",
    {"kind": ["kind"], "typed": ["typed"], "television": ["television"], "watched_at": ["date"], "rated_at": ["rated"]},
    top=5,
    zero="lowest",
    has_our_ids=True,
)
PLAIN = Service("list", lambda has: False, has_our_ids=True)  # any other table of films
# One of Matinee's own lists, whose scores are no ratings and whose people have not seen its films.
PICKS = Service(
    "list",
    lambda has: {"rank", "id", "score"} <= has or {"row", "id", "status", "line"} <= has,
    fields={IGNORE: ["score", "user", "predicted", "status"]},
    has_our_ids=True,
)
SERVICES = (
    LETTERBOXD,
    Service(
        "IMDb",
        lambda has: "const" in has and has & {"title", "yourrating"},
        lambda table, alone: "watchlist" if "position" in table.columns else "watched",
        top=10,
        zero="unrated",
    ),
    Service(
        "Trakt",
        lambda has: has & {"movietitle", "showtitle"} and any("ids" in column for column in has),
        trakt,
        {
            "title": ["movietitle"],
            "show": ["showtitle"],
            "year": ["movieyear", "showyear"],
            "imdb": ["movieidsimdb", "showidsimdb"],
            "type": ["type"],
            IGNORE: ["action"],
        },
        mend=mend_trakt,
        top=10,
        zero="unrated",
    ),
    Service("TMDB", lambda has: {"tmdbid", "name", "yourrating", "daterated"} <= has, tmdb, top=10, zero="unrated"),
    Service(
        "Simkl",
        lambda has: {"simklid", "watchlist"} <= has,
        lambda table, alone: "watched",
        {"event": ["watchlist"]},
        top=10,
        zero="unrated",
        mend=mend_simkl,
    ),
    Service(
        "Filmweb",
        lambda has: {"originaltitle", "pltitle"} <= has,
        fields={"title": ["originaltitle", "pltitle"], "rated_at": ["timestamp"], "watched_at": ["date"]},
        top=10,
        zero="unrated",
    ),
    Service("movielens.org", lambda has: {"movieid", "imdbid", "averagerating"} <= has, top=5, zero="unrated"),
    Service("Criticker", lambda has: {"score", "filmname", "daterated"} <= has, least_top=10, zero="lowest"),
    PROFILE,
    NETFLIX_ACCOUNT,
    NETFLIX,
    PICKS,
)
