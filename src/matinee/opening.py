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
from matinee.data.home import Place, home
from matinee.data.typed import typed
from matinee.library import Library
from matinee.store.folder import FORMAT, DamagedError, Folder, Manifest, dataset_of

if TYPE_CHECKING:
    from matinee.store.changes import Changes

STARTER = "starter"
STARTER_EDITION = 2  # raise it when the starter's data or the fitting changes, so that it is fitted again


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


def _starter() -> Library:
    fitted = Folder(home() / f"starter-{FORMAT}-{STARTER_EDITION}")
    with suppress(MatineeError, OSError):
        return Library.load(fitted)
    starter = build(STARTER, rounds=3)  # fewer than a build takes, since someone is waiting for their first answer
    with suppress(MatineeError, OSError):  # with nowhere to write, it answers from memory
        fitted.save(replace(starter.manifest, lineage=STARTER), starter.arrays)  # every edition has its live changes
        return Library.load(fitted)
    return starter


@typed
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
    from matinee.store.live.lineage import choose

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
        lineage = choose(target, dataset_of(arrays), manifest)
    else:
        if engine == "spark" or master or any(map(spark.is_frame, sources)):
            dataset, arrays, lineage = _fit_on_spark(sources, columns, target, master, encoders)
        else:
            dataset, arrays, lineage = _fit(sources, columns, target, encoders)
        size = len(dataset.films) + int(arrays["popularity.watched"].sum())
        manifest, report = replace(building.manifest(dataset, sources), size=size), dataset.report
    if not target:
        return Library(manifest, arrays, report=report)
    return install(target, manifest, arrays, report, lineage, keep_other=library is None)


def install(
    target: Folder, manifest: Manifest, arrays: Arrays, report: list[str], lineage: str | None, keep_other: bool
) -> Library:
    """The library that is replaced is kept if it leaves live changes behind or, with `keep_other`, is another."""
    from matinee.store.live.learning import purge
    from matinee.store.live.lineage import has_changes

    def worth_keeping(old: Manifest) -> bool:
        if lineage and lineage != old.lineage and has_changes(old):
            report.append("The library that was here is of other people or films, so its live changes stay with it.")
            return True
        return keep_other and (old.origin != manifest.origin or old.size > 2 * manifest.size)

    if kept := target.save(manifest, arrays, lineage, worth_keeping):
        report.append(f'The library that was here is kept. To go back to it: matinee build "{kept}"')
    for earlier, _ in target.earlier():
        try:
            purge(earlier)
        except MatineeError as error:  # the new library is in place, whatever becomes of a kept one
            report.append(f"{earlier.path} may still hold erased people. {error}")
    return Library(*target.load(), target, report)


def _fit(
    sources: Sequence[Any], columns: Mapping[str, str] | None, target: Folder | None, encoders: Mapping[str, Any]
) -> tuple[Dataset, Arrays, str | None]:
    from matinee import building
    from matinee.store.live.learning import learn
    from matinee.store.live.lineage import choose

    dataset = carried_over(building.read(sources, columns), target)
    lineage = choose(target, dataset, building.manifest(dataset, sources))
    dataset, learnt = learn(dataset, _changes(target, lineage))
    dataset = building.by_fame(dataset)
    return dataset, {**building.fit(dataset, **encoders), **learnt}, lineage


def _fit_on_spark(
    sources: Sequence[Any],
    columns: Mapping[str, str] | None,
    target: Folder | None,
    master: str | None,
    encoders: Mapping[str, Any],
) -> tuple[Dataset, Arrays, str | None]:
    from matinee import building, spark
    from matinee.store.live.learning import learn
    from matinee.store.live.lineage import choose

    with spark.session(master, sources) as session:
        from matinee.spark import counting, people, reading

        read, blocks = reading.read(session, sources, columns)
        if encoders.get("sentiment") and any(read.reviews.people):
            raise MatineeError("Spark cannot turn people's reviews into ratings. Leave out --sentiment, or Spark.")
        dataset, lineage = carried_over(read, target), None
        if target and target.exists():
            sample = replace(dataset, ratings=blocks.first().people)
            lineage = choose(target, sample, building.manifest(dataset, sources))
        changes = _changes(target, lineage)
        dataset, learnt = learn(dataset, changes)
        blocks = people.renumbered(blocks, read.films, dataset.films)
        if learnt and changes:
            blocks = people.changed(blocks, changes, people.overlay_of(dataset.films, changes, learnt))
        with counting.Census(blocks, dataset.films) as census:
            dataset = building.by_fame(dataset, census.watched)
            crowd = census.crowd(dataset.films)
            dataset = replace(dataset, ratings=people.in_order(crowd.sample), report=dataset.report + census.report)
            arrays = {**building.fit(dataset, crowd=crowd, **encoders), **learnt}
    if crowd.others:
        arrays |= spark.record(sources, columns)
    return dataset, arrays, lineage


def carried_over(dataset: Dataset, target: Folder | None) -> Dataset:
    """For a build into a library that was enriched: with TMDB's saved replies. Nothing is asked."""
    from matinee.sources.services.tmdb_gaps import SOURCE, enriched

    replaced = _replaced(target)
    return enriched(dataset) if replaced and SOURCE in replaced.sources else dataset


def _changes(target: Folder | None, lineage: str | None) -> "Changes | None":
    from matinee.store.changes import Changes
    from matinee.store.database import Database

    replaced = _replaced(target)
    return Changes(Database(), lineage or replaced.lineage) if replaced else None


def _replaced(target: Folder | None) -> Manifest | None:
    with suppress(DamagedError):
        if target and target.exists():
            return target.manifest()
    return None
