"""Where libraries are, and how to get one: by opening it or by building it."""

import os
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from matinee.data.errors import MatineeError
from matinee.data.home import home
from matinee.library import Library
from matinee.store.folder import FORMAT, Folder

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
        fitted.save(starter.manifest, starter.arrays)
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
    from matinee import building

    sources = tuple(each for source in sources for each in (source if isinstance(source, list | tuple) else [source]))
    target = folder(library) if save or library else None
    if target:
        target.check_writable()
    if len(sources) == 1 and isinstance(sources[0], str | os.PathLike) and Folder(Path(sources[0])).exists():
        (manifest, arrays), report = Folder(Path(sources[0])).load(), [f"Copied the library at {sources[0]}."]
    else:
        dataset = building.by_fame(building.read(sources, columns))
        manifest, arrays, report = (
            building.manifest(dataset, sources),
            building.fit(dataset, **encoders),
            dataset.report,
        )
    if not target:
        return Library(manifest, arrays, report=report)
    if kept := target.save(manifest, arrays, keep_other=library is None):
        report.append(f'The library that was here is kept. To go back to it: matinee build "{kept}"')
    return Library(*target.load(), target, report)
