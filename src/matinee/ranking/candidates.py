"""The hundred or so films that are worth the blend's attention, chosen cheaply from a pool."""

from collections.abc import Iterator

import numpy as np

from matinee.data.arrays import Array
from matinee.data.ratings import Ratings
from matinee.ranking.evidence import Evidence
from matinee.signals.histories import Histories

BLOCK = 6000  # padded ratings scored at a time, so that the work stays in the cache
WHOLE = np.array([0.4, 1, 0, 0, 0.4], np.float32)  # mixes of histories.WEIGHINGS
RECENT = np.array([0.1, 0.4, 0, 0.5, 0.7], np.float32)


def blocks(people: Ratings) -> Iterator[Array]:
    """People in groups with histories of like length, so that little is padding."""
    order, start = people.lengths.argsort(kind="stable"), 0
    lengths = people.lengths[order]
    while start < len(order):
        cost = np.arange(1, 65)[: len(order) - start] * lengths[start : start + 64]
        size = max(1, int(cost.searchsorted(BLOCK)))
        yield order[start : start + size]
        start += size


class Pool:
    """Films to choose from, in rising order, with their vectors side by side."""

    def __init__(self, evidence: Evidence, films: Array, favour: Array | None = None) -> None:
        self.evidence, self.films, self.favour = evidence, films, favour
        self.places = np.full(len(evidence.popularity.traits), len(films), np.int32)
        self.places[films] = np.arange(len(films))
        self.space = evidence.vectors.get("watched")
        if self.space and self.space.lengths is not None:
            self.vectors = self.space.directions[films] * self.space.lengths[films, 1:]

    def __len__(self) -> int:
        return len(self.films)

    def shortlist(self, people: Histories, barred: Ratings, count: int, recent: bool = False) -> tuple[Array, Array]:
        """People by candidates, and which of them count: where the pool runs short, barred films pad it."""
        evidence, weights = self.evidence, ((RECENT if recent else WHOLE) @ people.weights)
        rough = np.zeros((len(people), len(self) + 1), np.float32)  # the last column takes films outside the pool
        scores = rough[:, :-1]
        if self.space:
            scores += self.space.taste(people.films, weights[:, None])[:, 0] @ self.vectors.T
        for name, share in {"ease": 1.0, "after": 0.01 * recent}.items():
            if share and (links := evidence.links.get(name)):
                scores += links.spread(people.films, weights * np.float32(share)).take(self.films, 1, mode="clip")
        if self.favour is not None:
            scores *= self.favour
        rough[barred.owners(), self.places[barred.films]] = -np.inf
        best = np.sort(scores.argpartition(-min(count, len(self)), axis=1)[:, -count:])
        return self.films[best], np.take_along_axis(scores, best, 1) > -np.inf
