"""The cosine of an encoder's vectors: lsa, meaning and looks."""

from collections.abc import Iterator
from typing import ClassVar

import numpy as np

from matinee.data.arrays import Array
from matinee.data.errors import MatineeError
from matinee.data.progress import track
from matinee.data.selection import Selection
from matinee.data.vectors import Vectors
from matinee.kernels.threads import in_parallel
from matinee.kernels.top import highest
from matinee.models.classic.common import blocks_of, without_zeros
from matinee.models.encoders.looks import Looks
from matinee.models.encoders.lsa import LSA
from matinee.models.encoders.meaning import Meaning
from matinee.models.encoders.vector_model import VectorModel
from matinee.models.fitted import Fitted
from matinee.models.methods import Ranked, SimilarMethod

SIMILAR_COSINE = 0.3  # from which a reason calls two films similar


class VectorCosine(SimilarMethod):
    kind: ClassVar[type[VectorModel]]

    def __init__(self, fitted: Fitted) -> None:
        if not self.kind.is_in(fitted):
            raise MatineeError(
                f"This library has no vectors for the {self.kind.name} method. Build it with {self.kind.needs}."
            )
        self.model = fitted.cached(self.kind)
        self.unit_vectors = self.model.vectors

    def score(self, film: int) -> Array:
        return without_zeros(self.unit_vectors @ self.unit_vectors[film])

    def rank(self, film: int, selection: Selection, n: int) -> Ranked:
        if not self.unit_vectors[film].any():
            return np.zeros(0, int), np.zeros(0)
        others, cosines = self.model.near(self.unit_vectors[film], selection.allowed, n + 1)
        return others[others != film], without_zeros(cosines[others != film])

    def rank_all(self, selection: Selection, n: int) -> Iterator[Ranked]:
        if self.model.cells:
            return super().rank_all(selection, n)
        return self._rank_by_blocks(selection.allowed, n)

    def explain(self, film: int, others: Array) -> list[str]:
        return [self._reason(self.unit_vectors[film], self.unit_vectors[other]) for other in others]

    def vectors(self, films: Array) -> Vectors:
        return Vectors.dense(self.unit_vectors[films])

    def _rank_by_blocks(self, allowed: Array, n: int) -> Iterator[Ranked]:
        def best(films: Array) -> Ranked:
            cosines = without_zeros(self.unit_vectors[films] @ self.unit_vectors.T)
            cosines[:, ~allowed] = -np.inf
            cosines[np.arange(len(films)), films] = -np.inf
            others = highest(cosines, n)
            return others, np.take_along_axis(cosines, others, axis=1)

        blocks = blocks_of(np.arange(len(allowed)), len(allowed))
        for lists in in_parallel(best, track("Finding similar films", blocks)):
            yield from zip(*lists, strict=True)

    def _reason(self, vector: Array, other: Array) -> str:
        if not (vector.any() and other.any()):
            return f"no {self.kind.compares} to compare"
        return f"a {'similar' if vector @ other > SIMILAR_COSINE else 'distant'} {self.kind.compares}"


class LsaCosine(VectorCosine):
    kind = LSA


class MeaningCosine(VectorCosine):
    kind = Meaning


class LooksCosine(VectorCosine):
    kind = Looks
