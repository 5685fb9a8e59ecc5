"""Filling a library's gaps from TMDB."""

import json
from dataclasses import replace
from datetime import UTC, datetime

from matinee import building, opening
from matinee.data.arrays import Arrays, under
from matinee.data.dataset import Dataset
from matinee.data.errors import MatineeError
from matinee.data.films import Films
from matinee.data.home import home
from matinee.data.ratings import Ratings
from matinee.library import Library, Place
from matinee.sources.tmdb_gaps import ask, enriched
from matinee.store.folder import Manifest

MEANING = "encoders.meaning.record"
UNCHANGED = ("encoders.looks.", "dropped.")  # films keep their rows and their local pictures


def enrich(key: str | None, library: Place | None = None, limit: int | None = None) -> Library:
    """Ask TMDB about at most `limit` more films, best-known first, and fit the library again with all it has said.

    The starter stays as it is: enriched, it becomes the user's own library.
    """
    if limit is not None and limit < 0:
        raise MatineeError(f"The limit must be 0 or more, not {limit}.")
    place = opening.named(library)
    is_starter = place == opening.STARTER or (place is None and not opening.folder().exists())
    source = opening.STARTER if is_starter else opening.folder(place).path
    target = opening.folder(home() / "library" if is_starter else place)
    if sampled := opening.open(source).sampled:
        raise MatineeError(f"{sampled} Enriching would fit it again on those alone.")
    report = ask(Films.load(under("films", stored(source)[1])), key, limit)
    manifest, old = stored(source)  # asking takes long, and a build may have come between
    films = Films.load(under("films", old))
    dataset = enriched(Dataset(films, Ratings.load(under("ratings", old)), manifest.sources, report))
    if dataset.films is films:
        return Library(manifest, old, None if is_starter else target, report)
    meaning = json.loads(old[MEANING].tobytes())["model"] if MEANING in old else None
    arrays = {name: old[name] for name in old if name.startswith(UNCHANGED)} | dict(building.fit(dataset, meaning))
    manifest = replace(manifest, sources=dataset.sources, built=datetime.now(UTC).isoformat(timespec="seconds"))
    if kept := target.save(manifest, arrays, keep_other=is_starter):
        report.append(f'The library that was here is kept. To go back to it: matinee build "{kept}"')
    return Library(*target.load(), target, report)


def stored(place: Place) -> tuple[Manifest, Arrays]:
    """As built: live changes are kept apart, and apply to the new generation too."""
    library = opening.open(place)
    return library.folder.load() if library.folder else (library.manifest, library.arrays)
