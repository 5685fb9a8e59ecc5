"""The most watched films, for everyone."""

import numpy as np

from matinee.data.arrays import Array
from matinee.data.ratings import Ratings
from matinee.data.reasons import Reason
from matinee.data.vectors import Vectors
from matinee.models.classic.common import headcount, ratings_for
from matinee.models.fitted import Fitted
from matinee.models.methods import Recommender


class MostPopular(Recommender):
    def __init__(self, fitted: Fitted) -> None:
        if len(fitted.ratings.films) or "votes" not in fitted.films:
            self.counts = np.bincount(ratings_for("popular", fitted).films, minlength=len(fitted.films))
        else:
            self.counts = np.nan_to_num(fitted.films.number("votes"))

    def score(self, people: Ratings) -> Array:
        return np.tile(self.counts.astype(np.float32), (len(people), 1))

    def vectors(self, films: Array) -> Vectors:
        return Vectors(self.counts[films, None], ["watched"])

    def explain(self, person: Ratings, films: Array) -> list[Reason]:
        return [Reason(f"watched by {headcount(int(count))}") for count in self.counts[films]]
