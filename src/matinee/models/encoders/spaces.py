"""An encoder's whole vectors, searched exactly or, where they are many, approximately."""

from dataclasses import asdict
from importlib.util import find_spec

import numpy as np

from matinee.data.arrays import Array, Arrays, add_prefix, strip_prefix
from matinee.kernels import approximate
from matinee.models.fitted import Fitted

VECTORS = {"lsa": "vectors.lsa.directions", "meaning": "encoders.meaning.vectors", "looks": "encoders.looks.vectors"}
QUICKER = "With this many films, searching by vectors is quicker if built with: pip install faiss-cpu"


def fit(arrays: Arrays, notes: list[str]) -> Arrays:
    filed: dict[str, Array] = {}
    for name, key in VECTORS.items():
        if key in arrays and np.count_nonzero(arrays[key].any(1)) >= approximate.WORTH_IT:
            if not find_spec("faiss"):
                notes.append(QUICKER)
                break
            filed |= add_prefix(f"encoders.{name}.cells", asdict(approximate.Cells.of(arrays[key])))
            filed[f"encoders.{name}.filed"] = np.array(len(arrays[key]))
    return filed


class Space:
    def __init__(self, fitted: Fitted, name: str) -> None:
        self.vectors, cells = fitted.arrays[VECTORS[name]], strip_prefix(f"encoders.{name}.cells", fitted.arrays)
        self.cells = approximate.Cells(**cells) if cells else None
        self.filed = int(fitted.arrays.get(f"encoders.{name}.filed", 0))  # films added since are in no cell

    def near(self, query: Array, allowed: Array, k: int, also: Array | None = None) -> tuple[Array, Array]:
        """Allowed films, among them the closest `k` and those in `also`, and their cosines."""
        if not self.cells:
            rows = np.flatnonzero(allowed)
            return rows, (self.vectors @ query)[rows]
        rows, cosines = self.cells.near(self.vectors, query, allowed[: self.filed], k)
        more = self.filed + np.flatnonzero(allowed[self.filed :])
        more = more if also is None else np.setdiff1d(np.append(more, also), rows)
        return np.append(rows, more), np.append(cosines, approximate.products(self.vectors, more, query))
