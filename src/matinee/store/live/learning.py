"""What a build takes from the live changes."""

from collections.abc import Collection, Sequence
from dataclasses import replace

import numpy as np

from matinee.data import names
from matinee.data.arrays import Array, Arrays, Texts, add_prefix, to_json
from matinee.data.dataset import Dataset
from matinee.data.errors import MatineeError
from matinee.data.splice import with_films
from matinee.store.changes import Changes, FilmChange, Rated, digest
from matinee.store.database import Database
from matinee.store.folder import Folder
from matinee.store.formats import is_data
from matinee.store.live import reviews
from matinee.store.live.catalogue import DROPPED, Overlay, dropped_of, films_of
from matinee.store.live.people import everyone


def learn(dataset: Dataset, store: Changes | None, earlier: Arrays | None = None) -> tuple[Dataset, Arrays]:
    """The dataset as changed, and what the library must remember of that. Learning twice is as learning once.

    `earlier` are the arrays of the library that the dataset was taken from, if it is not fresh from its sources.
    """
    has_changes = store is not None and store.exist()
    erased = store.erased() if store and has_changes else set()
    dataset, remembered = _without_reviews(dataset, erased, earlier)
    if not store or not has_changes:
        return dataset, remembered
    changes = store.films()
    ratings = store.ratings()
    films = dataset.films
    overlay = Overlay(names.Names(films, names.fit(films)), changes, dropped_of(earlier or {}))
    edits = overlay.edits()
    if edits:
        films = with_films(films, films_of(edits.values()), np.array(list(edits)))
    if len(overlay.withdrawn) == len(films):
        raise MatineeError("Every film of these sources has been withdrawn. Add --fresh to start without the changes.")
    dataset = replace(dataset, films=films, ratings=everyone(dataset.ratings, ratings, erased, overlay))
    dataset = _without_films(dataset, overlay.withdrawn)
    gone = {None, *overlay.withdrawn.tolist()}
    dropped = Texts.of(change.key for change in changes if change.withdrawn and overlay.rows[change.key] in gone)
    report = dataset.report + _report(overlay, changes, ratings, len(edits), len(erased))
    return replace(dataset, report=report), {**remembered, **add_prefix(DROPPED, dropped.arrays())}


def purge(folder: Folder) -> None:
    """Take erased people's ratings and reviews out of a library that is kept, and so will never be built again."""
    manifest, arrays = folder.load()
    erased = Changes(Database(), manifest.lineage).erased()
    if not erased:
        return
    dataset = Dataset.load(arrays)
    staying = [row for row, name in enumerate(dataset.ratings.people) if digest(name) not in erased]
    films, writers = reviews.erased_from_library(dataset, arrays, erased)
    if films is not dataset.films:  # their words are in the indexes too, which its next use derives again
        arrays = {name: array for name, array in arrays.items() if is_data(name)}
    elif len(staying) == len(dataset.ratings):
        return
    ratings = dataset.ratings.take(np.array(staying, int))
    purged = {**add_prefix("films", films.arrays()), **add_prefix("ratings", ratings.arrays()), **writers}
    folder.save(manifest, {**arrays, **purged})


def _without_reviews(dataset: Dataset, erased: Collection[str], earlier: Arrays | None) -> tuple[Dataset, Arrays]:
    if earlier is not None:
        films, writers = reviews.erased_from_library(dataset, earlier, erased)
        return replace(dataset, films=films), writers
    dataset = reviews.erased_from_sources(dataset, erased)
    return dataset, {reviews.WRITERS: to_json(reviews.writers_of(dataset))} if "reviews" in dataset.films else {}


def _without_films(dataset: Dataset, rows: Array) -> Dataset:
    if not len(rows):
        return dataset
    stays = ~np.isin(np.arange(len(dataset.films)), rows)
    places = np.where(stays, stays.cumsum(dtype=np.int32) - 1, -1)
    return replace(
        dataset,
        films=dataset.films.take(np.flatnonzero(stays)),
        ratings=dataset.ratings.where(stays[dataset.ratings.films]).renumbered(places),
        reviews=dataset.reviews.renumbered(places),
    )


def _report(
    overlay: Overlay, changes: Sequence[FilmChange], ratings: Sequence[Rated], edited: int, erased: int
) -> list[str]:
    report = [
        f"Live changes: ratings {len(ratings):,}, new or changed films {edited:,}, "
        f"withdrawn films {len(overlay.withdrawn):,}, erased people {erased:,}."
    ]
    if overlay.corrected:
        report.append(
            f"{len(overlay.corrected):,} of their films, such as {overlay.names.films[min(overlay.corrected)]}, "
            "have another title or year in these sources, and were known by their ids."
        )
    about = [rating.film for rating in ratings] + [change.key for change in changes if not change.withdrawn]
    unplaced = sum(overlay.row(film) is None for film in about)
    if unplaced:
        report.append(f"{unplaced:,} of them are about films that these sources lack. They stay stored, but unused.")
    return report
