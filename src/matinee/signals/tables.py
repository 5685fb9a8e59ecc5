"""The shapes in which signals store how films relate: vectors, links and terms.

Each answers one question, `affinity(films, weights, candidates)`. Given people by films, people by weighings by films
and people by candidates, it returns people by channels by weighings by candidates: the weighted sum of how each film
relates to each candidate. That serves a history, a single film, and (with one weighing a film) every pair.
"""

from dataclasses import dataclass

import numpy as np

from matinee.data.arrays import Array


def unit(vectors: Array) -> tuple[Array, Array]:
    """Rows scaled to length one, and their lengths."""
    lengths = np.sqrt(np.einsum("ij,ij->i", vectors, vectors))
    return (vectors / np.maximum(lengths, 1e-12)[:, None]).astype(np.float32, copy=False), lengths.astype(np.float32)


def first_places(items: Array, size: int) -> Array:
    """A table from each item to one place where it stands. Other entries are junk: clearing them would cost more."""
    places = np.empty(size, np.int32)
    places[items] = np.arange(len(items), dtype=np.int32)
    return places


@dataclass(frozen=True)
class Vectors:
    """A direction for each film. With lengths, films count unequally as evidence and as candidates."""

    directions: Array
    lengths: Array | None = None  # films by (as evidence, as candidate)

    def taste(self, films: Array, weights: Array) -> Array:
        scaled = weights if self.lengths is None else weights * self.lengths[:, 0][films][:, None]
        tastes: Array = scaled @ self.directions.take(films, 0)
        return tastes

    def affinity(self, films: Array, weights: Array, candidates: Array) -> Array:
        """The cosine channel and, with lengths, the dot product's."""
        if self.lengths is not None:
            weights = np.concatenate([weights, weights * self.lengths[:, 0][films][:, None]], 1)
        sums: Array = weights @ self.directions.take(films, 0) @ self.directions.take(candidates, 0).mT
        sums = sums.reshape(len(films), 1 if self.lengths is None else 2, -1, candidates.shape[1])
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

    def _rows(self, films: Array) -> tuple[Array, Array]:
        """Where each link leads, numbered through all the people, and its strength."""
        shift = np.arange(len(films))[:, None, None] * len(self.targets)
        return self.targets.take(films, 0, mode="clip") + shift, self.strengths.take(films, 0, mode="clip")

    def spread(self, films: Array, weights: Array) -> Array:
        """People by rows: the summed links to every film, for one weighing."""
        targets, strengths = self._rows(films)
        strengths *= weights[:, :, None]
        sums = np.zeros((len(films), len(self.targets)), np.float32)
        np.add.at(sums.ravel(), targets.ravel(), strengths.ravel())
        return sums

    def affinity(self, films: Array, weights: Array, candidates: Array) -> Array:
        people, width = candidates.shape
        targets, strengths = self._rows(films)
        columns = np.full((people, len(self.targets)), width, np.int32)  # links to other films go to a spare column
        columns[np.arange(people)[:, None], np.minimum(candidates, len(self.targets) - 1)] = np.arange(width)
        pairs = np.zeros((*films.shape, width + 1), np.float32)
        rows = np.arange(0, pairs.size, width + 1).reshape(*films.shape, 1)
        pairs.ravel()[rows + columns.take(targets)] = strengths
        sums: Array = weights @ pairs
        return sums[:, None, :, :width]


@dataclass(frozen=True)
class Terms:
    """A fixed number of terms for each film, side by side by field. A field's weights have length one."""

    ids: Array  # 0 pads, with no weight
    weights: Array
    fields: Array  # fields by columns: 1 where the column belongs to the field
    size: int  # of the vocabulary

    def affinity(self, films: Array, weights: Array, candidates: Array) -> Array:
        """A cosine channel for each field."""
        (people, weighings, _), width = weights.shape, self.ids.shape[1]
        known = self.ids.take(films, 0).reshape(people, -1)
        offered = self.ids.take(candidates, 0).reshape(people, -1)
        amounts = (weights[..., None] * self.weights.take(films, 0)[:, None]).reshape(people, weighings, -1)
        # Each term is renumbered as one of its places among the candidates' terms.
        known_at, offered_at = np.empty(known.shape, np.intp), np.empty(offered.shape, np.intp)
        for person in range(people):
            places = first_places(offered[person], self.size)
            known_at[person], offered_at[person] = places.take(known[person]), places.take(offered[person])
        shift = np.arange(people)[:, None] * offered.shape[1]
        known_at += shift
        offered_at += shift
        shared = np.flatnonzero((known_at >= shift) & (known_at < shift + offered.shape[1]) & (known > 0))
        shared = shared[offered.take(known_at.take(shared)) == known.take(shared)]
        profile, places = np.zeros((weighings, offered.size), np.float32), known_at.take(shared)
        for sums, amount in zip(profile, amounts.transpose(1, 0, 2).reshape(weighings, -1), strict=True):
            np.add.at(sums, places, amount.take(shared))
        products = profile.take(offered_at, 1).reshape(weighings, people, -1, width) * self.weights.take(candidates, 0)
        cosines: Array = (products.reshape(-1, width) @ self.fields.T).reshape(*products.shape[:3], -1)
        return cosines.transpose(1, 3, 0, 2)
