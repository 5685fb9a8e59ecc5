"""The hundred or so films that are worth the blend's attention, chosen cheaply from a pool."""

from collections.abc import Iterator

import numpy as np

from matinee.data.arrays import Array
from matinee.data.ratings import Ratings
from matinee.ranking.evidence import Evidence
from matinee.signals.histories import Histories

BLOCK = 3000  # padded ratings scored at a time, so that the work stays in the cache
CANDIDATES = 112
FEW = 10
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

    def __init__(self, evidence: Evidence, films: Array) -> None:
        self.evidence, self.films = evidence, films
        self.places = np.full(len(evidence.watched), len(films), np.int32)  # one place stands for all other films
        self.places[films] = np.arange(len(films))
        self.space = evidence.vectors.get("watched")
        if self.space and self.space.lengths is not None:
            rows = slice(len(films)) if films[-1] == len(films) - 1 else films
            self.vectors, self.lengths = self.space.directions[rows], self.space.lengths[rows, 1].copy()
        self.floor = np.append(np.linspace(1e-4, 0, len(films)), 0).astype(np.float32)  # the better known come first
        self.links = {name: links for name, links in evidence.links.items() if films[0] < len(links.targets) - 1}

    def __len__(self) -> int:
        return len(self.films)

    def shortlist(self, people: Histories, barred: Ratings, count: int, recent: bool = False) -> tuple[Array, Array]:
        """People by candidates, and which of them count: where the pool runs short, barred films pad it."""
        weights = (RECENT if recent else WHOLE) @ people.weights
        rough = self.floor[None].repeat(len(people), 0)
        scores = rough[:, :-1]
        if self.space:
            scores += self.space.taste(people.films, weights[:, None])[:, 0] @ self.vectors.T * self.lengths
        for name, share in {"ease": 1.0, "after": 1.0 * recent}.items():
            if share and name in self.links:
                self.links[name].spread(people.films, weights * share, self.places, rough)
        # Content has to speak for films that have no ratings, and for people who have few films.
        loose = weights * ((self.evidence.watched[people.films] == 0) | (people.real.sum(1, keepdims=True) <= FEW))
        for person in np.flatnonzero(loose.any(1)):
            strongest = np.argsort(-loose[person], kind="stable")[:40]
            related, shares = self.evidence.related(people.films[person, strongest], loose[person, strongest])
            np.add.at(rough[person], self.places[related], shares.astype(np.float32))
        rough[barred.owners(), self.places[barred.films]] = -np.inf
        best = np.sort(scores.argpartition(-min(count, len(self)), axis=1)[:, -count:])
        return self.films[best], scores[np.arange(len(people))[:, None], best] > -np.inf
