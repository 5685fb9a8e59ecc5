"""Filling a library's gaps from TMDB."""

from dataclasses import replace

from matinee import building, opening
from matinee.data.errors import MatineeError
from matinee.data.home import Place, home
from matinee.data.typed import typed
from matinee.library import Library
from matinee.sources.services.tmdb_gaps import ask, enriched


@typed
def enrich(key: str | None, library: Place | None = None, limit: int | None = None) -> Library:
    """Ask TMDB about at most `limit` more films, best-known first, and fit the library again with all it has said.

    The starter stays as it is: enriched, it becomes the user's own library.
    """
    if limit is not None and limit < 0:
        raise MatineeError(f"The limit must be 0 or more, not {limit}.")
    is_starter = opening.means_starter(library)
    target = opening.folder(home() / "library" if is_starter else library)
    source = opening.STARTER if is_starter else target.path
    old = opening.open(source)
    if old.sampled:
        raise MatineeError(f"{old.sampled} Enriching would fit it again on those alone.")
    report = ask(old.live.built.fitted.films, key, limit)
    old = opening.open(source)  # asking takes long, and a build may have come between
    built = old.live.built.fitted
    job = building.from_library(old.manifest, built.arrays)
    dataset = enriched(replace(job.dataset, report=report))
    if dataset.films is job.dataset.films:
        return Library(old.manifest, built.arrays, None if is_starter else target, report)
    manifest, arrays, report = building.build(replace(job, dataset=dataset), target, keep_other=is_starter)
    return Library(manifest, arrays, target, report)
