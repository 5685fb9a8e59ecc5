"""Everything the signals say about candidates for a person, as one named stack of features."""

import numpy as np

from matinee.data.arrays import Array, under
from matinee.data.ratings import Ratings
from matinee.signals import popularity
from matinee.signals.content import Content
from matinee.signals.histories import WEIGHINGS, Histories
from matinee.signals.model import Model
from matinee.signals.tables import Links, Terms, Vectors


class Evidence:
    def __init__(self, model: Model) -> None:
        def tables(shape: str) -> dict[str, dict[str, Array]]:
            arrays = under(shape, model.arrays)
            return {name: under(name, arrays) for name in sorted({key.partition(".")[0] for key in arrays})}

        self.content = model.part(Content)
        self.popularity = popularity.Popularity(under("popularity", model.arrays))
        self.vectors = {name: Vectors(**arrays) for name, arrays in tables("vectors").items()}
        self.links = {name: Links(**arrays) for name, arrays in tables("links").items()}
        self.tables: list[Vectors | Links | Terms] = [*self.vectors.values(), *self.links.values(), self.content.personal]
        self.channels = [
            *(f"{name} {kind}" for name, v in self.vectors.items() for kind in ["cosine", "dot"][: 1 + (v.lengths is not None)]),
            *self.links,
            *self.content.personal_fields,
        ]
        self.names = [f"{channel}/{weighing}" for channel in self.channels for weighing in WEIGHINGS]
        self.names += popularity.FEATURES

    def histories(self, people: Ratings) -> Histories:
        return Histories.of(people, self.popularity.usual_stars)

    def affinity(self, films: Array, weights: Array, candidates: Array) -> Array:
        """People by channels by weighings by candidates."""
        return np.concatenate([table.affinity(films, weights, candidates) for table in self.tables], 1)

    def features(self, people: Histories, candidates: Array) -> Array:
        """People by names by candidates."""
        affinity = self.affinity(people.films, people.weights, candidates).reshape(len(people), -1, candidates.shape[1])
        return np.concatenate([affinity, self.popularity.features(people, candidates)], 1)
