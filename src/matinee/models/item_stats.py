"""How well known and how well regarded each film is, from the ratings and the catalogue's own figures together."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from matinee.data.arrays import Array, Arrays, strip_prefix
from matinee.data.films import Films
from matinee.models.fitted import Fitted
from matinee.models.popularity import YEAR

PASSED_OVER = 0.125  # the audience of an old film that nobody rated


def fit(films: Films, popularity: Arrays) -> Arrays:
    watched, starred, traits = popularity["watched"], popularity["starred"], popularity["traits"]
    votes, stars = np.nan_to_num(films.number("votes")).clip(0), films.number("stars")
    listed = stars > 0
    trust = np.where(votes > 0, votes / (votes + np.median(votes[votes > 0]) / 4), 0.5) if votes.any() else 0.5
    listed_quality = np.where(listed, stars - stars[listed].mean(), 0) * trust if listed.any() else 0
    from_catalogue = listed & (votes >= starred)
    # A film that came after the ratings is as well known as its terms suggest; an older one was passed over.
    end = 1970 + popularity["edges"][-1] / YEAR if popularity["edges"][-1] else popularity["newest"]
    too_new = ~(films.number("year") < int(end))
    audience = np.where(watched > 0, watched, np.where(too_new, np.expm1(traits[:, 0].clip(0.4)), PASSED_OVER))
    return {
        "audience": (audience if watched.any() else votes + 1).astype(np.float32),
        "quality": np.where(from_catalogue, listed_quality, traits[:, 1]).astype(np.float32),
        "votes": np.maximum(watched, votes).astype(np.int32),
        "stars": np.where(from_catalogue, stars, popularity["stars"] / np.where(starred, starred, np.nan)).astype("f4"),
    }


@dataclass(frozen=True)
class ItemStats:
    audience: Array  # people who watched, or would have
    quality: Array  # stars above the usual, believed as far as the votes allow
    votes: Array
    stars: Array  # the plain mean; NaN for unknown

    @classmethod
    def of(cls, fitted: Fitted) -> Self:
        return cls(**strip_prefix("standing", fitted.arrays))

    def fame(self, films: Array | slice) -> Array:
        """From 0 to 1, for the best-known film."""
        fame: Array = np.log1p(self.audience[films]) / np.log1p(self.audience[0])
        return np.minimum(fame, 1)
