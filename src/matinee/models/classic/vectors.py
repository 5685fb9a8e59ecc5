"""The cosine of an encoder's vectors: lsa, meaning and looks."""

import numpy as np

from matinee.data.arrays import Array
from matinee.data.errors import MatineeError
from matinee.data.progress import track
from matinee.models.classic.common import nearest_by_blocks, without_zeros
from matinee.models.encoders.spaces import VECTORS, Space
from matinee.models.fitted import Fitted, Indexed

# What a build needs for each method, and what the method compares.
METHODS = {
    "lsa": ("a catalogue that has plots or keywords", "description"),
    "meaning": ("--meaning", "description"),
    "looks": ("--looks and a folder of posters or trailers", "poster or trailer"),
}
CLOSE = 0.3  # the cosine from which a reason calls two films similar


class Cosine(Indexed):
    def __init__(self, fitted: Fitted, method: str) -> None:
        needs, self.compared = METHODS[method]
        if VECTORS[method] not in fitted.arrays:
            raise MatineeError(f"This library has no vectors for the {method} method. Build it with {needs}.")
        self.space = fitted.cached(Space, method)
        self.vectors = self.space.vectors

    def score(self, film: int) -> Array:
        return without_zeros(self.vectors @ self.vectors[film])

    def near(self, film: int, allowed: Array, k: int) -> tuple[Array, Array]:
        others, cosines = self.space.near(self.vectors[film], allowed, k + 1)
        return others[others != film], without_zeros(cosines[others != film])

    def nearest(self, k: int, allowed: Array) -> tuple[Array, Array]:
        if not self.space.cells:
            return nearest_by_blocks(lambda rows: without_zeros(self.vectors[rows] @ self.vectors.T), k, allowed)
        films, scores = np.zeros((len(allowed), k), np.int32), np.full((len(allowed), k), -np.inf, np.float32)
        for film in track("Finding similar films", np.flatnonzero(self.vectors.any(1)).tolist()):
            others, cosines = self.near(film, allowed, k)
            best = np.argsort(-cosines)[:k]
            films[film, : len(best)], scores[film, : len(best)] = others[best], cosines[best]
        return films, scores

    def why(self, film: int, other: int) -> str:
        if not self.vectors[[film, other]].any(1).all():
            return f"no {self.compared} to compare"
        is_close = self.vectors[film] @ self.vectors[other] > CLOSE
        return f"a {'similar' if is_close else 'distant'} {self.compared}"
