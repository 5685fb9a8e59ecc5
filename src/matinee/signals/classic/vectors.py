"""The cosine of an encoder's vectors: lsa, meaning and looks."""

import numpy as np

from matinee.data.arrays import Array
from matinee.data.errors import MatineeError
from matinee.signals.classic.common import nearest_by_blocks, said
from matinee.signals.model import Model

# Each method's array, what a build needs to make it, and what it compares.
METHODS = {
    "lsa": ("vectors.lsa.directions", "a catalogue that has plots or keywords", "descriptions"),
    "meaning": ("encoders.meaning.vectors", "--meaning", "descriptions"),
    "looks": ("encoders.looks.vectors", "--looks and a folder of posters or trailers", "pictures"),
}


class Cosine:
    def __init__(self, model: Model, method: str) -> None:
        name, needs, self.compared = METHODS[method]
        if name not in model.arrays:
            raise MatineeError(f"This library has no vectors for the {method} method. Build it with {needs}.")
        self.vectors = model.arrays[name]

    def score(self, film: int) -> Array:
        return said(self.vectors @ self.vectors[film])

    def nearest(self, k: int, allowed: Array) -> tuple[Array, Array]:
        return nearest_by_blocks(lambda rows: said(self.vectors[rows] @ self.vectors.T), k, allowed)

    def why(self, film: int, other: int) -> str:
        return f"their {self.compared} have a cosine of {np.dot(self.vectors[film], self.vectors[other]):.2f}"
