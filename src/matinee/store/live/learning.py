"""What a build takes from the live changes."""

from dataclasses import replace

import numpy as np

from matinee.data import names
from matinee.data.arrays import Arrays, Texts, add_prefix
from matinee.data.dataset import Dataset, Reviews
from matinee.data.errors import MatineeError
from matinee.data.splice import with_films
from matinee.store.changes import Changes, digest
from matinee.store.database import Database
from matinee.store.folder import Folder, dataset_of
from matinee.store.live.catalogue import Overlay, films_of
from matinee.store.live.people import everyone


def learn(dataset: Dataset, store: Changes | None) -> tuple[Dataset, Arrays]:
    """The dataset as changed, and what the library must remember of that."""
    if not store or not store.exist():
        return dataset, {}
    changes, told, erased = store.films(), store.ratings(), store.erased()
    films = dataset.films
    overlay = Overlay(names.Names(films, names.fit(films)), changes)
    if edits := overlay.edits():
        films = with_films(films, films_of(edits.values()), np.array(list(edits)))
    ratings = everyone(dataset.ratings, told, erased, overlay)
    if len(overlay.withdrawn) == len(films):
        raise MatineeError("Every film of these sources has been withdrawn. Build into a new folder to start anew.")
    reviews = _without(dataset.reviews, erased)
    if len(overlay.withdrawn):
        stays = ~np.isin(np.arange(len(films)), overlay.withdrawn)
        places = np.where(stays, stays.cumsum(dtype=np.int32) - 1, -1)
        films, ratings = films.take(np.flatnonzero(stays)), ratings.where(stays[ratings.films])
        ratings, reviews = ratings.renumbered(places), reviews.renumbered(places)
    report = [
        f"Live changes: ratings {len(told):,}, new or changed films {len(edits):,}, "
        f"withdrawn films {len(overlay.withdrawn):,}, erased people {len(erased):,}."
    ]
    lost = {name for name, row in overlay.rows.items() if row is None}
    if unplaced := sum(rating.film in lost for rating in told) + sum(change.key in lost for change in changes):
        report.append(f"{unplaced:,} of them are about films that these sources lack. They stay stored, but unused.")
    withdrawn = set(overlay.withdrawn.tolist())
    dropped = Texts.of(change.key for change in changes if overlay.rows[change.key] in withdrawn)
    dataset = replace(dataset, films=films, ratings=ratings, reviews=reviews, report=dataset.report + report)
    return dataset, add_prefix("dropped", dropped.arrays())


def purge(folder: Folder) -> None:
    """Take erased people's ratings out of a library that is kept, and so will never be built again."""
    manifest, arrays = folder.load()
    if erased := Changes(Database(), manifest.lineage).erased():
        people = dataset_of(arrays).ratings
        stay = [row for row, name in enumerate(people.people) if digest(name) not in erased]
        if len(stay) < len(people):
            folder.save(manifest, {**arrays, **add_prefix("ratings", people.take(np.array(stay, int)).arrays())})


def _without(reviews: Reviews, erased: set[str]) -> Reviews:
    keep = [at for at, person in enumerate(reviews.people) if digest(person) not in erased]
    people, texts = ([column[at] for at in keep] for column in (reviews.people, reviews.texts))
    return Reviews(reviews.films[keep], people, texts, reviews.stars[keep])
