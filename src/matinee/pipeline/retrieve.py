"""The hundred or so films that are worth the blend's attention, chosen cheaply from a pool."""

from collections.abc import Iterator

import numpy as np

from matinee.data.arrays import Array
from matinee.data.ratings import Ratings
from matinee.kernels.top import highest
from matinee.models.histories import Histories
from matinee.pipeline.features import FeatureExtractor

BLOCK = 20_000  # padded ratings scored at a time: fewer cost more in Python, and more leave the cache
PEOPLE = 128  # in a block, at most
PADDING = 1200  # costs about as much as starting another block
CANDIDATES = 112
FEW = 10
LEADING = 40  # of a person's films, at most, lead to others by their terms
WHOLE = np.array([0.4, 1, 0, 0, 0.4], np.float32)  # mixes of histories.WEIGHINGS
RECENT = np.array([0.1, 0.4, 0, 0.5, 0.7], np.float32)


def blocks(people: Ratings) -> Iterator[Array]:
    """People in groups with histories of like length, so that little is padding."""
    order, start = people.lengths.argsort(kind="stable"), 0
    lengths = people.lengths[order]
    while start < len(order):
        cost = np.arange(1, PEOPLE + 1)[: len(order) - start] * lengths[start : start + PEOPLE]
        padding = cost - lengths[start : start + PEOPLE].cumsum()
        size = max(1, int(np.count_nonzero((cost <= BLOCK) & (padding <= PADDING))))
        yield order[start : start + size]
        start += size


class Pool:
    """Films to choose from, in rising order, with their vectors side by side."""

    def __init__(self, evidence: FeatureExtractor, films: Array) -> None:
        self.evidence, self.films = evidence, films
        self.places = np.full(len(evidence.watched), len(films), np.int32)  # one place stands for all other films
        self.places[films] = np.arange(len(films))
        self.space = evidence.vectors.get("watched")
        if self.space and self.space.lengths is not None:
            rows = slice(len(films)) if films[-1] == len(films) - 1 else films
            self.vectors, self.lengths = self.space.directions[rows], self.space.lengths[rows, 1].copy()
        self.floor = np.linspace(1e-4, 0, len(films), dtype=np.float32)  # the better known come first
        self.links = {name: links for name, links in evidence.links.items() if films[0] < len(links.targets) - 1}

    def __len__(self) -> int:
        return len(self.films)

    def shortlist(self, people: Histories, barred: Ratings, count: int, recent: bool = False) -> tuple[Array, Array]:
        """People by candidates, and which of them count: where the pool runs short, barred films pad it."""
        mix = RECENT if recent else WHOLE
        weights, rough = mix @ people.weights, np.zeros((len(people), len(self) + 1), np.float32)
        scores = rough[:, :-1]
        if self.space:
            np.matmul(mix @ people.tastes["watched"][:, len(mix) :], self.vectors.T, out=scores)
            scores *= self.lengths
        scores += self.floor
        for name, share in {"ease": 1.0, "after": 1.0 * recent}.items():
            if share and name in self.links:
                self.links[name].spread(people.films, weights * share, self.places, rough)
        self._add_related(people, weights, rough)
        rough[barred.owners(), self.places[barred.films]] = -np.inf
        best = highest(scores, count)
        return self.films[best], scores[np.arange(len(people))[:, None], best] > -np.inf

    def _add_related(self, people: Histories, weights: Array, rough: Array) -> None:
        """Content has to speak for films that have no ratings, and for people who have few films."""
        loose = weights * ((self.evidence.watched[people.films] == 0) | (people.real.sum(1, keepdims=True) <= FEW))
        if loose.any():
            some = np.flatnonzero(loose.any(1))[:, None]
            strongest = highest(loose[some[:, 0]], min(LEADING, np.count_nonzero(loose, 1).max()))
            related, shares = self.evidence.related(people.films[some, strongest], loose[some, strongest])
            np.add.at(rough.ravel(), (self.places.take(related) + some * rough.shape[1]).ravel(), shares.ravel())
