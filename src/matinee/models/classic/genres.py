"""Films with the same genres first; among equals, those rated most alike."""

import numpy as np

from matinee.data.arrays import Array
from matinee.data.errors import MatineeError
from matinee.models import words
from matinee.models.classic import ratings
from matinee.models.classic.common import nearest_by_blocks
from matinee.models.fitted import Fitted

NUDGE = 1e-8  # too small to show, or to reorder unequal genre cosines


class Genres:
    def __init__(self, fitted: Fitted) -> None:
        if "genres" not in fitted.films:
            raise MatineeError("The genres method needs genres, and this library has none. Try --method tfidf.")
        self.films = fitted.films
        self.rated = ratings.alike(fitted) if len(fitted.ratings.films) else None
        # Films share few sets of genres, so it is the sets that are compared.
        sets, names = words.numbering(), words.numbering()
        self.sets = np.array([sets[cell] for cell in fitted.films.text("genres")])
        members = words.count_terms(sets, lambda cell: cell.lower().split("|") if cell else [], names)
        self.vectors = np.zeros((len(sets), len(names)))
        self.vectors[members.owners(), members.columns] = 1
        self.vectors /= np.linalg.norm(self.vectors, axis=1, keepdims=True).clip(1)

    def score(self, film: int) -> Array:
        return np.asarray(self.block(np.array([film]))[0])

    def nearest(self, k: int, allowed: Array) -> tuple[Array, Array]:
        return nearest_by_blocks(self.block, k, allowed)

    def why(self, film: int, other: int) -> str:
        theirs = [genre.lower() for genre in self.films[other].values("genres")]
        shared = [genre for genre in self.films[film].values("genres") if genre.lower() in theirs]
        return "shared genres: " + (", ".join(shared) or "none")

    def block(self, films: Array) -> Array:
        cosines = (self.vectors[self.sets[films]] @ self.vectors.T).astype(np.float32).astype(np.float64)
        cosines[cosines == 0] = -np.inf
        scores: Array = cosines.take(self.sets, axis=1)
        if self.rated:
            scores += NUDGE * self.rated.block(films).clip(0)
        return scores
