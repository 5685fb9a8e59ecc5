"""A block of people's histories, padded to one length, with the ways of weighting their films."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from matinee.data.arrays import Array
from matinee.data.ratings import LIKED, Ratings
from matinee.models.relations import Query

# `opinion` is the stars less what anyone would give. The last two fade into the past, and weigh as much as
# about 2 and 10 films.
WEIGHTINGS = ("watched", "liked", "opinion", "last2", "last10")
BY_WATCHED, BY_LIKED, BY_OPINION, BY_LAST2, BY_LAST10 = range(len(WEIGHTINGS))
HALF_LIVES = np.array([[1.2], [6]], np.float32)
PAUSE = 0.8  # each doubling of the minutes since a film ages it by this many films
USER_SHRINKAGE = 5  # a person's bias is believed as if they had this many more, average, ratings
DISLIKED = 1.5  # stars, at most
FAVOURITE = 4.5  # stars, at least
FAVOURITES_PER_OTHER = 2  # beyond this many for each lower rating, favourites were chosen and not sampled
# In a history of up to 10 films a disliked one was named to be avoided. From 30, it shows what the person picks.
SHORT_HISTORY, LONG_HISTORY = 10, 30


def mix(**shares: float) -> Array:
    """A share for each of the weightings."""
    return np.array([shares.get(name, 0) for name in WEIGHTINGS], np.float32)


@dataclass(frozen=True, eq=False)
class Histories(Query):
    """Arrays of people by films, latest first."""

    mask: Array  # false for padding
    times: Array  # 0 where unknown, and for everyone whose films share one date
    disliked: Array
    avoided: Array  # from 0 to 1: how far a film is there only to keep its like away
    user_bias: Array  # people by 1: how many more stars than others they give
    lengths: Array  # people by 1

    @classmethod
    def of(cls, people: Ratings, expected_stars: Array) -> Self:
        lengths = people.lengths[:, None]
        position = np.arange(max(1, lengths.max()))
        mask = position < lengths
        places = (people.starts[1:, None] - 1 - position) * mask

        def padded(column: Array) -> Array:
            return column[places] if len(column) else np.zeros(mask.shape, column.dtype)

        films = padded(people.films).astype(np.intp)
        times = padded(people.times) * mask
        times *= ((times != times[:, :1]) & (times > 0)).any(1, keepdims=True)
        stars = padded(people.stars)
        starred = mask & (stars >= 0)
        stars = np.where(starred, stars, 0)
        residuals = (stars - expected_stars[films]) * starred
        user_bias = _user_bias(stars, residuals)
        disliked = starred & (stars <= DISLIKED)
        shortness = (LONG_HISTORY - lengths).astype(np.float32) / (LONG_HISTORY - SHORT_HISTORY)
        avoided = disliked * np.where(stars == 0, 1, shortness.clip(0, 1))  # no stars at all is `--dislike`
        chosen = (mask - avoided) * padded(people.weights())

        weights = np.empty((len(people), len(WEIGHTINGS), len(position)), np.float32)
        weights[:, BY_WATCHED] = chosen
        weights[:, BY_LIKED] = chosen * _liked(stars, starred)
        weights[:, BY_OPINION] = residuals - user_bias * starred
        weights[:, BY_LAST2:] = chosen[:, None] * _recency(times, mask)
        squared_norms = np.maximum(np.vecdot(weights, weights), 1)
        squared_norms[:, BY_LIKED : BY_OPINION + 1] = squared_norms[:, :1]  # a few likes among many films say little
        weights /= np.sqrt(squared_norms)[..., None]
        return cls(films, weights, mask, times, disliked, avoided, user_bias, lengths)

    def __len__(self) -> int:
        return len(self.films)

    def mean_of_liked(self, values: Array) -> Array:
        """People by 1: the mean over each person's liked films of a value given for each; 0 if they have none."""
        liked = self.weights[:, BY_LIKED]
        mean: Array = np.vecdot(liked, values)[:, None] / (liked.sum(1, keepdims=True) + 1e-9)
        return mean


def _user_bias(stars: Array, residuals: Array) -> Array:
    """The shrunken mean residual. Favourites that were named on their own do not show how a person rates."""
    favourite = stars >= FAVOURITE
    other = (stars > 0) & ~favourite
    favourites = favourite.sum(1, keepdims=True, dtype=np.float32)
    others = other.sum(1, keepdims=True, dtype=np.float32)
    sampled = np.minimum(1, FAVOURITES_PER_OTHER * others / np.maximum(favourites, 1))
    total = np.vecdot(residuals, other + sampled * favourite)[:, None]
    bias: Array = total / (others + sampled * favourites + USER_SHRINKAGE)
    return bias


def _liked(stars: Array, starred: Array) -> Array:
    """From 0 to 1. A watch without stars counts half, or whole for someone who gives none."""
    count = starred.sum(1, keepdims=True, dtype=np.float32)
    mean = (stars.sum(1, keepdims=True) + 2 * LIKED) / (count + 2)
    bar = np.minimum(LIKED, mean + 0.5)  # someone who seldom gives four stars likes what is well above their mean
    liked: Array = np.where(starred, stars >= bar, 0.5 + 0.5 / (1 + count))
    return liked


def _recency(times: Array, mask: Array) -> Array:
    """People by half-lives by films: 1 for the latest film, and less for each before it."""
    if not times.any():
        return np.ones((1, 1, 1), np.float32)
    minutes = (times[:, :1] - times) / np.float32(60)
    ages = _films_ago(times, mask) + PAUSE * np.log2(1 + minutes) * (times > 0)
    recency: Array = np.exp2(np.maximum(ages[:, None] / -HALF_LIVES, -40))  # smaller floats are slow
    return recency


def _films_ago(times: Array, mask: Array) -> Array:
    """How many films ago each was watched. Films with one time share an age, so ties are never read as an order."""
    width = times.shape[1]
    position = np.arange(width)
    edge = np.ones((len(times), width + 1), bool)
    edge[:, 1:-1] = (times[:, 1:] != times[:, :-1]) | ~mask[:, 1:]
    first = np.maximum.accumulate(position * edge[:, :-1], 1)
    last = np.minimum.accumulate(np.where(edge[:, 1:], position, width)[:, ::-1], 1)[:, ::-1]
    ages: Array = (first + last - last[:, :1]).astype(np.float32) / 2
    return ages
