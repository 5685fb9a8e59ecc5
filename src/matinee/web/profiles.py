"""Routes for saved profiles."""

import json
from base64 import urlsafe_b64decode, urlsafe_b64encode
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Body, Query
from fastapi.responses import Response
from pydantic import ConfigDict, Field, TypeAdapter
from starlette.exceptions import HTTPException
from typing_extensions import TypedDict

from matinee.data.entries import MAX_PLAYS, Entry, Kind
from matinee.data.errors import NotFoundError
from matinee.data.films import Film
from matinee.data.options import MAX_AGE
from matinee.library import Library
from matinee.store.live.inputs import Checked
from matinee.store.profiles import MARKS, SavedFilm
from matinee.store.profiles.layers import FilmState
from matinee.store.profiles.tables import FILM, checked
from matinee.web import schemas
from matinee.web.current import CurrentLibrary
from matinee.web.schemas import Json, card

router = APIRouter(prefix="/api", tags=["profiles"])
Shelf = Literal["seen", "watchlist", "not-interested"]
Create = Annotated[bool, Query(description="false answers 404 if the profile does not exist, and does not start it")]
Seconds = Annotated[int, Field(ge=0, lt=2**32)]
OUTSIDE = "outside:"  # starts the key of a film that the library lacks; the rest spells the film out
Year = Annotated[int, Field(ge=0, le=9999)]
SPELLING = TypeAdapter(tuple[str, Year | None, str, str, str, str, bool, bool])


class State(Checked):
    """All that a profile says of one film. Times are seconds since 1970, and 0 where unknown."""

    model_config = ConfigDict(strict=True)
    seen: bool = False
    time: Seconds = 0
    plays: int = Field(0, ge=0, le=MAX_PLAYS)
    rating: float | None = Field(None, ge=0.5, le=5)
    rated: Seconds = 0
    liked: bool = False
    watchlist: bool = False
    watchlist_time: Seconds = 0
    not_interested: bool = False
    not_interested_time: Seconds = 0


class ProfileFilm(TypedDict):
    key: str
    title: str
    year: int | None
    film: schemas.Card | None
    television: bool
    origins: list[str]
    state: FilmState


class ProfileFilms(TypedDict):
    films: list[ProfileFilm]


class Settings(Checked):
    model_config = ConfigDict(strict=True)
    age_limit: int | None = Field(ge=0, le=MAX_AGE, description="its films must be known to suit this age")


class Named(TypedDict):
    name: str


def film_of(library: Library, id: str) -> Film:
    """By its exact id, so that a mistyped path finds nothing."""
    row = library.finder.by_id(id)
    if row is None:
        raise NotFoundError(f"No film in this library has the id {id!r}.")
    return library.films[row]


def key_of(entry: Entry) -> str:
    """It holds all that names the film, so that it still serves after the film is removed."""
    spelling = [*(getattr(entry, field) for field in FILM), entry.television, entry.typed]
    return OUTSIDE + urlsafe_b64encode(json.dumps(spelling).encode()).decode()


def keyed(library: Library, key: str) -> Film | Entry:
    if not key.startswith(OUTSIDE) or library.finder.by_id(key) is not None:
        return film_of(library, key)
    try:
        spelling = SPELLING.validate_json(urlsafe_b64decode(key.removeprefix(OUTSIDE).encode("ascii")))
    except ValueError:
        raise NotFoundError("No film has that key.") from None
    return Entry(*spelling[:6], television=spelling[6], typed=spelling[7])


def described(library: Library, saved: SavedFilm) -> ProfileFilm:
    entry = saved.entries[0]
    film = None if saved.row is None else library.films[saved.row]
    return ProfileFilm(
        key=film.text("id") if film else key_of(entry),
        title=film.title if film else entry.title or str(entry),
        year=film.year if film else entry.year,
        film=card(film) if film else None,
        television=film is None and entry.television,
        origins=sorted({each.origin for each in saved.entries}),
        state=saved.state,
    )


def shelved(library: Library, name: str, kind: Kind) -> list[dict[str, Any]]:
    films = []
    for entry, row in zip(*library.profiles.matched(name, library.finder), strict=True):
        if entry.kind == kind:
            film = schemas.blank_card(entry) if row is None else card(library.films[row])
            films.append({**film, "rating": entry.stars, "time": entry.date or None})
    return films


@router.get("/profiles", response_model=schemas.Names)
def names(library: CurrentLibrary) -> Json:
    """Every saved profile."""
    return Json({"profiles": library.profiles.names()})


@router.post("/profiles", response_model=Named)
def create(library: CurrentLibrary, name: Annotated[str, Body(embed=True)]) -> Json:
    """Start a profile under a name that is not taken, and give the name as it is stored."""
    if not library.profiles.create(name):
        raise HTTPException(409, f"There is already a profile called {checked(name)}.")
    return Json({"name": checked(name)})


@router.put("/profiles/{name}", response_model=schemas.Changed)
def ensure(library: CurrentLibrary, name: str) -> Json:
    """Start an empty profile, unless it exists. Rating, marking and importing start one too."""
    return Json({"changed": int(library.profiles.create(name))})


@router.delete("/profiles/{name}", response_model=schemas.Changed)
def delete(library: CurrentLibrary, name: str) -> Json:
    """Delete a profile with all that it holds."""
    library.profiles.delete(name)
    return Json({"changed": 1})


@router.get("/profiles/{name}/settings", response_model=Settings)
def settings(library: CurrentLibrary, name: str) -> Json:
    """What holds in every list for the profile, and for any group that includes it."""
    return Json({"age_limit": library.profiles.age_limit(name)})


@router.put("/profiles/{name}/settings", response_model=schemas.Changed)
def configure(library: CurrentLibrary, name: str, settings: Settings, create: Create = True) -> Json:
    """Set the age limit, or lift it with null."""
    library.profiles.limit_age(name, settings.age_limit, create=create)
    return Json({"changed": 1})


@router.get("/profiles/{name}/export", response_class=Response, responses={200: {"content": {"text/csv": {}}}})
def export(library: CurrentLibrary, name: str) -> Response:
    """The whole profile, as CSV that can be imported again."""
    download = {"Content-Disposition": 'attachment; filename="matinee-profile.csv"'}
    return Response(library.profiles.export(name), headers=download, media_type="text/csv")


@router.get("/profiles/{name}/films", response_model=ProfileFilms)
def films(library: CurrentLibrary, name: str) -> Json:
    """Every film of the profile once, oldest first, also those that the library lacks."""
    return Json({"films": [described(library, saved) for saved in library.profiles.films(name, library.finder)]})


@router.get("/profiles/{name}/films/{key:path}", response_model=FilmState)
def state(library: CurrentLibrary, name: str, key: str) -> Json:
    """All that the profile says of one film. `key` is a film's id, or a key from the profile's list of films."""
    return Json(library.profiles.state(name, keyed(library, key)))


@router.put("/profiles/{name}/films/{key:path}", response_model=schemas.Changed)
def restore(library: CurrentLibrary, name: str, key: str, state: State, create: Create = True) -> Json:
    """Put a film in exactly this state. The state from before a step undoes the step."""
    changed = library.profiles.restore(name, keyed(library, key), FilmState(**dict(state)), create=create)
    return Json({"changed": changed})


@router.delete("/profiles/{name}/films/{key:path}", response_model=schemas.Changed)
def remove(library: CurrentLibrary, name: str, key: str) -> Json:
    """Forget a film's stars and all its marks."""
    return Json({"changed": library.profiles.remove(name, keyed(library, key))})


@router.get("/profiles/{name}/ratings", response_model=schemas.Ratings)
def ratings(library: CurrentLibrary, name: str) -> Json:
    """The films that have stars, oldest first."""
    return Json({"ratings": [film for film in shelved(library, name, "watched") if film["rating"] is not None]})


@router.put("/profiles/{name}/ratings/{id:path}", response_model=schemas.Changed)
def rate(
    library: CurrentLibrary,
    name: str,
    id: str,
    rating: Annotated[float, Body(embed=True, ge=0.5, le=5, strict=True)],
    create: Create = True,
) -> Json:
    """Give a film stars."""
    library.profiles.rate(name, keyed(library, id), rating, create=create)
    return Json({"changed": 1})


@router.delete("/profiles/{name}/ratings/{id:path}", response_model=schemas.Changed)
def unrate(library: CurrentLibrary, name: str, id: str) -> Json:
    """Forget a film's stars, and that it was seen."""
    return unmark(library, name, "seen", id)


@router.delete("/profiles/{name}/stars/{id:path}", response_model=schemas.Changed)
def clear_stars(library: CurrentLibrary, name: str, id: str) -> Json:
    """Forget a film's stars, and leave it seen."""
    return Json({"changed": library.profiles.clear_stars(name, keyed(library, id))})


@router.get("/profiles/{name}/{shelf}", response_model=schemas.Shelf)
def marked(library: CurrentLibrary, name: str, shelf: Shelf) -> Json:
    """The films with this mark, oldest first. A film with stars has been seen."""
    return Json({"films": shelved(library, name, MARKS[shelf])})


@router.put("/profiles/{name}/{shelf}/{id:path}", response_model=schemas.Changed)
def mark(library: CurrentLibrary, name: str, shelf: Shelf, id: str, create: Create = True) -> Json:
    """Mark a film."""
    library.profiles.mark(name, keyed(library, id), MARKS[shelf], create=create)
    return Json({"changed": 1})


@router.delete("/profiles/{name}/{shelf}/{id:path}", response_model=schemas.Changed)
def unmark(library: CurrentLibrary, name: str, shelf: Shelf, id: str) -> Json:
    """Take a mark away."""
    return Json({"changed": library.profiles.remove(name, keyed(library, id), MARKS[shelf])})
