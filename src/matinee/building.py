"""From sources to a library's arrays."""

import hashlib
import os
from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import UTC, datetime
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from matinee.data import finder
from matinee.data.arrays import Array, Arrays, add_prefix, strip_prefix
from matinee.data.dataset import Dataset
from matinee.data.errors import MatineeError
from matinee.data.films import Films
from matinee.data.progress import report
from matinee.models import content, encoders, words
from matinee.models.encoders import Choice
from matinee.models.encoders.sentiment import judged
from matinee.models.fitted import Fitted
from matinee.models.partitions import PartitionedRatings
from matinee.pipeline import similar
from matinee.store.folder import Manifest
from matinee.training import rankers


def read(sources: Sequence[Any], columns: Mapping[str, str] | None = None) -> Dataset:
    from matinee.sources import catalogue

    return catalogue.read(sources, columns)


def by_fame(dataset: Dataset, watched: Array | None = None) -> Dataset:
    """With the best-known film first, a tie goes to the lower row and the popular head is a slice."""
    films, ratings = dataset.films, dataset.ratings
    watched = np.bincount(ratings.films, minlength=len(films)) if watched is None else watched
    order = np.lexsort((-np.nan_to_num(films.number("votes")), -watched))
    places = order.argsort().astype(np.int32)
    return replace(
        dataset,
        films=films.take(order),
        ratings=ratings.renumbered(places),
        reviews=dataset.reviews.renumbered(places),
    )


def describe(films: Films, notes: list[str], meaning: Choice, looks: Choice) -> Arrays:
    """What needs no ratings."""
    report("Reading what films are about")
    arrays = (
        add_prefix("finder", finder.fit(films))
        | add_prefix("words", words.fit(films))
        | add_prefix("content", content.fit(films))
    )
    return {**arrays, **encoders.fit(films, strip_prefix("words", arrays), notes, meaning, looks)}


def fit(
    dataset: Dataset,
    meaning: Choice = None,
    looks: Choice = None,
    sentiment: Choice = None,
    vectors: Arrays | None = None,
    crowd: PartitionedRatings | None = None,
    rounds: int = rankers.ROUNDS,
) -> Arrays:
    """For a dataset in order of fame.

    Each pretrained model is off, True for the default, or a name or folder. `vectors` were encoded before.
    A `crowd` stands in for the dataset's ratings, which are then only its sample. `rounds` caps the practice.
    """
    if len(dataset.reviews):
        dataset = judged(dataset, sentiment)
        dataset = dataset if crowd else by_fame(dataset)  # a crowd's films keep their rows
    elif sentiment:
        raise MatineeError("Sentiment needs a table of reviews among the sources, and there is none.")
    films, ratings = dataset.films, dataset.ratings
    arrays = {**add_prefix("films", films.arrays()), **add_prefix("ratings", ratings.arrays()), **(vectors or {})}
    crowd = crowd or PartitionedRatings.of(ratings)
    arrays["popularity.watched"] = crowd.watched(len(films))
    content = partial(describe, films, dataset.report, meaning, looks)
    fitted = rankers.fit(Fitted(films, ratings, arrays), crowd, content, rounds)
    ranks = np.argsort(-fitted.arrays["standing.audience"], kind="stable").argsort().astype(np.int32)
    return {**fitted.arrays, **add_prefix("ready", similar.fit(fitted)), "finder.ranks": ranks}


def manifest(dataset: Dataset, sources: Sequence[Any]) -> Manifest:
    places = [Path(s).resolve() if Path(s).exists() else s for s in sources if isinstance(s, str | os.PathLike)]
    origin = hashlib.sha256(repr(sorted(map(str, places))).encode()).hexdigest()[:16]
    built = datetime.now(UTC).isoformat(timespec="seconds")
    return Manifest(dataset.sources, origin, built, len(dataset.films) + len(dataset.ratings.films))
