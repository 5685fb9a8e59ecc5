"""What other people watched: everyone, or those most like you."""

from dataclasses import replace
from functools import lru_cache

import numpy as np

from matinee.data.arrays import Array, Sparse
from matinee.data.ratings import Ratings, Taste
from matinee.kernels.sparse import one_row, product, transposed, unit_rows
from matinee.models.classic.common import headcount, pull, ratings_for, stars_or_liked
from matinee.models.fitted import Fitted

NEIGHBOURS = 50


class Popular:
    def __init__(self, fitted: Fitted) -> None:
        if len(fitted.ratings.films) or "votes" not in fitted.films:
            self.counts = np.bincount(ratings_for("popular", fitted).films, minlength=len(fitted.films))
        else:
            self.counts = np.nan_to_num(fitted.films.number("votes"))

    def score(self, people: Ratings) -> Array:
        return np.tile(self.counts.astype(np.float32), (len(people), 1))

    def why(self, taste: Taste, film: int) -> str:
        return f"watched by {headcount(int(self.counts[film]))}"


class UserKnn:
    def __init__(self, fitted: Fitted) -> None:
        ratings, self.size = ratings_for("user-knn", fitted), len(fitted.films)
        self.stars = Sparse(ratings.starts, ratings.films, stars_or_liked(ratings.stars))
        self.by_film = Sparse(**fitted.kept("user-knn", lambda: transposed(unit_rows(self.stars), self.size).arrays()))
        self._last_neighbours = lru_cache(1)(self._neighbours)  # a list asks why for each of its films

    def score(self, people: Ratings) -> Array:
        scores = np.empty((len(people), self.size), np.float32)
        for person in range(len(people)):
            near = self._neighbours(people[person])
            theirs = self.stars.take(near.columns)
            pulls = replace(theirs, values=pull(theirs.values))
            scores[person] = product(one_row(np.arange(len(theirs)), near.values), pulls, self.size)
        return scores

    def why(self, taste: Taste, film: int) -> str:
        theirs = self.stars.take(self._last_neighbours(taste).columns)
        return f"watched by {(theirs.columns == film).sum()} of the {headcount(len(theirs))} most like you"

    def _neighbours(self, taste: Taste) -> Sparse:
        """The most alike people, with weights that sum to 1."""
        stars = unit_rows(one_row(taste.films, stars_or_liked(taste.stars)))
        cosines = product(stars, self.by_film, len(self.stars))[0]
        cosines[cosines > 1 - 1e-5] = 0  # the person themself
        floor = np.partition(cosines, -NEIGHBOURS)[-NEIGHBOURS] if len(cosines) > NEIGHBOURS else 0
        best = np.flatnonzero((cosines >= floor) & (cosines > 0))
        best = best[np.argsort(-cosines[best], kind="stable")[:NEIGHBOURS]]
        return one_row(best, cosines[best] / cosines[best].sum())
