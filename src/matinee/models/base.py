"""What a model of the default method is. A subclass of `Model` that is registered is used by every stage."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar, NamedTuple, cast

import numpy as np

from matinee.data.arrays import Array, Arrays, strip_prefix
from matinee.data.films import Film, Films
from matinee.data.selection import Selection
from matinee.data.splice import resized
from matinee.models.fitted import Fitted
from matinee.models.histories import WEIGHTINGS, Histories
from matinee.models.partitions import PartitionedRatings
from matinee.models.relations import Pool, Query, SearchableTable, Table


@dataclass(frozen=True)
class Signal:
    """One way in which two films relate, and what each stage makes of it."""

    name: str
    weightings: Sequence[str] = WEIGHTINGS  # the rankers get a feature for each, named "signal/weighting"
    needs_ratings: bool = False  # it says nothing of a film that has none, even with the cold-start model's guesses
    sequential: bool = False  # it says what comes next, and is only for the ranker of `--recent`
    from_guide: bool = False  # in the prior ranker it takes over from the others, for the films that it knows
    retrieval_weight: float = 0  # in retrieving candidates for a learned ranker
    prior_weight: float = 0  # in the prior ranker, and in retrieving for it
    similarity_weight: float = 0  # in `similar` and `compare`
    finds_similar: bool = False  # `similar` takes candidates from it
    tie: float = math.inf  # the value from which this alone makes one film a reason for another
    phrase: str = ""  # what a reason says of two films that are alike in it
    phrase_from: float = 0  # the value from which that is true
    salience: float = 1  # how much that tells a reader, for its share of the similarity; the most telling comes first


@dataclass(frozen=True)
class Feature:
    """One input of the rankers."""

    name: str
    needs_ratings: bool = False
    sequential: bool = False
    prior_weight: float = 0
    learned: bool = True  # false for one that only the prior ranker reads


class Relation(NamedTuple):
    table: Table
    signals: Sequence[Signal]  # one for each of its channels


@dataclass(frozen=True)
class FilmUpdate:
    """Films that were added or changed after the build."""

    fresh: Films
    rows: Array  # where they go, rising
    order: Array  # for each row of the new catalogue, its place among the old films followed by the fresh
    fitted: Fitted  # with the new catalogue, and the models before this one already extended

    def merged(self, old: Array, fresh: Array) -> Array:
        """An array with a row for each film of the new catalogue."""
        merged = resized(old, len(self.order))
        merged[self.rows] = fresh
        return merged


class Model:
    """A subclass gives `name`, `fit` and `extend`, and `relations`, `features` or both. The rest has defaults."""

    name: ClassVar[str]  # its arrays are stored under it
    version: ClassVar[int] = 1  # raise it when `fit` changes, and libraries fit themselves again
    needs_ratings: ClassVar[bool] = False  # if so, it is also fitted without each round's held-out ratings
    requires: ClassVar[tuple[type["Model"], ...]] = ()  # the models that `fit` reads
    reads_guesses: ClassVar[bool] = False  # it is fitted again, from other models alone, after the cold-start guesses

    features: Sequence[Feature] = ()  # beside those that its relations give

    def __init__(self, fitted: Fitted) -> None:
        self.fitted = fitted
        self.arrays = strip_prefix(self.name, fitted.arrays)

    @classmethod
    def is_in(cls, fitted: Fitted) -> bool:
        return cls.name in fitted.cached(_prefixes)

    # Fitting

    @classmethod
    def fit(cls, fitted: Fitted, ratings: PartitionedRatings) -> Arrays:
        """Its arrays; none if this library gives it nothing to learn from."""
        raise NotImplementedError

    @classmethod
    def recount(cls, fitted: Fitted, ratings: PartitionedRatings) -> Arrays:
        """The arrays that must count every rating, where a fit without the held-out ones goes on to serve."""
        return {}

    @classmethod
    def signature(cls) -> str:
        """Changes whenever `fit` would give other arrays."""
        return f"{cls.name} {cls.version}"

    def extend(self, update: FilmUpdate) -> Arrays:
        """The arrays that change when films are added or changed, with nothing fitted again."""
        return {}

    def cold_start_targets(self, films: Array) -> Array:
        """Films by the numbers that the cold-start model is to guess for films with no ratings."""
        return np.empty((len(films), 0), np.float32)

    def with_guesses(self, films: Array, guesses: Array) -> Arrays:
        """The arrays that change when these films get such guesses."""
        return {}

    # Picks for people

    @cached_property
    def relations(self) -> Sequence[Relation]:
        return ()

    def feature_values(self, histories: Histories, candidates: Array) -> Array:
        """People by `features` by candidates."""
        raise NotImplementedError

    def retrieve(
        self, histories: Histories, mix: Array, weight_of: Callable[[Signal], float], pool: Pool, scores: Array
    ) -> None:
        """Add to a pool's scores each signal's affinity times its weight, for this mix of the weightings."""
        for table, signals in self.relations:
            for channel, signal in enumerate(signals):
                if weight := weight_of(signal):
                    cast(SearchableTable, table).scan(histories, mix * weight, channel, pool, scores)

    # Films like one

    @cached_property
    def aspects(self) -> Sequence[Signal]:
        """The respects in which it compares two films."""
        return [signal for _, signals in self.relations for signal in signals if signal.similarity_weight]

    def similarity(self, films: Array, others: Array) -> Array:
        """Aspects by films by each film's others, from 0 to 1."""
        values = []
        for table, signals in self.relations:
            if channels := [channel for channel, signal in enumerate(signals) if signal.similarity_weight]:
                values.append(table.affinity(Query.each(films), others)[:, channels, 0].swapaxes(0, 1))
        return np.concatenate(values).clip(0, 1)

    def confidence(self, films: Array) -> Array:
        """How far it knows each film, from 0 to 1: in the shape of `films`, or aspects by that."""
        return np.ones(films.shape, np.float32)

    def similar_candidates(self, films: Array, selection: Selection, count: int) -> list[Array]:
        """Arrays of films by others that may be like them."""
        tables = [table for table, signals in self.relations if any(signal.finds_similar for signal in signals)]
        return [cast(SearchableTable, table).nearest(films, selection, count) for table in tables]

    def describe(self, signal: Signal, value: float, film: Film, other: Film) -> str:
        """What `film` has in common with `other` in one signal; nothing if that is not worth saying."""
        return signal.phrase if value > signal.phrase_from else ""


def _prefixes(fitted: Fitted) -> set[str]:
    return {name.partition(".")[0] for name in fitted.arrays}
