"""A folder of films with `.nfo` files, as a source of a build."""

import os
from dataclasses import replace
from pathlib import Path
from typing import Any

from matinee.data.copies import FOLDER
from matinee.data.dataset import Dataset
from matinee.data.progress import track
from matinee.sources.catalogues import media
from matinee.sources.histories.shelf import Shelved, broken_notes, shelf
from matinee.sources.owned import OwnedFilm
from matinee.sources.owned.joining import joined
from matinee.sources.tables.files import MEDIA, SHEETS, File

# Beside the films, these are read as tables too. A `.txt` or `.json` there is more often some program's note.
TABLES = (".csv", ".tsv", ".parquet", ".jsonl", ".dat", *SHEETS)
ROLE_WORDS = ("poster", "cover", "folder", "default", "movie")  # what a poster is called in its film's own folder


def films_of(source: Any) -> list[Shelved]:
    """Empty unless the source is a folder in which some `.nfo` file describes a film."""
    if not isinstance(source, str | os.PathLike) or source == "starter":
        return []
    folder = Path(source).expanduser()
    if not folder.is_dir() or not any(folder.rglob("*.[nN][fF][oO]")):
        return []
    films = [film for film in shelf(folder.absolute()) if not film.entry.television]
    return films if any(film.nfo for film in films) else []


def has_tables(folder: Any) -> bool:
    return any(path.suffix.lower() in TABLES for path in Path(folder).expanduser().iterdir())


def with_folders(dataset: Dataset, folders: dict[str, list[Shelved]]) -> Dataset:
    """`folders` are the films of each, by its path."""
    if not folders:
        return dataset
    shelved = [film for films in folders.values() for film in films]
    result = joined(dataset.films, [_owned(film) for film in track("Reading .nfo files", shelved)], FOLDER)
    names = [Path(path).absolute().name for path in folders]
    report = [*dataset.report, *broken_notes(shelved), result.summary(", ".join(names))]
    sources = [*dataset.sources, *(name for name in names if name not in dataset.sources)]
    return replace(dataset, films=result.films, report=report, sources=sources)


def _owned(film: Shelved) -> OwnedFilm:
    entry = film.entry
    named = OwnedFilm.of({"title": entry.title, "year": entry.year, "imdb": entry.imdb, "tmdb": entry.tmdb})
    described = film.nfo.film.facts if film.nfo else {}
    return OwnedFilm({**named.facts, **described, **_attached(film)})


def _attached(film: Shelved) -> dict[str, str]:
    """Its poster, subtitles and trailer."""
    files = [File(name, film.folder / name) for name in film.files]
    cells: dict[str, str] = {}
    for file in sorted(files, key=media.rank):
        field = MEDIA.get(file.suffix)
        if field and field not in cells and _serves_as(field, file, film) and (cell := media.cell_of(file)):
            cells[field] = cell
    return cells


def _serves_as(field: str, file: File, film: Shelved) -> bool:
    """Other images are fan art and stills, and the other videos are the film itself."""
    stem = file.path.stem.lower()
    if field == "trailer":
        return stem.endswith("trailer")
    return field != "poster" or stem.endswith(ROLE_WORDS) or stem in (film.stem.lower(), film.folder.name.lower())
