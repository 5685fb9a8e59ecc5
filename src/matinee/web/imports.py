"""Routes by which an export is checked, corrected, saved into a profile, and taken back."""

from collections import Counter
from dataclasses import asdict
from typing import Annotated, Any

from fastapi import APIRouter, Body
from pydantic import BaseModel, StrictInt
from typing_extensions import TypedDict

from matinee.data import entries
from matinee.library import Library
from matinee.resolve import Matches
from matinee.store.profiles.imports import Import
from matinee.store.profiles.layers import FilmState
from matinee.store.profiles.uploads import Upload, Uploads
from matinee.web import schemas
from matinee.web.current import CurrentLibrary
from matinee.web.profiles import Create, film_of
from matinee.web.receiving import OPENAPI, ReceivedFile
from matinee.web.schemas import Json, card

router = APIRouter(prefix="/api", tags=["imports"])
STATUSES = ("doubtful", "not in this library", "matched", "television")  # in the order that they need looking at


class Correction(BaseModel):
    film: str | StrictInt | None


class UploadedFilm(TypedDict):
    number: int
    title: str
    year: int | None
    rows: list[int]
    status: str
    film: schemas.Card | None
    doubt: str | None
    candidates: list[schemas.Card]
    corrected: bool
    state: FilmState


class Review(TypedDict):
    id: str
    filename: str
    service: str
    rows: int
    counts: dict[str, int]
    films: list[UploadedFilm]
    notes: list[str]


class ImportRecord(TypedDict):
    """The counts are of films. `id` is null if there was nothing new, and so nothing to undo."""

    id: str | None
    source: str
    time: int
    changed: int
    added: int
    updated: int
    unchanged: int
    kept_out: int


class ImportRecords(TypedDict):
    imports: list[ImportRecord]


class Imported(schemas.Matched):
    changed: int
    saved: ImportRecord


def described(record: Import) -> dict[str, Any]:
    return asdict(record) | {"id": record.id or None, "changed": record.changed}


def matched(matches: Matches) -> dict[str, Any]:
    rows = [
        facts | {"kind": entry.kind, "rating": entry.stars, "film": film and card(film)}
        for facts, (entry, film) in zip(matches.table(), matches.rows, strict=True)
    ]
    return {"rows": rows, "matched": sum(film is not None for _, film in matches.rows), "notes": matches.notes}


def uploaded_films(library: Library, upload: Upload) -> list[UploadedFilm]:
    from matinee.sources.histories import History

    matches = library.question().matches(History(upload.service, upload.entries, upload.notes))
    return [uploaded_film(library, upload, matches, number, places) for number, places in upload.films().items()]


def uploaded_film(library: Library, upload: Upload, matches: Matches, number: int, places: list[int]) -> UploadedFilm:
    entry, film = matches.rows[places[0]]
    doubt = next((matches.doubts[place] for place in places if place in matches.doubts), None)
    candidates = [film, *(doubt.others if doubt else [])]
    if number in upload.choices:
        row = library.finder.match([upload.choices[number]])[0]
        film = None if row is None else library.films[row]
        doubt = None
    written = [upload.entries[place] for place in places]
    opinions = [opinion for opinion, _ in entries.distinct(written, [None] * len(written))]
    return UploadedFilm(
        number=number,
        title=entry.title or str(entry),
        year=entry.year,
        rows=[place + 1 for place in places],
        status="doubtful" if doubt else entries.status(entry, film.row if film else None),
        film=card(film) if film else None,
        doubt=doubt.reason if doubt else None,
        candidates=[card(other) for other in candidates if other and (film is None or other.row != film.row)],
        corrected=number in upload.choices,
        state=FilmState.of(opinions),
    )


def review(library: Library, upload: Upload) -> Review:
    films = sorted(uploaded_films(library, upload), key=lambda film: STATUSES.index(film["status"]))
    counts = Counter(film["status"] for film in films)
    return Review(
        id=upload.id,
        filename=upload.filename,
        service=upload.service,
        rows=len(upload.entries),
        counts={status: counts[status] for status in STATUSES},
        films=films,
        notes=upload.notes,
    )


@router.post("/match", response_model=schemas.Matched, openapi_extra=OPENAPI)
def match(library: CurrentLibrary, file: ReceivedFile) -> Json:
    """Which film each row of a history or list is taken to be. The body is the file itself."""
    return Json(matched(library.question().matches(file.history)))


@router.post("/uploads", response_model=Review, openapi_extra=OPENAPI)
def upload(library: CurrentLibrary, file: ReceivedFile) -> Json:
    """Read an export, and hold it to be checked and saved. The body is the file itself."""
    history = file.history
    held = Uploads(library.profiles).hold(file.filename, history.service, history.entries, history.notes)
    return Json(review(library, held))


@router.get("/uploads/{id}", response_model=Review)
def uploaded(library: CurrentLibrary, id: str) -> Json:
    """An upload's films, with the corrections so far."""
    return Json(review(library, Uploads(library.profiles).get(id)))


@router.delete("/uploads/{id}", response_model=schemas.Changed)
def discard(library: CurrentLibrary, id: str) -> Json:
    """Forget an upload. What was saved from it stays."""
    Uploads(library.profiles).discard(id)
    return Json({"changed": 1})


@router.put("/uploads/{id}/films/{number}", response_model=UploadedFilm)
def correct(library: CurrentLibrary, id: str, number: int, choice: Correction) -> Json:
    """Say which film this one is, or with null that it is none of the library's."""
    film = None if choice.film is None else film_of(library, str(choice.film))
    held = Uploads(library.profiles).choose(id, number, film)
    return Json(uploaded_films(library, held)[number - 1])


@router.delete("/uploads/{id}/films/{number}", response_model=UploadedFilm)
def uncorrect(library: CurrentLibrary, id: str, number: int) -> Json:
    """Go back to the film that it was first taken for."""
    held = Uploads(library.profiles).unchoose(id, number)
    return Json(uploaded_films(library, held)[number - 1])


@router.post("/profiles/{name}/imports", response_model=ImportRecord)
def save(library: CurrentLibrary, name: str, upload: Annotated[str, Body(embed=True)], create: Create = True) -> Json:
    """Save an upload into a profile, with its corrections, and say what that changed."""
    return Json(described(Uploads(library.profiles).save(upload, name, create)))


@router.post("/profiles/{name}/import", response_model=Imported, openapi_extra=OPENAPI)
def import_file(library: CurrentLibrary, name: str, file: ReceivedFile, create: Create = True) -> Json:
    """Add an export to a profile in one step. The body is the file itself. Rows with no match are kept too."""
    matches = library.question().matches(file.history)
    record = library.profiles.import_entries(name, matches.entries, file.filename, create=create)
    return Json(matched(matches) | {"changed": record.changed, "saved": described(record)})


@router.get("/profiles/{name}/imports", response_model=ImportRecords)
def imports(library: CurrentLibrary, name: str) -> Json:
    """The imports that can be undone, oldest first."""
    return Json({"imports": [described(record) for record in library.profiles.imports(name)]})


@router.delete("/profiles/{name}/imports/{id}", response_model=schemas.Changed)
def undo_import(library: CurrentLibrary, name: str, id: str) -> Json:
    """Take back an import. Other imports, and what the person did in Matinee, stay."""
    return Json({"changed": library.profiles.undo_import(name, id).changed})
