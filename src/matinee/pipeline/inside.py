"""Looking inside a method: its vectors, and its scores for every pair of some films."""

import numpy as np

from matinee.data.arrays import Array, Sparse
from matinee.data.errors import MatineeError
from matinee.data.options import SimilarOptions
from matinee.data.progress import track
from matinee.data.vectors import FilmVectors, SimilarityMatrix
from matinee.models.fitted import Fitted
from matinee.pipeline.methods import any_method, similar_method

MAX_MATRIX_FILMS = 5000
BLOCK = 50_000  # pairs of films scored at a time


def film_vectors(fitted: Fitted, films: Array, options: SimilarOptions, notes: list[str]) -> FilmVectors:
    values, vocabulary = any_method(fitted, options).vectors(films)
    matrix = values.to_scipy(len(vocabulary)).sorted_indices() if isinstance(values, Sparse) else np.array(values)
    return FilmVectors([fitted.films[row] for row in films], matrix, list(vocabulary), notes)


def similarity_matrix(fitted: Fitted, films: Array, options: SimilarOptions, notes: list[str]) -> SimilarityMatrix:
    if len(films) > MAX_MATRIX_FILMS:
        raise MatineeError(f"A similarity matrix has at most {MAX_MATRIX_FILMS:,} films, not {len(films):,}.")
    method = similar_method(fitted, options)
    matrix = np.zeros((len(films), len(films)))
    step = max(1, BLOCK // max(1, len(films)))
    for first in track("Comparing", range(0, len(films), step)):
        matrix[first : first + step] = method.pairwise(films[first : first + step], films)
    return SimilarityMatrix([fitted.films[row] for row in films], matrix, notes)
