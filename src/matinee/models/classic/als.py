"""Matrix factorisation by implicit alternating least squares (Hu, Koren and Volinsky 2008)."""

import numpy as np

from matinee.data.arrays import Array, Arrays, Sparse
from matinee.data.progress import track
from matinee.data.ratings import Ratings
from matinee.data.reasons import Reason
from matinee.data.splice import resized
from matinee.data.vectors import Vectors
from matinee.kernels.sparse import transposed
from matinee.models.classic.common import learnt_from_ratings, preference, reasons_from
from matinee.models.fitted import Fitted
from matinee.models.methods import Recommender

FACTORS = 64
ITERATIONS = 10
UNOBSERVED_WEIGHT = 0.3  # of the pull of every score towards 0
L2 = 0.4  # times the fourth root of the number of ratings
L2_PER_RATING = 0.02  # of the person or film
INITIAL_NORM = 0.1  # of a film's random factors


def regularisation(lengths: Array | int, fitted: Fitted) -> Array:
    return np.asarray(L2 * len(fitted.ratings.films) ** 0.25 + L2_PER_RATING * lengths, np.float32)


def fit(fitted: Fitted) -> Arrays:
    from matinee.kernels.als import improve

    def solve(factors: Array, rows: Sparse, fixed: Array) -> None:
        improve(factors, rows, fixed, _gramian(fixed), regularisation(np.diff(rows.indptr), fitted))

    by_person = fitted.ratings.matrix(preference(fitted.ratings.stars))
    by_film = transposed(by_person, len(fitted.films))
    user_factors = np.zeros((len(by_person), FACTORS), np.float32)
    rng = np.random.default_rng(0)
    item_factors = rng.normal(0, INITIAL_NORM / FACTORS**0.5, (len(by_film), FACTORS)).astype(np.float32)
    for _ in track("Fitting factors", range(ITERATIONS)):
        solve(user_factors, by_person, fixed=item_factors)
        solve(item_factors, by_film, fixed=user_factors)
    return {"item_factors": item_factors, "gramian": _gramian(item_factors)}


def _gramian(factors: Array) -> Array:
    gramian: Array = UNOBSERVED_WEIGHT * factors.T @ factors
    return gramian


class ALS(Recommender):
    """A person's factors are solved for when they ask, so anyone can."""

    def __init__(self, fitted: Fitted) -> None:
        arrays = learnt_from_ratings("factors", fitted, fit)
        self.fitted = fitted
        self.gramian = arrays["gramian"]
        self.item_factors = arrays["item_factors"]
        if fitted.built:
            self.item_factors = resized(self.item_factors, len(fitted.films))

    def score(self, people: Ratings) -> Array:
        user_factors = np.empty((len(people), len(self.gramian)), np.float32)
        preferences = people.matrix(preference(people.stars))
        for person in range(len(people)):
            films, targets = preferences.row(person)
            user_factors[person] = np.linalg.solve(self._normal_matrix(films), targets @ self.item_factors[films])
        return np.asarray(user_factors @ self.item_factors.T)

    def explain(self, person: Ratings, films: Array) -> list[Reason]:
        whitened = np.linalg.solve(self._normal_matrix(person.films), self.item_factors[films].T)
        similarities = self.item_factors[person.films] @ whitened
        return reasons_from(self.fitted, person[0], films, similarities.T)

    def vectors(self, films: Array) -> Vectors:
        return Vectors.dense(self.item_factors[films])

    def _normal_matrix(self, films: Array) -> Array:
        """The left side of the normal equations for someone who watched these films."""
        watched = self.item_factors[films]
        matrix: Array = watched.T @ watched + self.gramian
        matrix[np.diag_indices_from(matrix)] += regularisation(len(films), self.fitted)
        return matrix
