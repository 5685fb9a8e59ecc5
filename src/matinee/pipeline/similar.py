"""The default method for films: which are worth offering to someone who asks for more like one."""

from collections.abc import Iterator

import numpy as np

from matinee.data.arrays import Array, Arrays, strip_prefix
from matinee.data.progress import track
from matinee.kernels.threads import blas_on_one_thread, in_parallel
from matinee.kernels.top import highest
from matinee.models.fitted import Fitted
from matinee.models.item_stats import ItemStats
from matinee.pipeline.filters import Selection
from matinee.pipeline.rerank import best
from matinee.pipeline.similarity import ItemSimilarity

GROWN_UP = ("horror", "thriller", "crime", "war", "filmnoir")
SEQUELS = 3  # of a film's own series in any ten places
CANDIDATES = 64  # from each source
NEAR_VECTORS = 2048  # the best-known films, searched by their vectors
BLOCK = 12_000  # pairs of films scored at a time
READY = 20  # the length of the lists that a build stores
RATINGS_PER_LIST = 300  # a build stores one list for this many ratings, which adds about a fifth to its time


class SimilarItems(ItemSimilarity):
    def __init__(self, fitted: Fitted) -> None:
        super().__init__(fitted)
        self.standing, self.ready = fitted.cached(ItemStats.of), strip_prefix("ready", fitted.arrays)
        self.searched = [self.spaces[name].directions for name in ("watched", "meaning") if name in self.spaces]
        self.genres = self.content.terms.ids[:, : int(self.content.arrays["widths"][0])]
        self.audiences = np.zeros(len(self.content.arrays["genres.holders"]) + 1, np.int8)  # by genre
        self.audiences[self.content.numbers("genres", GROWN_UP)] = 1
        self.audiences[self.content.numbers("genres", ["children"])] = 2

    def rank(self, film: int, selection: Selection, n: int) -> tuple[Array, Array]:
        if film < self._stored(selection, n):
            return self.ready["films"][film], self.ready["scores"][film]
        others, scores = self._rank(np.array([film]), selection, n)
        return others[0], scores[0]

    def rank_all(self, films: int, selection: Selection, n: int) -> Iterator[tuple[Array, Array]]:
        """The best `n` for each of the first so many films."""

        def lists(block: Array) -> list[tuple[Array, Array]]:
            return [best(*ranked, n) for ranked in zip(*self._rank(block, selection, n), strict=True)]

        stored = self._stored(selection, n)
        yield from (self.rank(film, selection, n) for film in range(stored))
        size = max(1, BLOCK // (3 * max(CANDIDATES, n) + self._spare(selection, n)))
        blocks = (np.arange(first, min(first + size, films)) for first in range(stored, films, size))
        with blas_on_one_thread():
            for some in in_parallel(lists, blocks):
                yield from some

    def _stored(self, selection: Selection, n: int) -> int:
        """For how many films the stored lists answer this question."""
        return len(self.ready["films"]) if self.ready and n <= READY and len(selection.rows) == len(self.films) else 0

    def _rank(self, films: Array, selection: Selection, n: int) -> tuple[Array, Array]:
        """Films by candidates, and their scores: likeness, tempered by quality, fame and who the film is for."""
        others = self._candidates(films, selection, n)
        real = selection.allowed[others] & (others != films[:, None])
        real[:, 1:] &= others[:, 1:] != others[:, :-1]
        parts, shares = self.parts(films, others)
        kin, worth = parts[self.at["series"]] > 0.3, self._worth(films[:, None], others)
        scores = np.sqrt(shares.sum(0) * np.where(kin, np.sqrt(worth), worth) * self._suits(films[:, None], others))
        scores[~real] = -np.inf
        for at in np.flatnonzero((kin & real).sum(1) > SEQUELS):
            _space_out(scores[at], kin[at])
        return others, scores

    def _worth(self, films: Array, others: Array) -> Array:
        quality = np.minimum(self.standing.quality[others] - np.minimum(0.2, self.standing.quality[films]), 0.3)
        wanted = np.minimum(1, 0.4 + self.standing.fame(films))  # who asks about a rare film will take a rare one
        worth: Array = np.exp(0.35 * (quality - 0.3)) * (1 - 0.4 * np.maximum(wanted - self.standing.fame(others), 0))
        return worth

    def _suits(self, films: Array, others: Array) -> Array:
        """Children's films and grim ones for adults do not lead to each other."""
        own, theirs = (self.audiences.take(self.genres[rows].T).max(0, initial=0).T for rows in (films, others))
        return np.where(own * theirs == 2, np.float32(0.25), np.float32(1))

    def _spare(self, selection: Selection, n: int) -> int:
        """How many of the best-known films are candidates too: a term's champions may all be filtered out."""
        return 0 if selection.whole and self.searched else max(1024, n + 1)

    def _candidates(self, films: Array, selection: Selection, n: int) -> Array:
        """In rising order, with repeats."""
        count = min(max(CANDIDATES, n), len(self.films))
        by_terms, shares = self.evidence.related(films[:, None])
        shares *= selection.allowed.take(by_terms)
        by_terms = np.take_along_axis(by_terms, highest(shares, 2 * count), 1)
        known = selection.rows[: max(NEAR_VECTORS, count + 1)]
        rows = slice(len(known)) if len(known) and known[-1] == len(known) - 1 else known
        by_vectors = [known[highest(space[films] @ space[rows].T, count)] for space in self.searched]
        spare = known[None, : self._spare(selection, n)].repeat(len(films), 0)
        return np.sort(np.concatenate([by_terms, *by_vectors, spare], 1))


def _space_out(scores: Array, kin: Array) -> None:
    """Lower the scores of all but the best few of a series, so that other films come between them."""
    order = np.argsort(-scores, kind="stable")[: np.count_nonzero(scores > -np.inf)]
    sequels, rest = order[kin[order]][SEQUELS:], scores[order[~kin[order]]]
    if len(rest):
        behind = (np.arange(len(sequels)) // SEQUELS + 1) * (10 - SEQUELS) - 1
        scores[sequels] = np.minimum(scores[sequels], 0.999 * rest.take(behind, mode="clip"))


def fit(fitted: Fitted) -> Arrays:
    """The lists of the best-known films, ready to be read."""
    size = min(len(fitted.films), int(fitted.arrays["popularity.watched"].sum()) // RATINGS_PER_LIST)
    films, scores = np.zeros((size, READY), np.int32), np.full((size, READY), -np.inf, np.float32)
    everything = Selection(np.ones(len(fitted.films), bool), whole=True)
    lists = SimilarItems(fitted).rank_all(size, everything, READY) if size else iter(())
    for film, (others, worth) in zip(track("Finding similar films", range(size)), lists, strict=True):
        films[film, : len(others)], scores[film, : len(others)] = others, worth
    return {"films": films, "scores": scores}
