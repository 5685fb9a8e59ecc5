"""The page's routes for finding things: a search in sections, a person's films, and names that are being typed."""

from typing import Annotated, Any

from fastapi import APIRouter, Query
from typing_extensions import TypedDict

from matinee.data.arrays import Array
from matinee.data.errors import NotFoundError
from matinee.library import Library
from matinee.pipeline.people import People, is_full_name
from matinee.pipeline.query import parse
from matinee.web import schemas
from matinee.web.current import CurrentLibrary
from matinee.web.questions import Text
from matinee.web.schemas import Json, card, listing

router = APIRouter(prefix="/api", tags=["page"])
FOUND = 96  # films that a search shows
NAMES = 8  # that are suggested


class Sections(TypedDict):
    """`exact` is whether a film has just that title, and `person` whom the text names."""

    exact: bool
    person: str | None
    named: list[schemas.Pick]
    loose: list[schemas.Pick]


class Credits(TypedDict):
    name: str
    is_director: bool
    directed: list[schemas.Card]
    acted: list[schemas.Card]


class PeopleNames(TypedDict):
    """`meant` is whom the text names as it stands."""

    names: list[str]
    meant: str | None


@router.get("/lookup", response_model=Sections)
def lookup(library: CurrentLibrary, q: Text) -> Json:
    """A search, with the films that the text names apart from those that only fit it."""
    query = parse(library.fitted, library.finder, q)
    named = set(query.titled)
    if query.person:
        named.update(query.person.films.tolist())
    picks = library.search(q, n=FOUND)
    sections: dict[str, Any] = {"named": [], "loose": []}
    for row, pick in zip(picks.rows.tolist(), listing(picks)["picks"], strict=True):
        sections["named" if row in named else "loose"].append(pick)
    exact = query.has_exact_title and bool(sections["named"])  # the film may be withdrawn
    return Json({"exact": exact, "person": query.person and query.person.name, **sections})


@router.get("/credits", response_model=Credits)
def credits(library: CurrentLibrary, person: Annotated[Text, Query(description="a full name")]) -> Json:
    """All of a person's films, the best-known first."""
    for found in library.fitted.cached(People).called(person):
        if is_full_name(person, found):
            films = {"directed": _cards(library, found.directed), "acted": _cards(library, found.acted)}
            return Json({"name": found.name, "is_director": found.is_director, **films})
    raise NotFoundError(f"No film in this library credits {person}.")


@router.get("/people", response_model=PeopleNames)
def people(library: CurrentLibrary, q: Text) -> Json:
    """Directors and actors, for a name that is still being typed."""
    index = library.fitted.cached(People)
    called = index.called(q)
    meant = [person for person in called if is_full_name(q, person)] or called
    names = [person.name for person in index.starting(q, NAMES)]
    return Json({"names": names, "meant": meant[0].name if meant else None})


def _cards(library: Library, rows: Array) -> list[schemas.Card]:
    return [card(library.films[row]) for row in rows.tolist() if row not in library.fitted.withdrawn]
