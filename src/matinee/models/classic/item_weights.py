"""What item kNN, EASE and RP3beta share: a sparse table of how much each film speaks for others."""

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
        table = Sparse(**learnt_from_ratings(self.name, fitted, lambda built: self.fit(built).arrays()))
        self.fitted = fitted
        self.table = replace(table, indptr=np.pad(table.indptr, (0, len(fitted.films) - len(table)), "edge"))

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
        own = self.table.take(person.films)
        owners = own.owners()
        closeness = [np.bincount(owners, own.data * (own.indices == film), len(own)) for film in films]
        return reasons_from(self.fitted, person[0], films, np.array(closeness))
