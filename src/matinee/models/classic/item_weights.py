"""What item kNN, EASE and RP3beta share: a sparse matrix of how much each film speaks for others."""

from dataclasses import replace
from typing import ClassVar

import numpy as np

from matinee.data.arrays import Array, Sparse
from matinee.data.ratings import Ratings
from matinee.data.reasons import Reason
from matinee.data.vectors import Vectors
from matinee.kernels.sparse import product
from matinee.models.classic.common import learnt_from_ratings, preference, reasons_from
from matinee.models.fitted import Fitted
from matinee.models.methods import Recommender


class ItemWeights(Recommender):
    name: ClassVar[str]

    def __init__(self, fitted: Fitted) -> None:
        built = Sparse(**learnt_from_ratings(self.name, fitted, lambda fitted: self.fit(fitted).arrays()))
        self.fitted = fitted
        added_live = len(fitted.films) - len(built)
        self.table = replace(built, indptr=np.pad(built.indptr, (0, added_live), "edge"))

    @staticmethod
    def fit(fitted: Fitted) -> Sparse:
        """Films by films."""
        raise NotImplementedError

    def score(self, people: Ratings) -> Array:
        return product(people.matrix(preference(people.stars)), self.table, len(self.table))

    def vectors(self, films: Array) -> Vectors:
        """How much each of these films speaks for every other, by id."""
        return Vectors(self.table.take(films), self.fitted.films.text("id"))

    def explain(self, person: Ratings, films: Array) -> list[Reason]:
        history = self.table.take(person.films)
        owners = history.owners()
        weights = [np.bincount(owners, history.data * (history.indices == film), len(history)) for film in films]
        return reasons_from(self.fitted, person[0], films, np.array(weights))
