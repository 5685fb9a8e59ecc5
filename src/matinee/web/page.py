"""The page's files, and the routes that only the page needs."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from fastapi import APIRouter
from fastapi.responses import FileResponse
from typing_extensions import TypedDict

from matinee.data.errors import MatineeError, NotFoundError
from matinee.data.options import RecommendOptions
from matinee.data.typed import each
from matinee.library import Library
from matinee.pipeline.methods import RECOMMEND
from matinee.resolve import only_one
from matinee.web import lookup, schemas, shelves
from matinee.web.current import CurrentLibrary
from matinee.web.films import MAX_GROUP, PERSON, tastes_of
from matinee.web.questions import AgeLimited, Text, one, options, question, several
from matinee.web.schemas import Json, card, listing

STATIC = Path(__file__).with_name("static")
# Stated here because Windows takes types from its registry, which may call a script plain text.
TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}
FILES = {path.relative_to(STATIC).as_posix(): path for path in STATIC.rglob("*") if path.suffix in TYPES}

ROW_OPTIONS = RecommendOptions.__dataclass_fields__.keys() - {"offset"}  # rows share out films, so have no later page
VIEWER = "me"  # the name that a reason speaks of as "you"

router = APIRouter(tags=["page"])
router.include_router(lookup.router)


class PickRow(schemas.Listing):
    kind: shelves.ShelfKind
    because: schemas.Card | None


class PickRows(TypedDict):
    shelves: list[PickRow]
    notes: list[str]


class TasteFigures(schemas.MakeUp):
    watched: int
    outside: int
    mean: float | None
    above_crowd: float | None


class Choices(TypedDict):
    genres: list[str]
    languages: list[str]
    methods: list[str]
    knows_fame: bool
    has_stars: bool
    knows_owned: bool


@router.get("/", include_in_schema=False)
def index() -> FileResponse:
    return static("index.html")


@router.get("/static/{name:path}", include_in_schema=False)
def static(name: str) -> FileResponse:
    if name not in FILES:
        raise NotFoundError("The page has no such file.")
    return FileResponse(FILES[name], media_type=TYPES[FILES[name].suffix])


@router.get("/api/favourites", response_model=schemas.Cards)
def favourites(library: CurrentLibrary, profile: AgeLimited = None) -> Json:
    """Varied, well-known films for a newcomer to choose from."""
    return Json({"films": [card(film) for film in shelves.favourites(library, profile)]})


@question(router, "/api/shelves", PickRows, **PERSON, **options(RecommendOptions, RECOMMEND, only=ROW_OPTIONS))
def for_you(library: Library, profile: str = "", user: str | int | None = None, **asked: Any) -> dict[str, Any]:
    """The rows of picks of a profile or a user, with no film in two. A user who is not known gets popular films."""
    people = [library.taste(profile)] if profile else []
    person = only_one(people + tastes_of(library, (), each(user)))
    if person is None:
        raise MatineeError("Say who the rows are for, with profile or user.")
    notes: list[str] = []
    found = shelves.for_you(library, person, RecommendOptions(**asked), notes)
    rows = [{"kind": row.kind, "because": row.because and card(row.because), **listing(row.picks)} for row in found]
    return {"shelves": rows, "notes": notes}


@question(
    router,
    "/api/night",
    schemas.Listing,
    profile=several("the guests' profiles", most=MAX_GROUP),
    viewer=one("the profile of whoever is looking"),
    **options(RecommendOptions, RECOMMEND),
)
def night(library: Library, viewer: str, profile: Sequence[str] = (), **asked: Any) -> dict[str, Any]:
    """One list for several profiles, whose reasons say "you" of the viewer and of nobody else."""
    guests = [replace(library.taste(name), name=_as_seen_by(viewer, name)) for name in profile]
    return listing(library.recommend(taste=guests, **asked))


def _as_seen_by(viewer: str, name: str) -> str:
    if name == viewer:
        return VIEWER
    if name == VIEWER or name.isdecimal():
        return f"“{name}”"
    return name[:1].upper() + name[1:]


@router.get("/api/taste", response_model=TasteFigures)
def taste(library: CurrentLibrary, profile: Text) -> Json:
    """What a profile has watched, in figures. `above_crowd` is how many more stars it gives than others do."""
    saved = library.profiles.films(profile, library.finder)
    return Json(shelves.taste_figures(library, library.taste(profile), saved))


@router.get("/api/filters", response_model=Choices)
def filters(library: CurrentLibrary) -> Json:
    """The commonest genres and languages, the methods of `similar` that work here, and what else can be asked."""
    return Json(library.fitted.cached(shelves.choices))
