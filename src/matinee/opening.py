"""Where libraries are, and how to get one: by opening it or by building it."""

import os
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from matinee.data.arrays import Arrays
from matinee.data.dataset import Dataset
from matinee.data.errors import MatineeError
from matinee.data.home import home
from matinee.library import Library, Place
from matinee.store.folder import FORMAT, DamagedError, Folder

if TYPE_CHECKING:
    from matinee.store.changes import Changes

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
    starter = build(STARTER, rounds=3)  # fewer than a build takes, since someone is waiting for their first answer
    with suppress(MatineeError, OSError):  # with nowhere to write, it answers from memory
        fitted.save(replace(starter.manifest, lineage=STARTER), starter.arrays)  # every edition has its live changes
        return Library.load(fitted)
    return starter


def build(
    *sources: Any,
    library: Place | None = None,
    columns: Mapping[str, str] | None = None,
    save: bool = False,
    engine: str = "local",
    master: str | None = None,
    **encoders: Any,
) -> Library:
    """Read and fit the sources: paths, names of downloads, data frames, or one library to copy.

    The result stays in memory unless `library` names a folder for it, or `save` makes it the user's own.
    With `engine="spark"`, a `master` or a Spark data frame, Spark reads and counts the ratings.
    """
    from matinee import building, spark

    if engine not in ("local", "spark"):
        raise MatineeError(f"There is no engine {engine!r}. Choose from local, spark.")
    sources = tuple(each for source in sources for each in (source if isinstance(source, list | tuple) else [source]))
    target = folder(library) if save or library else None
    if target:
        target.check_writable()
    folders = (Folder(Path(source).expanduser()) for source in sources if isinstance(source, str | os.PathLike))
    if copied := next((each for each in folders if each.holds_library()), None):
        if len(sources) > 1 or columns or any(encoders.values()):
            raise MatineeError(
                f"{copied.path} is a library, which can only be copied as it is. Name its sources instead."
            )
        (manifest, arrays), report = copied.load(), [f"Copied the library at {copied.path}."]
    else:
        if engine == "spark" or master or any(map(spark.is_frame, sources)):
            dataset, arrays = _fit_on_spark(sources, columns, target, master, encoders)
        else:
            dataset, learnt = _with_changes(building.read(sources, columns), target)
            dataset = building.by_fame(dataset)
            arrays = {**building.fit(dataset, **encoders), **learnt}
        size = len(dataset.films) + int(arrays["popularity.watched"].sum())
        manifest, report = replace(building.manifest(dataset, sources), size=size), dataset.report
    if not target:
        return Library(manifest, arrays, report=report)
    if kept := target.save(manifest, arrays, keep_other=library is None):
        report.append(f'The library that was here is kept. To go back to it: matinee build "{kept}"')
    return Library(*target.load(), target, report)


def _fit_on_spark(
    sources: Sequence[Any],
    columns: Mapping[str, str] | None,
    target: Folder | None,
    master: str | None,
    encoders: Mapping[str, Any],
) -> tuple[Dataset, Arrays]:
    from matinee import building, spark

    with spark.session(master, sources) as session:
        from matinee.spark import counting, people, reading

        dataset, blocks = reading.read(session, sources, columns)
        if encoders.get("sentiment") and any(dataset.reviews.people):
            raise MatineeError("Spark cannot turn people's reviews into ratings. Leave out --sentiment, or Spark.")
        films, (dataset, learnt) = dataset.films, _with_changes(dataset, target)
        blocks = people.renumbered(blocks, films, dataset.films)
        if learnt and (changes := _changes(target)):
            blocks = people.changed(blocks, changes, people.overlay_of(dataset.films, changes, learnt))
        with counting.Census(blocks, dataset.films) as census:
            dataset = building.by_fame(dataset, census.watched)
            crowd = census.crowd(dataset.films)
            dataset = replace(dataset, ratings=people.in_order(crowd.sample), report=dataset.report + census.report)
            arrays = {**building.fit(dataset, crowd=crowd, **encoders), **learnt}
    return dataset, {**arrays, **spark.record(sources, columns)} if crowd.others else arrays


def _with_changes(dataset: Dataset, target: Folder | None) -> tuple[Dataset, Arrays]:
    """With what the folder's library has been told, by TMDB and by live changes."""
    from matinee.live.learning import learn

    dataset = carried_over(dataset, target)
    return learn(dataset, changes) if (changes := _changes(target)) else (dataset, {})


def carried_over(dataset: Dataset, target: Folder | None) -> Dataset:
    """For a build into a library that was enriched: with TMDB's saved replies. Nothing is asked."""
    from matinee.sources.tmdb_gaps import SOURCE, enriched

    try:
        was_enriched = target and target.exists() and SOURCE in target.manifest().sources
    except DamagedError:
        return dataset
    return enriched(dataset) if was_enriched else dataset


def _changes(target: Folder | None) -> "Changes | None":
    from matinee.store.changes import Changes
    from matinee.store.database import Database

    with suppress(DamagedError):
        if target and target.exists():
            return Changes(Database(), target.manifest().lineage)
    return None
