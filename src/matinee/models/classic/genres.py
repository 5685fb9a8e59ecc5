"""Films with the same genres first; among equals, those rated most alike."""

from collections.abc import Iterator

import numpy as np

from matinee.data.arrays import Array
from matinee.data.errors import MatineeError
from matinee.data.options import SimilarOptions
from matinee.data.selection import Selection
from matinee.data.vectors import Vectors
from matinee.models import words
from matinee.models.classic.common import nearest_by_blocks
from matinee.models.classic.rating_columns import RatingColumns
from matinee.models.fitted import Fitted
from matinee.models.methods import Ranked, SimilarMethod

NUDGE = 1e-8  # too small to show, or to reorder unequal genre cosines


class GenreCosine(SimilarMethod):
    def __init__(self, fitted: Fitted) -> None:
        if "genres" not in fitted.films:
            raise MatineeError("The genres method needs genres, and this library has none. Try --method tfidf.")
        self.films = fitted.films
        self.by_ratings = RatingColumns.create(fitted, SimilarOptions()) if len(fitted.ratings.films) else None
        # Films share few sets of genres, so it is the sets that are compared.
        sets = words.numbering()
        self.sets = np.array([sets[cell] for cell in fitted.films.text("genres")])
        self.genres = words.numbering()
        members = words.count_terms(sets, lambda cell: cell.lower().split("|") if cell else [], self.genres)
        self.unit_vectors = np.zeros((len(sets), len(self.genres)))
        self.unit_vectors[members.owners(), members.indices] = 1
        self.unit_vectors /= np.linalg.norm(self.unit_vectors, axis=1, keepdims=True).clip(1)

    def score(self, film: int) -> Array:
        return np.asarray(self.block(np.array([film]))[0])

    def rank_all(self, selection: Selection, n: int) -> Iterator[Ranked]:
        return nearest_by_blocks(self.block, n, selection.allowed)

    def explain(self, film: int, others: Array) -> list[str]:
        own = self.films[film].values("genres")
        reasons = []
        for other in others:
            theirs = [genre.lower() for genre in self.films[other].values("genres")]
            reasons.append("shared genres: " + (", ".join(genre for genre in own if genre.lower() in theirs) or "none"))
        return reasons

    def vectors(self, films: Array) -> Vectors:
        has_genre = self.unit_vectors[self.sets[films]] > 0
        return Vectors(has_genre.astype(np.float32), list(self.genres))

    def block(self, films: Array) -> Array:
        """These films by all films."""
        cosines = (self.unit_vectors[self.sets[films]] @ self.unit_vectors.T).astype(np.float32).astype(np.float64)
        cosines[cosines == 0] = -np.inf
        scores: Array = cosines.take(self.sets, axis=1)
        if self.by_ratings:
            scores += NUDGE * self.by_ratings.block(films).clip(0)
        return scores
