"""Approximate neighbours by an inverted file: vectors are filed in cells, and a query opens only the nearest cells.

FAISS finds the cells. A query needs only NumPy and the vectors where they lie, so there is no second copy to load.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from matinee.data.arrays import Array, spans, starts_of
from matinee.data.progress import track

WORTH_IT = 100_000  # vectors; benchmarks/meaning.py measures the gain at each size
CELLS, LOOKED_AT = 2, 4  # times the square root of the number of vectors
TRAINING_VECTORS = 40  # for each cell
ASSIGNED = 8192  # rows filed at a time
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
        means.train(vectors[rows[:: max(1, len(rows) // (TRAINING_VECTORS * count))]])
        blocks = np.array_split(rows, 1 + len(rows) // ASSIGNED)
        cells = np.concatenate([means.assign(vectors[block])[1] for block in track("Filing vectors", blocks)])
        return cls(means.centroids, starts_of(np.bincount(cells, minlength=count)), rows[cells.argsort(kind="stable")])

    def near(self, vectors: Array, query: Array, allowed: Array, k: int) -> tuple[Array, Array]:
        """Allowed rows that very likely include the best `k`, and their products with the query.

        Each round opens as many cells as all before it, until one brings nothing near the best. So a strict filter,
        or a query that is near no cell, costs time and not recall.
        """
        count = np.count_nonzero(allowed)
        rivals = 3 * k
        enough = max(LOOKED_AT * count**0.5, 2 * rivals)
        if count <= 4 * enough:
            rows = np.flatnonzero(allowed)
            return rows, products(vectors, rows, query)
        order = np.argsort(-(self.centres @ query))
        rows = self.members[:0]
        scores = query[:0]
        first = 0
        while first < len(order):
            last = max(2 * first, 1 + int(enough * len(order) / count))
            more = self.members[spans(self.starts, order[first:last])[0]]
            more = more[allowed[more]]
            found = products(vectors, more, query)
            settled = len(rows) >= enough / 2 and (found > np.partition(scores, -rivals)[-rivals]).sum() <= k // 20
            rows = np.concatenate([rows, more])
            scores = np.concatenate([scores, found])
            first = last
            if settled:
                break
        return rows, scores
