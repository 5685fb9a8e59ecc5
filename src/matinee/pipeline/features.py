"""Everything the signals say about candidates for a person, as one named stack of features."""

from functools import lru_cache, partial

import numpy as np

from matinee.data.arrays import Array, strip_prefix
from matinee.models import popularity
from matinee.models.content import Content
from matinee.models.fitted import Fitted
from matinee.models.histories import WEIGHINGS, Histories
from matinee.models.relations import Links, Terms, Vectors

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


class FeatureExtractor:
    def __init__(self, fitted: Fitted) -> None:
        def tables(shape: str) -> dict[str, dict[str, Array]]:
            arrays = strip_prefix(shape, fitted.arrays)
            return {name: strip_prefix(name, arrays) for name in sorted({key.partition(".")[0] for key in arrays})}

        self.content = fitted.cached(Content)
        self.watched = fitted.arrays["popularity.watched"]
        self._leads = self.content.by_field(LEADS) @ self.content.terms.fields
        self.popularity = popularity.Popularity(strip_prefix("popularity", fitted.arrays))
        self.vectors = {name: Vectors(**arrays) for name, arrays in tables("vectors").items()}
        self.links = {name: Links(**arrays) for name, arrays in tables("links").items()}
        self.tables: list[Links | Terms] = [*self.links.values(), self.content.personal]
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
        weigh = partial(Histories.of, usual_stars=self.popularity.usual_stars, spaces=self.vectors)
        self.histories = lru_cache(2)(weigh)  # a list's reasons ask for them again

    def related(self, films: Array, weights: Array | None = None) -> tuple[Array, Array]:
        return self.content.related(films, self._leads if weights is None else weights[..., None] * self._leads)

    def features(self, people: Histories, candidates: Array, recent: bool = False) -> Array:
        """People by names by candidates. What follows what is left at zero unless the question is `recent`."""
        shape = len(people), -1, candidates.shape[1]
        sums = [space.along(people.tastes[name], candidates) for name, space in self.vectors.items()]
        for table in self.tables:
            if table is self.links.get("after") and not recent:
                sums.append(np.zeros((len(people), len(WEIGHINGS), candidates.shape[1]), np.float32))
            else:
                sums.append(table.affinity(people.films, people.weights, candidates))
        alone = self.popularity.features(people, candidates)
        return np.concatenate([*(each.reshape(shape) for each in sums), alone], 1)

    def itemised(self, person: Histories, candidates: Array) -> tuple[Array, Array]:
        """For one person: the features, and the channels by films by candidates that they are sums of."""
        tables: list[Vectors | Links | Terms] = [*self.vectors.values(), *self.tables]
        pairs = np.concatenate([table.pairs(person.films[0], candidates) for table in tables])
        sums = (person.weights[0] @ pairs).reshape(1, -1, len(candidates))
        return np.concatenate([sums, self.popularity.features(person, candidates[None])], 1), pairs
