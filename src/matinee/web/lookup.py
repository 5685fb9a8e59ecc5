"""The page's routes for finding things: a search in sections, a person's films, and names that are being typed."""

from typing import Annotated, Any

from fastapi import APIRouter, Query
from typing_extensions import TypedDict

from matinee.data.arrays import Array
from matinee.data.errors import NotFoundError
from matinee.data.selection import Selection
from matinee.library import Library
from matinee.pipeline.people import People, is_full_name
from matinee.pipeline.query import TitleMatch, parse
from matinee.web import schemas, shelves
from matinee.web.current import CurrentLibrary
from matinee.web.questions import AgeLimited, Text
from matinee.web.schemas import Json, card, listing

router = APIRouter(prefix="/api", tags=["page"])
FOUND = 96  # films that a search shows
NAMES = 8  # that are suggested


class Sections(TypedDict):
    """`exact` is whether a film has just that title, and `person` whom the text names.

    `withheld` is whether only the site's limits, or the profile's age limit, keep a film of that title out.
    """

    exact: bool
    withheld: bool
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
def lookup(library: CurrentLibrary, q: Text, profile: AgeLimited = None) -> Json:
    """A search, with the films that the text names apart from those that only fit it."""
    query = parse(library.fitted, library.finder, q)
    named = set(query.titled)
    if query.person:
        named.update(query.person.films.tolist())
    age_limit = library.profiles.age_limit(profile) if profile else None
    picks = library.search(q, n=FOUND, age_limit=age_limit)
    sections: dict[str, Any] = {"named": [], "loose": []}
    for row, pick in zip(picks.rows.tolist(), listing(picks)["picks"], strict=True):
        sections["named" if row in named else "loose"].append(pick)
    titled = [row for row, match in query.titled.items() if match is TitleMatch.EXACT]
    exact = bool(shelves.on_offer(library, profile).allowed[titled].any())
    withheld = not exact and any(row not in library.fitted.withdrawn for row in titled)
    return Json({"exact": exact, "withheld": withheld, "person": query.person and query.person.name, **sections})


@router.get("/credits", response_model=Credits)
def credits(
    library: CurrentLibrary, person: Annotated[Text, Query(description="a full name")], profile: AgeLimited = None
) -> Json:
    """All of a person's films, the best-known first."""
    offered = shelves.on_offer(library, profile)
    for found in library.fitted.cached(People).called(person):
        if is_full_name(person, found):
            directed = _cards(library, found.directed, offered)
            acted = _cards(library, found.acted, offered)
            return Json({"name": found.name, "is_director": found.is_director, "directed": directed, "acted": acted})
    raise NotFoundError(f"No film in this library credits {person}.")


@router.get("/people", response_model=PeopleNames)
def people(library: CurrentLibrary, q: Text) -> Json:
    """Directors and actors, for a name that is still being typed."""
    index = library.fitted.cached(People)
    called = index.called(q)
    meant = [person for person in called if is_full_name(q, person)] or called
    names = [person.name for person in index.starting(q, NAMES)]
    return Json({"names": names, "meant": meant[0].name if meant else None})


def _cards(library: Library, rows: Array, offered: Selection) -> list[schemas.Card]:
    return [card(library.films[row]) for row in rows.tolist() if offered.allowed[row]]
