"""What answers hold. They are plain dictionaries, and these types describe them to OpenAPI."""

from dataclasses import replace
from typing import Any, NotRequired
from urllib.parse import quote

from fastapi.responses import JSONResponse
from pydantic_core import to_json
from typing_extensions import TypedDict

from matinee.data.copies import served_copy
from matinee.data.entries import Entry
from matinee.data.films import COPIES, Film
from matinee.data.picks import Picks

Id = int | str


class Json(JSONResponse):
    def render(self, content: Any) -> bytes:
        return to_json(content, inf_nan_mode="null")


class _Face(TypedDict):
    title: str
    year: int | None
    genres: list[str]
    director: list[str]
    poster: str | None


class ServerLink(TypedDict):
    name: str
    url: str


class Card(_Face):
    """`server` is the film's page on the user's own Jellyfin or Plex."""

    id: Id
    owned: bool
    server: ServerLink | None


class Details(Card):
    url: str | None
    cast: list[str]
    keywords: list[str]
    languages: list[str]
    countries: list[str]
    series: str | None
    suits: str | None
    overview: str | None
    tagline: str | None
    imdb: str | None
    tmdb: str | None
    runtime: int | None
    model_written: bool
    stars: float | None
    votes: int
    withdrawn: bool


class Cards(TypedDict):
    films: list[Card]


class Pick(Card):
    score: float
    why: str
    url: str | None
    predicted: float | None
    predictions: dict[str, float]
    fields: NotRequired[dict[str, Any]]


class Listing(TypedDict):
    picks: list[Pick]
    notes: list[str]


class Similar(Listing):
    film: Card


class Recommended(Listing):
    popular: bool


class Comparison(TypedDict):
    film: Card
    other: Card
    score: float
    why: str
    parts: dict[str, float]
    notes: list[str]


class MakeUp(TypedDict):
    histogram: dict[str, int]
    genres: dict[str, int]
    directors: dict[str, int]
    decades: dict[str, int]


class Info(MakeUp):
    sources: list[str]
    built: str
    starter: bool
    films: int
    people: int
    ratings: int
    coverage: dict[str, float]
    most_rated: list[dict[str, Any]]
    methods: dict[str, list[str]]


class Row(TypedDict):
    row: int
    title: str
    year: int | None
    id: Id | None
    status: str
    kind: str
    rating: float | None
    film: Card | None


class Matched(TypedDict):
    rows: list[Row]
    matched: int
    notes: list[str]


class Saved(_Face):
    """`id` is null for a film that this library lacks."""

    id: Id | None
    rating: float | None
    time: int | None


class Ratings(TypedDict):
    ratings: list[Saved]


class Shelf(TypedDict):
    films: list[Saved]


class Names(TypedDict):
    profiles: list[str]


class Changed(TypedDict):
    changed: int


class Accepted(TypedDict):
    accepted: int


def card(film: Film) -> Card:
    poster = film.text("poster")
    if poster and not poster.startswith(("https://", "http://")):
        poster = f"/api/posters/{quote(film.text('id'), safe='')}"
    is_owned = bool(film.text(COPIES))
    copy = served_copy(film) if is_owned else None
    return Card(
        id=film.id,
        title=film.title,
        year=film.year,
        genres=film.values("genres"),
        director=film.values("director"),
        poster=poster or None,
        owned=is_owned,
        server=ServerLink(name=copy.service, url=copy.link) if copy else None,
    )


def blank_card(entry: Entry) -> dict[str, Any]:
    """For a film that the library lacks."""
    return {"id": None, "title": entry.title, "year": entry.year, "genres": [], "director": [], "poster": None}


def listing(picks: Picks, explain: bool = True) -> dict[str, Any]:
    if not explain:
        picks = replace(picks, explain=lambda: [""] * len(picks), predict=dict)
    return {"picks": [{**pick.to_dict(), **card(pick.film)} for pick in picks], "notes": picks.notes}
