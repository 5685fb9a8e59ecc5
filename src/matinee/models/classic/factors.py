"""Matrix factorisation by implicit alternating least squares."""

import numpy as np

from matinee.data.arrays import Array, Arrays
from matinee.data.progress import track
from matinee.data.ratings import Ratings, Taste
from matinee.kernels.sparse import transposed
from matinee.models.classic.common import because, pull, ratings_for
from matinee.models.fitted import Fitted

FACTORS = 64
ROUNDS = 10
UNSEEN = 0.3  # the weight of the pull of every score towards 0
L2 = 0.4  # times the fourth root of the number of ratings
L2_EACH = 0.02  # more for each rating of the person or film


def penalties(lengths: Array | int, fitted: Fitted) -> Array:
    return np.asarray(L2 * len(fitted.ratings.films) ** 0.25 + L2_EACH * lengths, np.float32)


def fit(fitted: Fitted) -> Arrays:
    from matinee.kernels.als import improve

    by_person = fitted.ratings.matrix(pull(fitted.ratings.stars))
    by_film = transposed(by_person, len(fitted.films))
    people = np.zeros((len(by_person), FACTORS), np.float32)
    films = np.random.default_rng(0).normal(0, 0.1 / FACTORS**0.5, (len(by_film), FACTORS)).astype(np.float32)
    for _ in track("Fitting factors", range(ROUNDS)):
        for factors, rows, fixed in (people, by_person, films), (films, by_film, people):
            improve(factors, rows, fixed, UNSEEN * fixed.T @ fixed, penalties(np.diff(rows.starts), fitted))
    return {"films": films, "shared": UNSEEN * films.T @ films}


class Factors:
    def __init__(self, fitted: Fitted) -> None:
        ratings_for("factors", fitted)
        arrays = fitted.kept("factors", lambda: fit(fitted))
        self.fitted, self.films, self.shared = fitted, arrays["films"], arrays["shared"]

    def score(self, people: Ratings) -> Array:
        tastes, pulls = np.empty((len(people), len(self.shared)), np.float32), people.matrix(pull(people.stars))
        for person in range(len(people)):
            films, targets = pulls.row(person)
            tastes[person] = np.linalg.solve(self._system(films), targets @ self.films[films])
        return np.asarray(tastes @ self.films.T)

    def why(self, taste: Taste, film: int) -> str:
        closeness = self.films[taste.films] @ np.linalg.solve(self._system(taste.films), self.films[film])
        return because(self.fitted, taste, closeness)

    def _system(self, films: Array) -> Array:
        known = self.films[films]
        system: Array = known.T @ known + self.shared
        system[np.diag_indices_from(system)] += penalties(len(films), self.fitted)
        return system
