"""The page's files, and the routes that only the page needs."""

from pathlib import Path
from typing import Any

from fastapi import APIRouter
from fastapi.responses import FileResponse
from typing_extensions import TypedDict

from matinee.data.errors import NotFoundError
from matinee.data.options import RecommendOptions
from matinee.library import Library
from matinee.pipeline.methods import RECOMMEND
from matinee.web import schemas, shelves
from matinee.web.current import CurrentLibrary
from matinee.web.questions import Text, one, options, question
from matinee.web.schemas import Json, card, listing

STATIC = Path(__file__).with_name("static")
# Stated here because Windows takes types from its registry, which may call a script plain text.
TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}
FILES = {path.relative_to(STATIC).as_posix(): path for path in STATIC.rglob("*") if path.suffix in TYPES}

router = APIRouter(tags=["page"])


class PickRow(schemas.Listing):
    kind: shelves.ShelfKind
    because: schemas.Card | None


class PickRows(TypedDict):
    shelves: list[PickRow]


class TasteFigures(schemas.MakeUp):
    watched: int
    mean: float | None
    above_crowd: float | None


class FilterChoices(TypedDict):
    genres: list[str]
    languages: list[str]


@router.get("/", include_in_schema=False)
def index() -> FileResponse:
    return static("index.html")


@router.get("/static/{name:path}", include_in_schema=False)
def static(name: str) -> FileResponse:
    if name not in FILES:
        raise NotFoundError("The page has no such file.")
    return FileResponse(FILES[name], media_type=TYPES[FILES[name].suffix])


@router.get("/api/favourites", response_model=schemas.Cards)
def favourites(library: CurrentLibrary) -> Json:
    """Varied, well-known films for a newcomer to choose from."""
    return Json({"films": [card(film) for film in shelves.favourites(library)]})


@question(router, "/api/shelves", PickRows, profile=one("a saved profile"), **options(RecommendOptions, RECOMMEND))
def for_you(library: Library, profile: str, **asked: Any) -> dict[str, Any]:
    """A profile's rows of picks, with no film in two."""
    rows = shelves.for_you(library, library.taste(profile), RecommendOptions(**asked))
    return {"shelves": [{"kind": r.kind, "because": r.because and card(r.because), **listing(r.picks)} for r in rows]}


@router.get("/api/taste", response_model=TasteFigures)
def taste(library: CurrentLibrary, profile: Text) -> Json:
    """What a profile has watched, in figures. `above_crowd` is how many more stars it gives than others do."""
    return Json(shelves.taste_figures(library, library.taste(profile)))


@router.get("/api/filters", response_model=FilterChoices)
def filters(library: CurrentLibrary) -> Json:
    """The commonest genres and languages."""
    return Json(shelves.filter_choices(library))
