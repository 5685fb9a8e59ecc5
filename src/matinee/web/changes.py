"""Routes by which a service keeps its library up to date between builds."""

from typing import Annotated

from fastapi import APIRouter, Body, Header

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
    rows = zip(taste.films.tolist(), taste.stars.tolist(), taste.times.tolist(), strict=True)
    films = [{**schemas.card(library.films[f]), "rating": round(stars, 3), "time": t or None} for f, stars, t in rows]
    return Json({"ratings": films})


@router.delete("/users/{id:path}", response_model=schemas.Changed)
def erase(library: CurrentLibrary, id: str) -> Json:
    """Forget a person's ratings, and leave those in the source files out of later builds."""
    library.erase(id)
    return Json({"changed": 1})
