"""Routes for saved profiles, and for the exports that fill them."""

import re
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Body, Depends, Query, Request
from fastapi.responses import Response

from matinee.data import entries
from matinee.data.entries import Kind
from matinee.library import Library
from matinee.resolve import Matches
from matinee.store.profiles import MARKS
from matinee.web import schemas
from matinee.web.current import CurrentLibrary
from matinee.web.schemas import Json, card

router = APIRouter(prefix="/api", tags=["profiles"])
Shelf = Literal["seen", "watchlist", "not-interested"]
FILE = {"content": {"application/octet-stream": {"schema": {"type": "string", "format": "binary"}}}, "required": True}


async def body(request: Request) -> bytes:
    return await request.body()


def upload(
    library: CurrentLibrary,
    content: Annotated[bytes, Depends(body)],
    filename: Annotated[str, Query(description="what the file was called, which tells its format")] = "upload.csv",
) -> Matches:
    with TemporaryDirectory() as folder:
        path = Path(folder, re.sub(r"[^\w.]", "-", filename[-100:], flags=re.ASCII).strip(".") or "upload.csv")
        path.write_bytes(content)
        return library.match(path)


Upload = Annotated[Matches, Depends(upload)]


def matched(matches: Matches) -> dict[str, Any]:
    rows = [
        facts | {"kind": entry.kind, "rating": entry.stars, "film": film and card(film)}
        for facts, (entry, film) in zip(matches.table(), matches.rows, strict=True)
    ]
    return {"rows": rows, "matched": sum(film is not None for _, film in matches.rows), "notes": matches.notes}


def saved(library: Library, name: str, kind: Kind) -> list[dict[str, Any]]:
    held = [entry for entry in library.profiles.entries(name) if entry.kind == kind]
    films = []
    for entry, row in entries.distinct(held, library.profiles.match(held, library.finder)):
        film = schemas.blank_card(entry) if row is None else card(library.films[row])
        films.append({**film, "rating": entry.stars, "time": entry.time or None})
    return films


@router.post("/match", response_model=schemas.Matched, openapi_extra={"requestBody": FILE})
def match(matches: Upload) -> Json:
    """Which film each row of a history or list is taken to be. The body is the file itself."""
    return Json(matched(matches))


@router.get("/profiles", response_model=schemas.Names)
def names(library: CurrentLibrary) -> Json:
    """Every saved profile."""
    return Json({"profiles": library.profiles.names()})


@router.put("/profiles/{name}", response_model=schemas.Changed)
def create(library: CurrentLibrary, name: str) -> Json:
    """Start an empty profile, unless it exists. Rating, marking and importing start one too."""
    return Json({"changed": library.profiles.add(name, [])})


@router.delete("/profiles/{name}", response_model=schemas.Changed)
def delete(library: CurrentLibrary, name: str) -> Json:
    """Delete a profile with all that it holds."""
    library.profiles.delete(name)
    return Json({"changed": 1})


@router.post("/profiles/{name}/import", response_model=schemas.Imported, openapi_extra={"requestBody": FILE})
def import_history(library: CurrentLibrary, name: str, matches: Upload) -> Json:
    """Add an export to a profile. The body is the file itself. Rows with no match are kept too."""
    return Json(matched(matches) | {"changed": library.profiles.add(name, matches.entries)})


@router.get("/profiles/{name}/export", response_class=Response, responses={200: {"content": {"text/csv": {}}}})
def export(library: CurrentLibrary, name: str) -> Response:
    """The whole profile, as CSV that can be imported again."""
    download = {"Content-Disposition": 'attachment; filename="matinee-profile.csv"'}
    return Response(library.profiles.export(name), headers=download, media_type="text/csv")


@router.get("/profiles/{name}/ratings", response_model=schemas.Ratings)
def ratings(library: CurrentLibrary, name: str) -> Json:
    """The films that have stars, oldest first."""
    return Json({"ratings": [film for film in saved(library, name, "watched") if film["rating"] is not None]})


@router.put("/profiles/{name}/ratings/{id:path}", response_model=schemas.Changed)
def rate(
    library: CurrentLibrary, name: str, id: str, rating: Annotated[float, Body(embed=True, ge=0.5, le=5, strict=True)]
) -> Json:
    """Give a film stars."""
    library.profiles.rate(name, library.film(f"id:{id}"), rating)
    return Json({"changed": 1})


@router.delete("/profiles/{name}/ratings/{id:path}", response_model=schemas.Changed)
def unrate(library: CurrentLibrary, name: str, id: str) -> Json:
    """Forget a film's stars, and that it was seen."""
    return unmark(library, name, "seen", id)


@router.get("/profiles/{name}/{shelf}", response_model=schemas.Shelf)
def marked(library: CurrentLibrary, name: str, shelf: Shelf) -> Json:
    """The films with this mark, oldest first. A film with stars has been seen."""
    return Json({"films": saved(library, name, MARKS[shelf])})


@router.put("/profiles/{name}/{shelf}/{id:path}", response_model=schemas.Changed)
def mark(library: CurrentLibrary, name: str, shelf: Shelf, id: str) -> Json:
    """Mark a film."""
    library.profiles.mark(name, library.film(f"id:{id}"), MARKS[shelf])
    return Json({"changed": 1})


@router.delete("/profiles/{name}/{shelf}/{id:path}", response_model=schemas.Changed)
def unmark(library: CurrentLibrary, name: str, shelf: Shelf, id: str) -> Json:
    """Take a mark away."""
    return Json({"changed": library.profiles.remove(name, library.film(f"id:{id}"), library.finder, MARKS[shelf])})
