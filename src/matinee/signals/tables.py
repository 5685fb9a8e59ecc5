"""The shapes in which signals store how films relate: vectors, links and terms.

Each answers two questions. `pairs(films, others)` is channels by films by others: how each film relates to each other.
`affinity(films, weights, candidates)` is the weighted sum of that over a history, without working out every pair. It
takes people by films, people by weighings by films and people by candidates, and gives people by channels by weighings
by candidates.
"""

from dataclasses import dataclass

import numpy as np

from matinee.data.arrays import Array


def unit(vectors: Array) -> tuple[Array, Array]:
    """Rows scaled to length one, and their lengths."""
    lengths = np.sqrt(np.einsum("ij,ij->i", vectors, vectors))
    return (vectors / np.maximum(lengths, 1e-12)[:, None]).astype(np.float32, copy=False), lengths.astype(np.float32)


@dataclass(frozen=True)
class Vectors:
    """A direction for each film. With lengths, films count unequally as evidence and as candidates."""

    directions: Array
    lengths: Array | None = None  # films by (as evidence, as candidate)

    def taste(self, films: Array, weights: Array) -> Array:
        scaled = weights if self.lengths is None else weights * self.lengths[:, 0][films][:, None]
        tastes: Array = scaled @ self.directions.take(films, 0)
        return tastes

    def pairs(self, films: Array, others: Array) -> Array:
        """The cosine channel and, with lengths, the dot product's."""
        cosines: Array = self.directions.take(films, 0) @ self.directions.take(others, 0).T
        if self.lengths is None:
            return cosines[None]
        return np.array([cosines, cosines * self.lengths[films, :1] * self.lengths[:, 1][others]])

    def affinity(self, films: Array, weights: Array, candidates: Array) -> Array:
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

    def spread(self, films: Array, weights: Array) -> Array:
        """People by rows: the summed links to every film, for one weighing."""
        targets, strengths = self.targets.take(films, 0, mode="clip"), self.strengths.take(films, 0, mode="clip")
        strengths *= weights[:, :, None]
        sums = np.zeros((len(films), len(self.targets)), np.float32)
        for person, own in enumerate(sums):
            np.add.at(own, targets[person].ravel(), strengths[person].ravel())
        return sums

    def _pairs(self, films: Array, others: Array) -> Array:
        """People by films by others."""
        (people, width), (height, depth) = others.shape, self.targets.shape
        targets = self.targets.take(films, 0, mode="clip")
        numbers = np.zeros((people, height), np.min_scalar_type(width))  # of the others, from 1
        numbers[np.arange(people)[:, None], np.minimum(others, height - 1)] = np.arange(1, width + 1)
        reached = np.empty(targets.shape, numbers.dtype)
        for person, own in enumerate(numbers):
            own.take(targets[person], out=reached[person], mode="clip")
        links = np.flatnonzero(reached > 0)
        pairs = np.zeros((*films.shape, width), np.float32)
        strengths = self.strengths.take(films, 0, mode="clip").take(links)
        pairs.ravel()[links // depth * width + reached.take(links) - 1] = strengths
        return pairs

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

    def _join(self, films: Array, others: Array) -> tuple[Array, Array, Array]:
        """Renumbers each term of a person's `others` as one of its places among them.

        Gives which of the films' terms the others have too, their new numbers, and those of the others' terms.
        """
        known, offered = (self.ids.take(rows, 0).reshape(len(rows), -1) for rows in (films, others))
        known_at, offered_at = np.empty(known.shape, np.int32), np.empty(offered.shape, np.int32)
        places = np.empty(self.size, np.int32)  # junk, which is found out below: clearing it would cost more
        for person, numbers in enumerate(np.arange(offered.size, dtype=np.int32).reshape(offered.shape)):
            places[offered[person]] = numbers
            known_at[person], offered_at[person] = places.take(known[person]), places.take(offered[person])
        first = np.arange(0, offered.size, offered.shape[1], dtype=np.int32)[:, None]
        own = (known_at - first).view(np.uint32) < offered.shape[1]
        shared = np.flatnonzero((offered.take(known_at, mode="clip") == known) & own & (known > 0))
        return shared, known_at.take(shared), offered_at

    def _cosines(self, profiles: Array, offered_at: Array, others: Array) -> Array:
        """People by fields by profiles by others."""
        products = profiles.take(offered_at, 1).reshape(len(profiles), *others.shape, -1)
        products *= self.weights.take(others, 0)
        cosines: Array = self.fields @ products.reshape(-1, products.shape[3]).T
        return cosines.reshape(-1, *products.shape[:3]).transpose(2, 0, 1, 3)

    def pairs(self, films: Array, others: Array) -> Array:
        """A cosine channel for each field. Quickest with the fewer films as `others`."""
        shared, places, offered_at = self._join(films[None], others[None])
        profiles = np.zeros((len(films), offered_at.size), np.float32)
        profiles[shared // self.ids.shape[1], places] = self.weights.take(films, 0).take(shared)
        cosines: Array = self._cosines(profiles, offered_at, others[None])[0]
        return cosines

    def affinity(self, films: Array, weights: Array, candidates: Array) -> Array:
        shared, places, offered_at = self._join(films, candidates)
        amounts = weights.transpose(1, 0, 2).reshape(weights.shape[1], -1).take(shared // self.ids.shape[1], 1)
        amounts *= self.weights.take(films, 0).take(shared)
        profiles = np.zeros((len(amounts), offered_at.size), np.float32)
        for profile, amount in zip(profiles, amounts, strict=True):
            np.add.at(profile, places, amount)
        return self._cosines(profiles, offered_at, candidates)
