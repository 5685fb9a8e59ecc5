"""Whose live changes a build takes on. Ids mean nothing across services: person 1 of one is a stranger to another."""

import math
from collections.abc import Callable
from contextlib import suppress
from functools import cache

import numpy as np

from matinee.data import finder
from matinee.data.dataset import Dataset
from matinee.data.entries import Entry
from matinee.data.ratings import Taste
from matinee.store.changes import Changes
from matinee.store.database import Database
from matinee.store.folder import DamagedError, Folder, Manifest, dataset_of

PEOPLE = 100  # compared, of those whose ids are in both
FILMS = 2000  # likewise, the best-known
Moved = Callable[[int], int | None]  # from a film's old row to its new one


def choose(target: Folder | None, dataset: Dataset, new: Manifest) -> str | None:
    """The lineage for a library of this dataset, or None for that of the library that it replaces."""
    if not target or not target.exists():
        return None
    try:
        old = target.manifest()
        if old.lineage == new.lineage:  # a copy of this very library
            return None
        kept = target.earlier()
        if any(manifest.lineage == new.lineage for _, manifest in kept):  # going back
            return new.lineage
        if (_same_files(old, new) and not has_changes(old)) or continues(target, dataset, new):
            return None
    except DamagedError:  # building it again is the cure, and must not cost it its changes
        return None
    for folder, manifest in kept:
        with suppress(DamagedError):
            if has_changes(manifest) and continues(folder, dataset, new):
                return manifest.lineage
    return new.lineage


def has_changes(manifest: Manifest) -> bool:
    return Changes(Database(), manifest.lineage).exist()


def _same_files(old: Manifest, new: Manifest) -> bool:
    return old.origin == new.origin and "data frame" not in new.sources


def continues(folder: Folder, dataset: Dataset, new: Manifest) -> bool:
    """Whether the dataset is a later state of what the folder's library was built from."""
    manifest, arrays = folder.load()
    old = dataset_of(arrays)
    moved = _moved(old, dataset)
    known = range(min(FILMS, len(old.films)))
    people = sorted(set(old.ratings.people) & set(dataset.ratings.people))[:PEOPLE]
    if not people:
        return any(moved(row) is not None for row in known)
    # Sources may hold only the latest events, and so none of the old ones. Then the films' ids must mean what they did.
    ids = {row: dataset.films.texts["id"].find(old.films[row].text("id")) for row in known}
    agree = [moved(row) == place for row, place in ids.items() if place is not None]
    same_ids = 2 * sum(agree) >= len(agree)
    if same_ids and _same_files(manifest, new):
        return True
    overlap = _overlap(_tastes(old, people), _tastes(dataset, people), moved)
    return same_ids if overlap is None else overlap >= 0.5


def _moved(old: Dataset, new: Dataset) -> Moved:
    """Films are recognised as a profile's are. One without a title has only its id."""
    films = finder.Finder(new.films, finder.fit(new.films))

    @cache
    def moved(row: int) -> int | None:
        entry = Entry.of(old.films[row])
        place = films.by_id(entry.id)
        return place if place is not None and new.films[place].title == entry.id else films.match([entry])[0]

    return moved


def _tastes(dataset: Dataset, people: list[str]) -> list[Taste]:
    rows = {name: row for row, name in enumerate(dataset.ratings.people)}
    return [dataset.ratings[rows[name]] for name in people]


def _overlap(old: list[Taste], new: list[Taste], moved: Moved) -> float | None:
    """How far two tellings of these people's past agree, from 0 to 1. None if the new one is all of later times."""
    times = np.concatenate([taste.times for taste in old])
    past = np.median(times) if times.any() else math.inf  # the later half may be live ratings, which sources lack
    shared = size = 0
    for before, now in zip(old, new, strict=True):
        retold = set(now.films[now.times <= past].tolist())
        shared += len(retold.intersection(map(moved, before.films.tolist())))
        size += min(len(retold), len(before))
    return shared / size if size else None
