"""Everything the signals say about candidates for a person, as one named stack of features."""

import numpy as np

from matinee.data.arrays import Array, under
from matinee.data.ratings import Ratings
from matinee.signals import popularity
from matinee.signals.content import Content
from matinee.signals.histories import WEIGHINGS, Histories
from matinee.signals.model import Model
from matinee.signals.tables import Links, Terms, Vectors

# How far a shared term of each field goes to make a film a candidate.
LEADS = {
    "genres": 0.1,
    "director": 0.2,
    "cast": 0.3,
    "keywords": 0.6,
    "series": 0.3,
    "title": 0.2,
    "tags": 0.3,
    "plot": 0.6,
    "kind": 0.3,
}


class Evidence:
    def __init__(self, model: Model) -> None:
        def tables(shape: str) -> dict[str, dict[str, Array]]:
            arrays = under(shape, model.arrays)
            return {name: under(name, arrays) for name in sorted({key.partition(".")[0] for key in arrays})}

        self.content = model.part(Content)
        self.watched = model.arrays["popularity.watched"]
        self._leads = self.content.by_field(LEADS)
        self.popularity = popularity.Popularity(under("popularity", model.arrays))
        self.vectors = {name: Vectors(**arrays) for name, arrays in tables("vectors").items()}
        self.links = {name: Links(**arrays) for name, arrays in tables("links").items()}
        self.tables: list[Vectors | Links | Terms] = [
            *self.vectors.values(),
            *self.links.values(),
            self.content.personal,
        ]
        self.channels = [
            *(
                f"{name} {kind}"
                for name, v in self.vectors.items()
                for kind in ["cosine", "dot"][: 1 + (v.lengths is not None)]
            ),
            *self.links,
            *self.content.personal_fields,
        ]
        self.names = [f"{channel}/{weighing}" for channel in self.channels for weighing in WEIGHINGS]
        self.names += popularity.FEATURES

    def histories(self, people: Ratings) -> Histories:
        return Histories.of(people, self.popularity.usual_stars)

    def related(self, films: Array, weights: Array) -> tuple[Array, Array]:
        return self.content.related(films, weights[:, None] * (self._leads @ self.content.terms.fields))

    def features(self, people: Histories, candidates: Array, recent: bool = False) -> Array:
        """People by names by candidates. What follows what is left at zero unless the question is `recent`."""
        sums = (
            np.zeros((len(people), len(WEIGHINGS), candidates.shape[1]), np.float32)
            if table is self.links.get("after") and not recent
            else table.affinity(people.films, people.weights, candidates).reshape(len(people), -1, candidates.shape[1])
            for table in self.tables
        )
        return np.concatenate([*sums, self.popularity.features(people, candidates)], 1)

    def itemised(self, person: Histories, candidates: Array) -> tuple[Array, Array]:
        """For one person: the features, and the channels by films by candidates that they are sums of."""
        pairs = np.concatenate([table.pairs(person.films[0], candidates) for table in self.tables])
        sums = (person.weights[0] @ pairs).reshape(1, -1, len(candidates))
        return np.concatenate([sums, self.popularity.features(person, candidates[None])], 1), pairs
