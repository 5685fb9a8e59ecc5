"""Approximate neighbours by an inverted file: vectors are filed in cells, and a query opens only the nearest cells.

FAISS finds the cells. A query needs only NumPy and the vectors where they lie, so there is no second copy to load.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from matinee.data.arrays import Array, spans, starts_of
from matinee.data.progress import track

WORTH_IT = 100_000  # vectors; benchmarks/meaning.py measures the gain at each size
CELLS, LOOKED_AT = 2, 12  # times the square root of the number of vectors
BLOCK = 512  # rows gathered at a time, so that they are multiplied while in the cache


def products(vectors: Array, rows: Array, query: Array) -> Array:
    blocks = (rows[first : first + BLOCK] for first in range(0, len(rows) or 1, BLOCK))
    return np.concatenate([vectors.take(block, 0) @ query for block in blocks])


@dataclass(frozen=True)
class Cells:
    centres: Array
    starts: Array
    members: Array

    @classmethod
    def of(cls, vectors: Array) -> Self:
        """For float32 rows of length one. Rows of zeros are left out."""
        import faiss

        rows = np.flatnonzero(vectors.any(1)).astype(np.int32)
        count = int(CELLS * len(rows) ** 0.5)
        means = faiss.Kmeans(vectors.shape[1], count, niter=8, spherical=True, min_points_per_centroid=1)
        means.train(vectors[rows[:: max(1, len(rows) // (40 * count))]])
        blocks = np.array_split(rows, 1 + len(rows) // 8192)
        cells = np.concatenate([means.assign(vectors[block])[1] for block in track("Filing vectors", blocks)])
        return cls(means.centroids, starts_of(np.bincount(cells, minlength=count)), rows[cells.argsort(kind="stable")])

    def candidates(self, query: Array, allowed: Array, k: int) -> Array:
        """Allowed rows that very likely include the best `k`. The stricter the filter, the more cells are opened."""
        wanted = max(int(LOOKED_AT * len(self.members) ** 0.5), 10 * k)
        order, found = np.argsort(-(self.centres @ query)), list[Array]()
        first, step = 0, 1 + wanted * len(order) // len(self.members)
        while first < len(order) and sum(map(len, found)) < wanted:
            rows = self.members[spans(self.starts, order[first : first + step])[0]]
            found.append(rows[allowed[rows]])
            first, step = first + step, max(step, first)
        return np.concatenate(found)[:wanted]
