"""Where libraries are, and how to get one: by opening it or by building it."""

import os
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from matinee.data.arrays import Arrays
from matinee.data.dataset import Dataset
from matinee.data.errors import MatineeError
from matinee.data.home import home
from matinee.library import Library
from matinee.store.folder import FORMAT, DamagedError, Folder

Place = str | os.PathLike[str]
STARTER = "starter"
STARTER_EDITION = 1  # raise it when the starter's data or the fitting changes, so that it is fitted again


def named(library: Place | None) -> Place | None:
    return library or os.environ.get("MATINEE_LIBRARY") or None


def folder(library: Place | None = None) -> Folder:
    """Where a build goes."""
    if (place := named(library)) == STARTER:
        raise MatineeError("The starter cannot be replaced. Name a folder for the new library, such as ./starter.")
    return Folder(Path(place).expanduser() if place else home() / "library")


def open(library: Place | None = None) -> Library:
    """The library in this folder; else MATINEE_LIBRARY's; else the user's own; else the starter."""
    place = named(library)
    if place == STARTER or (place is None and not folder().exists()):
        return _starter()
    return Library.load(folder(place))


def _starter() -> Library:
    fitted = Folder(home() / f"starter-{FORMAT}-{STARTER_EDITION}")
    with suppress(MatineeError, OSError):
        return Library.load(fitted)
    starter = build(STARTER)
    with suppress(MatineeError, OSError):  # with nowhere to write, it answers from memory
        fitted.save(replace(starter.manifest, lineage=STARTER), starter.arrays)  # every edition has its live changes
        return Library.load(fitted)
    return starter


def build(
    *sources: Any,
    library: Place | None = None,
    columns: Mapping[str, str] | None = None,
    save: bool = False,
    **encoders: Any,
) -> Library:
    """Read and fit the sources: paths, names of downloads, data frames, or one library to copy.

    The result stays in memory unless `library` names a folder for it, or `save` makes it the user's own.
    """
    from matinee import building, enriching

    sources = tuple(each for source in sources for each in (source if isinstance(source, list | tuple) else [source]))
    target = folder(library) if save or library else None
    if target:
        target.check_writable()
    if len(sources) == 1 and isinstance(sources[0], str | os.PathLike) and Folder(Path(sources[0])).exists():
        (manifest, arrays), report = Folder(Path(sources[0])).load(), [f"Copied the library at {sources[0]}."]
    else:
        dataset, learnt = _with_changes(enriching.carried_over(building.read(sources, columns), target), target)
        dataset = building.by_fame(dataset)
        manifest, arrays, report = (
            building.manifest(dataset, sources),
            {**building.fit(dataset, **encoders), **learnt},
            dataset.report,
        )
    if not target:
        return Library(manifest, arrays, report=report)
    if kept := target.save(manifest, arrays, keep_other=library is None):
        report.append(f'The library that was here is kept. To go back to it: matinee build "{kept}"')
    return Library(*target.load(), target, report)


def _with_changes(dataset: Dataset, target: Folder | None) -> tuple[Dataset, Arrays]:
    from matinee.live.learning import learn
    from matinee.store.changes import Changes
    from matinee.store.database import Database

    with suppress(DamagedError):
        if target and target.exists():
            return learn(dataset, Changes(Database(), target.manifest().lineage))
    return dataset, {}
