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
UNSEEN = 0.3  # the weight of the pull of every score towards 0
L2 = 0.4  # times the fourth root of the number of ratings
L2_EACH = 0.02  # more for each rating of the person or film


def penalties(lengths: Array | int, fitted: Fitted) -> Array:
    return np.asarray(L2 * len(fitted.ratings.films) ** 0.25 + L2_EACH * lengths, np.float32)


def fit(fitted: Fitted) -> Arrays:
    from matinee.kernels.als import improve

    def solve(factors: Array, rows: Sparse, fixed: Array) -> None:
        improve(factors, rows, fixed, UNSEEN * fixed.T @ fixed, penalties(np.diff(rows.indptr), fitted))

    by_person = fitted.ratings.matrix(preference(fitted.ratings.stars))
    by_film = transposed(by_person, len(fitted.films))
    people = np.zeros((len(by_person), FACTORS), np.float32)
    films = np.random.default_rng(0).normal(0, 0.1 / FACTORS**0.5, (len(by_film), FACTORS)).astype(np.float32)
    for _ in track("Fitting factors", range(ITERATIONS)):
        solve(people, by_person, fixed=films)
        solve(films, by_film, fixed=people)
    return {"item_factors": films, "gramian": UNSEEN * films.T @ films}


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
            user_factors[person] = np.linalg.solve(self._system(films), targets @ self.item_factors[films])
        return np.asarray(user_factors @ self.item_factors.T)

    def explain(self, person: Ratings, films: Array) -> list[Reason]:
        whitened = np.linalg.solve(self._system(person.films), self.item_factors[films].T)
        closeness = self.item_factors[person.films] @ whitened
        return reasons_from(self.fitted, person[0], films, closeness.T)

    def vectors(self, films: Array) -> Vectors:
        return Vectors.dense(self.item_factors[films])

    def _system(self, films: Array) -> Array:
        known = self.item_factors[films]
        system: Array = known.T @ known + self.gramian
        system[np.diag_indices_from(system)] += penalties(len(films), self.fitted)
        return system
