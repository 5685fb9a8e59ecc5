"""The shapes in which signals store how films relate: vectors, links and terms.

Each answers two questions. `pairs(films, others)` is channels by films by others: how each film relates to each other.
`affinity(films, weights, candidates)` is the weighted sum of that over a history, without working out every pair. It
takes people by films, people by weighings by films and people by candidates, and gives people by channels by weighings
by candidates.
"""

from dataclasses import dataclass

import numpy as np

from matinee.data.arrays import Array
from matinee.kernels import lookups

HEAD = 8192  # links, and the films-by-films matrices that they come from, cover at most this many films


def unit(vectors: Array) -> tuple[Array, Array]:
    """Rows scaled to length one, and their lengths."""
    lengths = np.sqrt(np.einsum("ij,ij->i", vectors, vectors))
    return (vectors / np.maximum(lengths, 1e-12)[:, None]).astype(np.float32, copy=False), lengths.astype(np.float32)


@dataclass(frozen=True)
class Vectors:
    """A direction for each film. With lengths, films count unequally as evidence and as candidates."""

    directions: Array
    lengths: Array | None = None  # films by (as evidence, as candidate)

    def pairs(self, films: Array, others: Array) -> Array:
        """The cosine channel and, with lengths, the dot product's."""
        cosines: Array = self.directions.take(films, 0) @ self.directions.take(others, 0).T
        if self.lengths is None:
            return cosines[None]
        return np.array([cosines, cosines * self.lengths[films, :1] * self.lengths[:, 1][others]])

    def affinity(self, films: Array, weights: Array, candidates: Array) -> Array:
        return self.along(self.tastes(films, weights), candidates)

    def tastes(self, films: Array, weights: Array) -> Array:
        """People by weighings by dimensions. With lengths, the weighings come again for the dot product."""
        if self.lengths is not None:
            weights = np.concatenate([weights, weights * self.lengths[:, 0][films][:, None]], 1)
        tastes: Array = weights @ self.directions.take(films, 0)
        return tastes

    def along(self, tastes: Array, candidates: Array) -> Array:
        sums: Array = tastes @ self.directions.take(candidates, 0).mT
        sums = sums.reshape(len(tastes), 1 if self.lengths is None else 2, -1, candidates.shape[1])
        if self.lengths is not None:
            sums[:, 1] *= self.lengths[:, 1][candidates][:, None]
        return sums


@dataclass(frozen=True)
class Links:
    """For each film of the popular head, its strongest links to others. A last, empty row stands for the tail."""

    targets: Array
    strengths: Array

    @classmethod
    def of(cls, targets: Array, strengths: Array) -> "Links":
        empty_row = ((0, 1), (0, 0))
        return cls(np.pad(targets, empty_row).astype(np.uint16), np.pad(strengths, empty_row))

    def spread(self, films: Array, weights: Array, places: Array, sums: Array) -> None:
        """For one weighing, add each person's links to `sums`, where `places` gives each film's column."""
        lookups.spread_links((self.targets, self.strengths, places), films, weights, sums)

    def _pairs(self, films: Array, others: Array) -> Array:
        pairs = np.zeros((*films.shape, 1 + others.shape[1]), np.float32)
        lookups.pair_links((self.targets, self.strengths), films, others, pairs)
        return pairs[..., 1:]

    def pairs(self, films: Array, others: Array) -> Array:
        return self._pairs(films[None], others[None])

    def affinity(self, films: Array, weights: Array, candidates: Array) -> Array:
        sums: Array = weights @ self._pairs(films, candidates)
        return sums[:, None]


@dataclass(frozen=True)
class Terms:
    """A fixed number of terms for each film, side by side by field. A field's weights have length one."""

    ids: Array  # 0 pads, with no weight
    weights: Array
    fields: Array  # fields by columns: 1 where the column belongs to the field
    size: int  # of the vocabulary

    def pairs(self, films: Array, others: Array) -> Array:
        """A cosine channel for each field."""
        if len(others) < len(films):  # the work grows with the square of the films
            return self.pairs(others, films).mT
        cosines: Array = self.affinity(films[None], np.eye(len(films), dtype=np.float32)[None], others[None])[0]
        return cosines

    def affinity(self, films: Array, weights: Array, candidates: Array) -> Array:
        products = np.empty((*weights.shape[:2], candidates.shape[1] * self.ids.shape[1]), np.float32)
        lookups.match_terms((self.ids, self.weights, self.size), films, weights, candidates, products)
        cosines: Array = self.fields @ products.reshape(len(films), -1, self.ids.shape[1]).mT
        return cosines.reshape(len(films), -1, weights.shape[1], candidates.shape[1])
