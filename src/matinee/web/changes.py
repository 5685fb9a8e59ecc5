"""Routes by which a service keeps its library up to date between builds."""

from typing import Annotated

from fastapi import APIRouter, Body, Header, Request

from matinee.data.errors import NotFoundError
from matinee.store.live.inputs import MAX_FILMS, MAX_RATINGS, Facts, Rating
from matinee.web import schemas
from matinee.web.current import CurrentLibrary
from matinee.web.schemas import Json

router = APIRouter(prefix="/api", tags=["live changes"])


@router.post("/ratings", response_model=schemas.Accepted)
def add_ratings(
    library: CurrentLibrary,
    ratings: Annotated[list[Rating], Body(embed=True, max_length=MAX_RATINGS)],
    idempotency_key: Annotated[str | None, Header(description="a batch whose key came before is not stored")] = None,
) -> Json:
    """Store ratings by people in the library or new ones: all of them, or none. A retried batch counts once."""
    return Json({"accepted": library.add_ratings(ratings, idempotency_key or None)})


@router.post("/films", response_model=schemas.Changed)
def add_films(library: CurrentLibrary, films: Annotated[list[Facts], Body(embed=True, max_length=MAX_FILMS)]) -> Json:
    """Add films, or change the given fields of those whose id is known: all of them, or none."""
    return Json({"changed": library.add_films(films)})


@router.delete("/films/{id:path}", response_model=schemas.Changed)
def withdraw(library: CurrentLibrary, id: str) -> Json:
    """Keep a film out of every list, and out of later builds."""
    return Json({"changed": library.withdraw(id)})


@router.get("/users/{id:path}", response_model=schemas.Ratings)
def ratings_of(library: CurrentLibrary, id: str) -> Json:
    """A person's films, from the sources and from batches, oldest first."""
    taste = library.user(id)
    films = [
        {**schemas.card(library.films[row]), "rating": round(stars, 3), "time": time or None}
        for row, stars, time in zip(taste.films.tolist(), taste.stars.tolist(), taste.times.tolist(), strict=True)
    ]
    return Json({"ratings": films})


@router.delete("/users/{id:path}/ratings/{film:path}", response_model=schemas.Changed)
def remove_rating(request: Request, library: CurrentLibrary, id: str, film: str) -> Json:
    """Take back a person's rating of one film, and that they watched it. It stays out of later builds."""
    if b"/ratings/" not in _as_sent(request):  # the slashes were percent-encoded, and so are part of one id
        return erase(request, library, f"{id}/ratings/{film}")
    return Json({"changed": library.remove_rating(id, film)})


@router.delete("/users/{id:path}", response_model=schemas.Changed)
def erase(request: Request, library: CurrentLibrary, id: str) -> Json:
    """Forget a person's ratings, and leave those in the source files out of later builds.

    `changed` is 0 for someone whom the library does not have, who is left out of later builds all the same.
    """
    is_known = library.live.knows(id.strip(), library.view)
    # A bare slash or an empty id is far more likely a mistyped route than somebody who is still to come.
    if not is_known and (b"/" in _as_sent(request) or not id.strip()):
        raise NotFoundError(f"There is no such route, and nobody has the id {id!r}. Write a slash in an id as %2F.")
    library.erase(id)
    return Json({"changed": int(is_known)})


def _as_sent(request: Request) -> bytes:
    """What follows `/users/` in the path, before percent-decoding."""
    path: bytes = request.scope.get("raw_path") or request.url.path.encode()
    return path.partition(b"/api/users/")[2]
