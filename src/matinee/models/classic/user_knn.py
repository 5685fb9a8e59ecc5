"""User-based nearest neighbours (Resnick et al. 1994): what the people most like you watched."""

from dataclasses import replace

import numpy as np

from matinee.data.arrays import Array, Sparse
from matinee.data.ratings import Ratings, Taste
from matinee.data.reasons import Reason
from matinee.data.vectors import Vectors
from matinee.kernels.sparse import one_row, product, transposed, unit_rows
from matinee.kernels.top import highest
from matinee.models.classic.common import headcount, preference, ratings_for, stars_or_liked
from matinee.models.fitted import Fitted
from matinee.models.methods import Recommender

NEIGHBOURS = 50
SELF_COSINE = 1 - 1e-5  # only the person themself reaches it


class UserKNN(Recommender):
    def __init__(self, fitted: Fitted) -> None:
        ratings = ratings_for("user-knn", fitted)
        self.people = ratings.people
        self.size = len(fitted.films)
        self.stars = Sparse(ratings.starts, ratings.films, stars_or_liked(ratings.stars))
        by_film = fitted.disk_cache("user-knn", lambda: transposed(unit_rows(self.stars), self.size).arrays())
        self.by_film = Sparse(**by_film)

    def score(self, people: Ratings) -> Array:
        scores = np.empty((len(people), self.size), np.float32)
        for person in range(len(people)):
            neighbours = self._neighbours(people[person])
            theirs = self.stars.take(neighbours.indices)
            preferences = replace(theirs, data=preference(theirs.data))
            scores[person] = product(one_row(np.arange(len(theirs)), neighbours.data), preferences, self.size)
        return scores

    def vectors(self, films: Array) -> Vectors:
        return Vectors(transposed(self.stars, self.size).take(films), self.people.tolist())

    def explain(self, person: Ratings, films: Array) -> list[Reason]:
        theirs = self.stars.take(self._neighbours(person[0]).indices)
        counts = np.bincount(theirs.indices, minlength=self.size)[films]
        return [Reason(f"watched by {count} of the {headcount(len(theirs))} most like you") for count in counts]

    def _neighbours(self, taste: Taste) -> Sparse:
        """The most alike people, with weights that sum to 1."""
        stars = unit_rows(one_row(taste.films, stars_or_liked(taste.stars)))
        cosines = product(stars, self.by_film, len(self.stars))[0]
        cosines[cosines > SELF_COSINE] = 0
        best = highest(cosines, NEIGHBOURS)
        best = best[cosines[best] > 0]
        best = best[np.argsort(-cosines[best], kind="stable")]
        return one_row(best, cosines[best] / cosines[best].sum())
