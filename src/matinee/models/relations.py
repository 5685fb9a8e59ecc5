"""The three ways in which a model stores how films relate: embeddings, neighbours and term vectors.

Each has one or more channels, and the person's affinity for a film is the weighted sum, over their history, of how
each of its films relates to that one. So a new person needs no fitting.
"""

from dataclasses import dataclass, field
from typing import Any, Protocol, Self

import numpy as np

from matinee.data.arrays import Array
from matinee.data.selection import Selection
from matinee.kernels import lookups
from matinee.kernels.top import highest

SEARCHED = 2048  # the best-known films among which embeddings look for a film's nearest
# Retrieval follows about so many links for one person. A long history finds the same films by its strongest few.
SCANNED_LINKS, MIN_DEPTH = 5000, 16


def unit(vectors: Array) -> tuple[Array, Array]:
    """Rows scaled to length one, and their norms."""
    norms = np.sqrt(np.einsum("ij,ij->i", vectors, vectors))
    unit_vectors = vectors / np.maximum(norms, 1e-12)[:, None]
    return unit_vectors.astype(np.float32, copy=False), norms.astype(np.float32)


def as_index(rows: Array) -> Array | slice:
    """Rising rows as a slice if they are the first ones, which spares a copy."""
    return slice(len(rows)) if len(rows) and rows[-1] == len(rows) - 1 else rows


@dataclass(frozen=True, eq=False)
class Query:
    """Weighted sets of films."""

    films: Array  # people by films
    weights: Array  # people by weightings by films
    memo: dict[Any, Any] = field(default_factory=dict, kw_only=True)  # what retrieval and ranking both need

    @classmethod
    def each(cls, films: Array) -> "Query":
        """Each film on its own."""
        return Query(films[:, None], np.ones((len(films), 1, 1), np.float32))


class Pool:
    """Rising rows of a catalogue of `size` films, to retrieve from.

    Scores of a pool have a column for each of its films, and a last one that takes all other films.
    """

    def __init__(self, films: Array, size: int) -> None:
        self.films = films
        self.columns = np.full(size, len(films), np.int32)
        self.columns[films] = np.arange(len(films))
        self.memo: dict[Any, Any] = {}

    def __len__(self) -> int:
        return len(self.films)


class Table(Protocol):
    def pairs(self, films: Array, others: Array) -> Array:
        """Channels by films by others."""

    def affinity(self, query: Query, candidates: Array) -> Array:
        """People by channels by weightings by candidates, for people by candidates."""


class SearchableTable(Table, Protocol):
    def scan(self, query: Query, mix: Array, channel: int, pool: Pool, scores: Array) -> None:
        """Add to a pool's scores the affinity in one channel, for this mix of the weightings."""

    def nearest(self, films: Array, selection: Selection, count: int) -> Array:
        """Films by about `count` others that are likely to be their closest."""


@dataclass(frozen=True, eq=False)
class Embeddings:
    """A vector for each film. The channels are the cosine and, given norms, the dot product."""

    unit_vectors: Array
    norms: Array | None = None  # films by (in a history, as a candidate)

    def pairs(self, films: Array, others: Array) -> Array:
        cosines: Array = self.unit_vectors.take(films, 0) @ self.unit_vectors.take(others, 0).T
        if self.norms is None:
            return cosines[None]
        return np.array([cosines, cosines * self.norms[films, :1] * self.norms[:, 1][others]])

    def user_vectors(self, query: Query) -> Array:
        """People by channels by weightings by dimensions."""
        if self not in query.memo:
            weights = query.weights
            if self.norms is not None:
                weights = np.concatenate([weights, weights * self.norms[:, 0][query.films][:, None]], 1)
            sums = weights @ self.unit_vectors.take(query.films, 0)
            query.memo[self] = sums.reshape(len(sums), -1, query.weights.shape[1], sums.shape[-1])
        users: Array = query.memo[self]
        return users

    def affinity(self, query: Query, candidates: Array) -> Array:
        users = self.user_vectors(query)
        sums: Array = users.reshape(len(users), -1, users.shape[-1]) @ self.unit_vectors.take(candidates, 0).mT
        sums = sums.reshape(*users.shape[:3], -1)
        if self.norms is not None:
            sums[:, 1] *= self.norms[:, 1][candidates][:, None]
        return sums

    def scan(self, query: Query, mix: Array, channel: int, pool: Pool, scores: Array) -> None:
        if (self, channel) not in pool.memo:
            vectors = self.unit_vectors[as_index(pool.films)]
            if channel and self.norms is not None:
                vectors = vectors * self.norms[pool.films, 1:]
            pool.memo[self, channel] = vectors
        scores[:, :-1] += mix @ self.user_vectors(query)[:, channel] @ pool.memo[self, channel].T

    def nearest(self, films: Array, selection: Selection, count: int) -> Array:
        searched = selection.rows[: max(SEARCHED, count + 1)]
        if (self, len(searched)) not in selection.prepared:
            selection.prepared[self, len(searched)] = self.unit_vectors[as_index(searched)]
        cosines = self.unit_vectors[films] @ selection.prepared[self, len(searched)].T
        nearest: Array = searched[highest(cosines, count)]
        return nearest


@dataclass(frozen=True, eq=False)
class Head:
    """The films that a dense films-by-films matrix covers, numbered from 0. All others share the next number."""

    members: Array  # rising rows of the catalogue
    slots: Array  # the number of each film, up to one past the last member

    @classmethod
    def of(cls, members: Array) -> Self:
        slots = np.full(members.max(initial=-1) + 2, len(members), np.int32)
        slots[members] = np.arange(len(members))
        return cls(members.astype(np.int32), slots)

    @classmethod
    def most_watched(cls, watched: Array, size: int) -> Self:
        return cls.of(np.sort(np.argsort(-watched, kind="stable")[:size]))

    def __len__(self) -> int:
        return len(self.members)

    def number(self, films: Array) -> Array:
        return self.slots.take(films, mode="clip")


@dataclass(frozen=True, eq=False)
class ItemNeighbours(Head):
    """For each film of a head, its strongest weights on others of it. A last, empty row stands for all other films."""

    indices: Array
    weights: Array

    @classmethod
    def within(cls, head: Head, indices: Array, weights: Array) -> Self:
        empty_row = ((0, 1), (0, 0))
        return cls(head.members, head.slots, np.pad(indices, empty_row).astype(np.uint16), np.pad(weights, empty_row))

    def pairs(self, films: Array, others: Array) -> Array:
        return self._pairs(films[None], others[None])

    def affinity(self, query: Query, candidates: Array) -> Array:
        sums: Array = query.weights @ self._pairs(query.films, candidates)
        return sums[:, None]

    def scan(self, query: Query, mix: Array, channel: int, pool: Pool, scores: Array) -> None:
        if self not in pool.memo:
            columns = pool.columns[self.members]
            pool.memo[self] = columns if (columns < len(pool)).any() else None
        if pool.memo[self] is not None:
            table = (self.indices, self.weights, pool.memo[self])
            weights = mix @ query.weights
            depths = np.maximum(SCANNED_LINKS // ((weights != 0).sum(1) + 1), MIN_DEPTH)
            depths = np.minimum(depths, self.indices.shape[1])
            lookups.spread_links(table, self.number(query.films), weights, depths, scores)

    def nearest(self, films: Array, selection: Selection, count: int) -> Array:
        kept = count if selection.whole else None
        return self.members.take(self.indices[self.number(films), :kept])

    def _pairs(self, films: Array, others: Array) -> Array:
        pairs = np.zeros((*films.shape, 1 + others.shape[1]), np.float32)
        lookups.pair_links((self.indices, self.weights), self.number(films), self.number(others), pairs)
        return pairs[..., 1:]


@dataclass(frozen=True, eq=False)
class TermVectors:
    """A fixed number of terms for each film, side by side by field. Each field's cosine is a channel."""

    ids: Array  # films by columns; 0 pads, with no weight
    weights: Array  # of length one within each field
    fields: Array  # fields by columns: 1 where the column belongs to the field
    vocabulary_size: int

    def pairs(self, films: Array, others: Array) -> Array:
        if len(others) < len(films):  # the work grows with the square of the films
            return self.pairs(others, films).mT
        one_by_one = Query(films[None], np.eye(len(films), dtype=np.float32)[None])
        cosines: Array = self.affinity(one_by_one, others[None])[0]
        return cosines

    def affinity(self, query: Query, candidates: Array) -> Array:
        people, weightings, _ = query.weights.shape
        width = self.ids.shape[1]
        products = np.empty((people, weightings, candidates.shape[1] * width), np.float32)
        table = (self.ids, self.weights, self.vocabulary_size)
        lookups.match_terms(table, query.films, query.weights, candidates, products)
        cosines: Array = self.fields @ products.reshape(people, -1, width).mT
        return cosines.reshape(people, -1, weightings, candidates.shape[1])
