"""A block of people, padded to one length, with the ways of weighing their films."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

import numpy as np

from matinee.data.arrays import Array
from matinee.data.ratings import LIKED, Ratings
from matinee.models.relations import Vectors

# `opinion` is the stars less what anyone would give. The last two halve every 2 and 10 films into the past.
WEIGHINGS = ("watched", "liked", "opinion", "last2", "last10")
HALF_LIVES = np.array([[2], [10]], np.float32)
DISLIKED = 1.5
PAUSE = 0.5  # each doubling of the minutes since a film ages it by this many films
PERSON_DOUBT = 5  # a person's offset is believed as if they had this many more, average, ratings


@dataclass(frozen=True)
class Histories:
    """Arrays of people by films, latest first."""

    films: Array
    real: Array  # false for padding
    times: Array  # 0 where unknown, and for everyone whose films share one date
    weights: Array  # people by WEIGHINGS by films
    disliked: Array
    avoided: Array  # from 0 to 1: how far a film is there only to keep its like away
    offset: Array  # how many more stars than others each person gives
    tastes: Mapping[str, Array]  # the weighted sums of their films, in each space

    @classmethod
    def of(cls, people: Ratings, usual_stars: Array, spaces: Mapping[str, Vectors]) -> Self:
        lengths = people.lengths[:, None]
        position = np.arange(max(1, lengths.max()))
        real = position < lengths
        places = (people.starts[1:, None] - 1 - position) * real

        def padded(column: Array) -> Array:
            return column[places] if len(column) else np.zeros(real.shape, column.dtype)

        films, stars, times = padded(people.films).astype(np.intp), padded(people.stars), padded(people.times) * real
        times *= ((times != times[:, :1]) & (times > 0)).any(1, keepdims=True)
        starred = real & (stars >= 0)
        stars = np.where(starred, stars, 0)
        count = starred.sum(1, keepdims=True, dtype=np.float32)
        surprise = (stars - usual_stars[films]) * starred
        offset = surprise.sum(1, keepdims=True) / (count + PERSON_DOUBT)
        # Someone who seldom gives four stars likes what is well above their own mean.
        bar = np.minimum(LIKED, (stars.sum(1, keepdims=True) + 2 * LIKED) / (count + 2) + 0.5)
        disliked = starred & (stars <= DISLIKED)
        # In a long history even a disliked film shows what a person picks; in a short one, or with
        # no stars at all, it was named to be avoided.
        avoided = disliked * np.where(stars == 0, 1, np.minimum(np.maximum(30 - lengths, 0), 20, dtype=np.float32) / 20)
        chosen = (real - avoided) * padded(people.weights())
        age = _ages(times, real, position) + PAUSE * np.log2(1 + (times[:, :1] - times) / np.float32(60)) * (times > 0)
        weights = np.empty((len(people), len(WEIGHINGS), len(position)), np.float32)
        weights[:, 0] = chosen
        weights[:, 1] = chosen * np.where(starred, stars >= bar, 0.5 + 0.5 / (1 + count))
        weights[:, 2] = surprise - offset * starred
        weights[:, 3:] = chosen[:, None] * np.exp2(np.maximum(age[:, None] / -HALF_LIVES, -40))
        sizes = np.maximum(np.vecdot(weights, weights), 1)
        sizes[:, 1:3] = sizes[:, :1]  # a few likes among many films say little
        weights /= np.sqrt(sizes)[..., None]
        tastes = {name: space.tastes(films, weights) for name, space in spaces.items()}
        return cls(films, real, times, weights, disliked, avoided, offset, tastes)

    def __len__(self) -> int:
        return len(self.films)


def _ages(times: Array, real: Array, position: Array) -> Array:
    """How many films ago each was watched. Films with one time share an age, so ties are never read as an order."""
    edge = np.ones((len(times), len(position) + 1), bool)
    edge[:, 1:-1] = (times[:, 1:] != times[:, :-1]) | ~real[:, 1:]
    first = np.maximum.accumulate(position * edge[:, :-1], 1)
    last = np.minimum.accumulate(np.where(edge[:, 1:], position, len(position))[:, ::-1], 1)[:, ::-1]
    ages: Array = (first + last - last[:, :1]).astype(np.float32) / 2
    return ages
