"""Where libraries are, and how to get one: by opening it or by building it."""

import os
from collections.abc import Mapping, Sequence
from contextlib import ExitStack, suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from matinee.data.errors import MatineeError
from matinee.data.home import Place, home
from matinee.data.reading import ReadOptions
from matinee.data.typed import require, typed
from matinee.library import Library
from matinee.store import arrays
from matinee.store.folder import DamagedError, Folder
from matinee.store.formats import FORMAT

STARTER = "starter"
STARTER_EDITION = 2  # raise it when the starter's data or the guide changes, so that it is built again
STARTER_RANKERS = Path(__file__).parent / "starter" / "rankers.arrays"  # training them is most of a first answer's time


def named(library: Place | None) -> Place | None:
    return library or os.environ.get("MATINEE_LIBRARY") or None


def folder(library: Place | None = None) -> Folder:
    """Where a build goes."""
    if (place := named(library)) == STARTER:
        raise MatineeError("The starter cannot be replaced. Name a folder for the new library, such as ./starter.")
    return Folder(Path(place).expanduser() if place else home() / "library")


def means_starter(library: Place | None) -> bool:
    place = named(library)
    return place == STARTER or (place is None and not folder().exists())


@typed
def open(library: Place | None = None) -> Library:
    """The library in this folder; else MATINEE_LIBRARY's; else the user's own; else the starter."""
    return _starter() if means_starter(library) else Library.load(folder(library))


def starter_folder() -> Folder:
    return Folder(home() / f"starter-{FORMAT}-{STARTER_EDITION}")


def _starter() -> Library:
    fitted = starter_folder()
    with suppress(DamagedError, OSError):
        if fitted.exists():
            return Library.load(fitted)
    starter = build(STARTER)
    with suppress(MatineeError, OSError):  # with nowhere to write, it answers from memory
        fitted.save(replace(starter.manifest, lineage=STARTER), starter.arrays)  # every edition has its live changes
        return Library.load(fitted)
    return starter


@typed
def build(
    *sources: Any,
    library: Place | None = None,
    columns: Mapping[str, str] | None = None,
    reading: ReadOptions | None = None,
    save: bool = False,
    refit: bool = False,
    keep_changes: bool = False,
    fresh: bool = False,
    engine: str = "local",
    master: str | None = None,
    **encoders: Any,
) -> Library:
    """Read and fit the sources: paths, names of downloads, data frames, or one library to copy.

    The result stays in memory unless `library` names a folder for it, or `save` makes it the user's own.
    `reading` settles what the files leave open, and `columns` is short for its option of that name.
    With `refit`, a library is built again in its own folder, from its own data and its live changes.
    Where a folder has live changes and the sources are others, `keep_changes` takes them on and `fresh` does not.
    With `engine="spark"`, a `master` or a Spark data frame, Spark reads and counts the ratings.
    """
    from matinee import building, spark

    if engine not in ("local", "spark"):
        raise MatineeError(f"There is no engine {engine!r}. Choose from local, spark.")
    sources = tuple(each for source in sources for each in (source if isinstance(source, list | tuple) else [source]))
    options = building.BuildOptions(**encoders)
    reading = reading or ReadOptions()
    reading = replace(reading, columns={**(columns or {}), **reading.columns})
    has_options = reading != ReadOptions() or any(encoders.values())
    if keep_changes and fresh:
        raise MatineeError("--keep-changes and --fresh are opposites. Give one of them.")
    keeping = bool(keep_changes) if keep_changes or fresh else None
    if refit:
        if len(sources) + bool(library) > 1 or has_options or fresh or engine == "spark" or master:
            raise MatineeError("A refit takes one library and no other options, as in: matinee build LIBRARY --refit")
        return _refit(*sources or [library])
    target = folder(library) if save or library else None
    if target:
        target.check_writable()
    keep_other = library is None
    if copied := _library_among(sources):
        if len(sources) > 1 or has_options:
            raise MatineeError(
                f"{copied.path} is a library, which can only be copied as it is. Name its sources instead."
            )
        original = Library.load(copied)
        built = building.copy(original.manifest, original.live.built.fitted.arrays, target, keep_other, keeping)
        built.report.insert(0, f"Copied the library at {copied.path}.")
    else:
        plan = building.planned(sources, target, keeping)
        with ExitStack() as stack:
            counter = building.LOCAL
            if engine == "spark" or master or any(map(spark.is_frame, sources)):
                session = stack.enter_context(spark.session(master, sources))
                from matinee.spark.engine import SparkEngine

                counter = SparkEngine(session, options)
            job = building.from_sources(sources, reading, options, counter, target, plan)
            has_starter = any(isinstance(source, str) and source == STARTER for source in sources)
            has_its_ratings_alone = has_starter and len(job.dataset.populations) == 1
            if has_its_ratings_alone and counter is building.LOCAL and options == building.BuildOptions():
                job = replace(job, more={**job.more, **arrays.read(STARTER_RANKERS)})
            built = building.build(job, target, keep_other)
    return Library(built.manifest, built.arrays, target, built.report)


def _refit(library: Place | None) -> Library:
    from matinee import building

    require("library", library, Place | None)
    target = _starter().folder if means_starter(library) else folder(library)
    if not target:
        raise MatineeError(f"The starter cannot be saved in {home()}, so it has no live changes to learn.")
    built = building.build(building.from_library(*target.load()), target)
    return Library(built.manifest, built.arrays, target, built.report)


def _library_among(sources: Sequence[Any]) -> Folder | None:
    folders = (Folder(Path(source).expanduser()) for source in sources if isinstance(source, str | os.PathLike))
    return next((each for each in folders if each.holds_library()), None)
