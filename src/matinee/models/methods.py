"""The two kinds of method that `--method` chooses between. The default method and the classic ones are both such."""

from collections.abc import Iterator
from typing import Any, Self

import numpy as np

from matinee.data.arrays import Array
from matinee.data.errors import MatineeError
from matinee.data.ratings import Ratings
from matinee.data.reasons import Reason
from matinee.data.selection import Selection
from matinee.data.vectors import Vectors, Working
from matinee.models.fitted import Fitted

Ranked = tuple[Array, Array]  # candidates and their scores, in any order; a score of -inf pads


class Method:
    @classmethod
    def create(cls, fitted: Fitted, options: Any) -> Self:
        """`options` are those of the question."""
        return fitted.cached(cls)

    def vectors(self, films: Array) -> Vectors:
        """The vectors by which it knows these films."""
        raise MatineeError(
            "This method has no single vector for a film, and so no dot product. "
            "Choose one that has, such as count, tfidf or ratings."
        )


class SimilarMethod(Method):
    """Says how alike films are. A subclass gives `score` and `explain`, or overrides the rest to be quicker."""

    def score(self, film: int) -> Array:
        """A score for every film; -inf where the two have nothing in common."""
        raise NotImplementedError

    def explain(self, film: int, others: Array) -> list[str]:
        raise NotImplementedError

    def rank(self, film: int, selection: Selection, n: int) -> Ranked:
        """Allowed films, among them the best `n`."""
        others = selection.rows[selection.rows != film]
        return others, self.score(film)[others]

    def rank_all(self, selection: Selection, n: int) -> Iterator[Ranked]:
        """The same for every film in turn."""
        return (self.rank(film, selection, n) for film in range(len(selection.allowed)))

    def compare(self, film: int, other: int) -> tuple[float, dict[str, float]]:
        """The score of one pair and, if the method has several, its parts."""
        return float(np.nan_to_num(self.score(film)[other], neginf=0)), {}

    def pairwise(self, films: Array, others: Array) -> Array:
        """Films by others: the scores that `compare` gives."""
        return np.nan_to_num([self.score(film)[others] for film in films], neginf=0)

    def working(self, film: int, other: int) -> Working:
        return Working.of(self.vectors(np.array([film, other])))


class Recommender(Method):
    """Scores films for people. A subclass gives `score` and `explain`, or overrides `rank` to be quicker."""

    def score(self, people: Ratings) -> Array:
        """People by films; 0 where the method has nothing to say."""
        raise NotImplementedError

    def explain(self, person: Ratings, films: Array) -> list[Reason]:
        """Why one person gets each of these films."""
        raise NotImplementedError

    def rank(self, people: Ratings, excluded: Ratings, selection: Selection, n: int) -> Ranked:
        """People by allowed films, among them each person's best `n` that are not in their row of `excluded`."""
        scores = np.where(selection.allowed, self.score(people), -np.inf)
        scores[excluded.owners(), excluded.films] = -np.inf
        return np.broadcast_to(np.arange(scores.shape[1]), scores.shape), scores
