"""A model with one vector for each film, searched exactly or, where they are many, approximately."""

from dataclasses import asdict
from functools import cached_property
from importlib.util import find_spec
from typing import ClassVar

import numpy as np

from matinee.data.arrays import Array, Arrays, add_prefix, strip_prefix
from matinee.kernels import approximate
from matinee.models.base import Model

QUICKER = "With this many films, searching by vectors is quicker if built with: pip install faiss-cpu"


class VectorModel(Model):
    needs: ClassVar[str]  # what a build needs for it
    compares: ClassVar[str]  # in a reason

    @property
    def vectors(self) -> Array:
        """Films by dimensions: of length one, or zeros for a film of which nothing is known."""
        raise NotImplementedError

    @staticmethod
    def fit_index(vectors: Array) -> Arrays:
        """`indexed` is how many films the index covers: those added later are in no cell."""
        if not _is_worth_an_index(vectors) or not find_spec("faiss"):
            return {"indexed": np.array(0)}
        return {"indexed": np.array(len(vectors))} | add_prefix("cells", asdict(approximate.Cells.of(vectors)))

    @property
    def lacks_index(self) -> bool:
        return not self.cells and _is_worth_an_index(self.vectors)

    @cached_property
    def cells(self) -> approximate.Cells | None:
        arrays = strip_prefix("cells", self.arrays)
        return approximate.Cells(**arrays) if arrays else None

    def near(self, query: Array, allowed: Array, k: int, also: Array | None = None) -> tuple[Array, Array]:
        """Allowed films, among them the closest `k` and those in `also`, and their cosines."""
        if not self.cells:
            rows = np.flatnonzero(allowed)
            return rows, (self.vectors @ query)[rows]
        indexed = int(self.arrays["indexed"])
        rows, cosines = self.cells.near(self.vectors, query, allowed[:indexed], k)
        more = indexed + np.flatnonzero(allowed[indexed:])
        if also is not None:
            more = np.setdiff1d(np.append(more, also), rows)
        return np.append(rows, more), np.append(cosines, approximate.products(self.vectors, more, query))


def _is_worth_an_index(vectors: Array) -> bool:
    return len(vectors) >= approximate.WORTH_IT and bool(np.count_nonzero(vectors.any(1)) >= approximate.WORTH_IT)
