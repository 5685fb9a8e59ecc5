"""What sources give and models learn from."""

from dataclasses import dataclass, field
from typing import Self

import numpy as np

from matinee.data.arrays import Array, Arrays, strip_prefix
from matinee.data.films import Films
from matinee.data.ratings import Ratings, no_films


@dataclass(frozen=True, eq=False)
class Reviews:
    """Columns of equal length. A review by a named person is among the ratings too, with or without stars."""

    films: Array = field(default_factory=no_films)  # rows of the catalogue
    people: list[str] = field(default_factory=list)  # as in `Ratings.people`; "" for nobody in particular
    texts: list[str] = field(default_factory=list)
    stars: Array = field(default_factory=lambda: np.empty(0, np.float32))  # out of 5; NaN for none

    def __len__(self) -> int:
        return len(self.texts)

    def renumbered(self, places: Array) -> Self:
        """For a catalogue in which the film of row `i` has moved to `places[i]`, or has gone if that is -1."""
        films = places[self.films].astype(np.int32)
        keep = np.flatnonzero(films >= 0)
        people = [self.people[review] for review in keep]
        texts = [self.texts[review] for review in keep]
        return type(self)(films[keep], people, texts, self.stars[keep])


@dataclass(frozen=True)
class Population:
    """The people of one data set. Person 1 of one is not person 1 of another, so those of the second are 2:1 and on."""

    source: str  # the name of the first source that has them
    tables: list[str]  # digests of where its tables lie, those of ratings first


def person_id(population: int, id: str) -> str:
    """Populations are numbered from 1."""
    return id if population == 1 else f"{population}:{id}"


@dataclass(frozen=True, eq=False)
class Dataset:
    films: Films
    ratings: Ratings
    sources: list[str] = field(default_factory=list)  # names of what was read, without folders
    report: list[str] = field(default_factory=list)  # what was read, merged and skipped, a line each
    reviews: Reviews = field(default_factory=Reviews)
    populations: list[Population] = field(default_factory=list)  # in the order of their numbers, as they were read

    @classmethod
    def load(cls, arrays: Arrays) -> Self:
        return cls(Films.load(strip_prefix("films", arrays)), Ratings.load(strip_prefix("ratings", arrays)))
