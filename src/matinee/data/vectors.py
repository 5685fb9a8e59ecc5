"""What a method sees: films' vectors, the matrix of their similarities, and the working of one score."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from matinee.data.arrays import Array, Sparse
from matinee.data.errors import MatineeError
from matinee.data.films import Film
from matinee.data.reasons import counted

MAX_FRAME_CELLS = 50_000_000


class Vectors(NamedTuple):
    """Films by terms, as a method holds them. A term is a word, a rater, a genre, another film or a dimension."""

    values: Sparse | Array
    vocabulary: Sequence[str]

    @classmethod
    def dense(cls, values: Array) -> "Vectors":
        return cls(values, [f"dimension {number}" for number in range(values.shape[1])])

    def row(self, row: int) -> tuple[Array, Array]:
        """The terms that a film has, and their values."""
        if isinstance(self.values, Sparse):
            return self.values.row(row)
        terms = np.flatnonzero(self.values[row])
        return terms, self.values[row, terms]


@dataclass(frozen=True, eq=False, repr=False)
class FilmVectors:
    films: list[Film]
    matrix: Any  # films by vocabulary: SciPy's sparse array, or NumPy's for learned vectors
    vocabulary: list[str]
    notes: list[str] = field(default_factory=list)

    def to_pandas(self) -> Any:
        """Without the terms that none of these films has."""
        import pandas as pd

        used = np.flatnonzero(abs(self.matrix).sum(axis=0))
        if len(self.films) * len(used) > MAX_FRAME_CELLS:
            raise MatineeError(
                f"{len(self.films):,} films by {len(used):,} terms is too much for a data frame. "
                "Ask for fewer films, or use .matrix."
            )
        values = self.matrix[:, used]
        if not isinstance(values, np.ndarray):
            values = values.toarray()
        return pd.DataFrame(values, _labels(self.films), [self.vocabulary[term] for term in used])

    def __repr__(self) -> str:
        return f"<FilmVectors: {counted(len(self.films))} by {counted(len(self.vocabulary), 'term')}>"


@dataclass(frozen=True, eq=False, repr=False)
class SimilarityMatrix:
    films: list[Film]
    matrix: Array  # films by films; 0 where two have nothing in common
    notes: list[str] = field(default_factory=list)

    def to_pandas(self) -> Any:
        import pandas as pd

        return pd.DataFrame(self.matrix, _labels(self.films), _labels(self.films))

    def __repr__(self) -> str:
        return f"<SimilarityMatrix of {counted(len(self.films))}>"


class SharedTerm(NamedTuple):
    term: str
    x: float  # in the first film
    y: float
    product: float


@dataclass(frozen=True)
class Working:
    """How the score of two films follows from their vectors, x and y."""

    shared: list[SharedTerm]  # the largest product first
    dot: float
    norms: tuple[float, float]
    formula: str = "x·y / (|x| |y|)"

    @classmethod
    def of(cls, pair: Vectors) -> "Working":
        x_terms, x = pair.row(0)
        y_terms, y = pair.row(1)
        terms, in_x, in_y = np.intersect1d(x_terms, y_terms, assume_unique=True, return_indices=True)
        columns = zip(terms.tolist(), x[in_x].tolist(), y[in_y].tolist(), strict=True)
        shared = [SharedTerm(pair.vocabulary[term], first, second, first * second) for term, first, second in columns]
        shared.sort(key=lambda each: (-each.product, each.term))
        norms = (_norm(x), _norm(y))
        return cls(shared, sum((each.product for each in shared), 0.0), norms)


def _norm(values: Array) -> float:
    return float(np.linalg.norm(values.astype(float)))


def _labels(films: Iterable[Film]) -> list[str]:
    return list(map(str, films))
