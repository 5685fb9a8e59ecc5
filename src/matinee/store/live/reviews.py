"""Taking an erased person's words out of the films' extracts of reviews."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import replace

import numpy as np

from matinee.data.arrays import Arrays, from_json, to_json
from matinee.data.dataset import Dataset, Reviews
from matinee.data.films import Films
from matinee.store.changes import digest

WRITERS = "reviewers"  # a library's record of who may be quoted in each film's extract: digests, by film id
Writers = dict[str, list[str]]


def writers_of(dataset: Dataset) -> Writers:
    writers = defaultdict(set)
    for row, person in zip(dataset.reviews.films.tolist(), dataset.reviews.people, strict=True):
        if person:
            writers[dataset.films[row].text("id")].add(digest(person))
    return {film: sorted(people) for film, people in writers.items()}


def erased_from_sources(dataset: Dataset, erased: Collection[str]) -> Dataset:
    """Without those people's reviews, and with the extracts made again from the rest."""
    reviews = dataset.reviews
    is_erased = np.array([digest(person) in erased for person in reviews.people], bool)
    if not is_erased.any():
        return dataset
    from matinee.sources.catalogues.reviews import descriptions

    keep = np.flatnonzero(~is_erased)
    people = [reviews.people[at] for at in keep]
    texts = [reviews.texts[at] for at in keep]
    rest = Reviews(reviews.films[keep], people, texts, reviews.stars[keep])
    extracts = descriptions(rest)
    quoting = {row: extracts.get(row, "") for row in reviews.films[is_erased].tolist()}
    return replace(dataset, films=dataset.films.having("reviews", quoting), reviews=rest)


def erased_from_library(dataset: Dataset, arrays: Arrays, erased: Collection[str]) -> tuple[Films, Arrays]:
    """A library's films and its record of writers. It has no whole reviews, so an extract that may quote one goes."""
    if "reviews" not in dataset.films:
        return dataset.films, {}
    if WRITERS not in arrays:  # format 1 kept no record, but a signed review is always among its writer's ratings
        people = [row for row, name in enumerate(dataset.ratings.people) if digest(name) in erased]
        rows = dataset.ratings.take(np.array(people, int)).films.tolist()
        return dataset.films.having("reviews", dict.fromkeys(rows, "")), {}
    writers: Writers = from_json(arrays[WRITERS])
    quoting = {film for film, people in writers.items() if any(person in erased for person in people)}
    rows = [row for row, film in enumerate(dataset.films.text("id")) if film in quoting]
    rest = {film: people for film, people in writers.items() if film not in quoting}
    return dataset.films.having("reviews", dict.fromkeys(rows, "")), {WRITERS: to_json(rest)}
