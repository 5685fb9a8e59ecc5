"""The default method for films: which are worth offering to someone who asks for more like one."""

from collections.abc import Iterator
from functools import cached_property

import numpy as np

from matinee.data.arrays import Array, Arrays, add_prefix, strip_prefix
from matinee.data.progress import track
from matinee.data.selection import Selection
from matinee.kernels.threads import blas_on_one_thread, in_parallel
from matinee.models.content import RELATED_TITLE, SAME_SERIES, Content
from matinee.models.fitted import Fitted
from matinee.models.item_stats import ItemStats
from matinee.models.methods import Ranked, SimilarMethod
from matinee.models.popularity import Popularity
from matinee.pipeline.rerank import best
from matinee.pipeline.similarity import ItemSimilarity

CANDIDATES = 64  # from each source
FALLBACK = 1024  # of the best-known allowed films are candidates too, where the sources may all be filtered out
BLOCK = 12_000  # pairs of films scored at a time
SEQUELS = 3  # of a film's own series in any ten places
SEQUEL_PLACE = 5  # and the closest of them stands no lower than this, however few people go on to it
GROWN_UP = ("horror", "thriller", "crime", "war", "filmnoir")
FOR_ANYONE, FOR_ADULTS, FOR_CHILDREN = range(3)
CROSSING = 0.25  # what is left of a film for adults in the list of one for children, and the other way round
GOOD = 0.2  # stars above the usual; the asked film's quality counts up to this
QUALITY_MARGIN = 0.3  # films are wanted that are this much better than the asked one,
FAME_LIFT = 0.4  # and this much better known
QUALITY_SLOPE = 0.35  # the fall in the logarithm of a film's appeal for each star by which it is short of that
FAME_SLOPE = 0.4  # and in its appeal for its shortfall in fame
STORED = "similar_lists"
STORED_LENGTH = 20
RATINGS_PER_LIST = 300  # a build stores one list for this many ratings, which adds about a fifth to its time


class SimilarItems(SimilarMethod):
    def __init__(self, fitted: Fitted) -> None:
        self.fitted = fitted
        self.stats = fitted.cached(ItemStats)
        self.similarity = fitted.cached(ItemSimilarity)
        self.stored = {} if fitted.built else strip_prefix(STORED, fitted.arrays)

    def rank(self, film: int, selection: Selection, n: int) -> Ranked:
        if film < self._stored_count(selection, n):
            return self.stored["films"][film], self.stored["scores"][film]
        others, scores = self._rank(np.array([film]), selection, n)
        return others[0], scores[0]

    def rank_all(self, selection: Selection, n: int) -> Iterator[Ranked]:
        stored = self._stored_count(selection, n)
        yield from (self.rank(film, selection, n) for film in range(stored))
        with blas_on_one_thread():
            yield from self.rank_many(np.arange(stored, len(self.fitted.films)), selection, n)

    def rank_many(self, films: Array, selection: Selection, n: int) -> Iterator[Ranked]:
        """The best `n` for each film, in order, worked out in blocks."""

        def lists(block: Array) -> list[Ranked]:
            return [best(*ranked, n) for ranked in zip(*self._rank(block, selection, n), strict=True)]

        size = max(1, BLOCK // (3 * max(CANDIDATES, n) + self._fallback(selection, n)))
        for some in in_parallel(lists, (films[first : first + size] for first in range(0, len(films), size))):
            yield from some

    def compare(self, film: int, other: int) -> tuple[float, dict[str, float]]:
        return self.similarity.compare(film, other)

    def pairwise(self, films: Array, others: Array) -> Array:
        return self.similarity.between(films, others)

    def explain(self, film: int, others: Array) -> list[str]:
        return self.similarity.explain(film, others)

    def _stored_count(self, selection: Selection, n: int) -> int:
        """For how many films the stored lists answer this question."""
        is_plain = n <= STORED_LENGTH and len(selection.rows) == len(self.fitted.films)
        return len(self.stored["films"]) if self.stored and is_plain else 0

    def _rank(self, films: Array, selection: Selection, n: int) -> Ranked:
        """Films by candidates, and their scores: similarity, tempered by quality, fame and who the film is for."""
        others = self._retrieve(films, selection, n)
        mask = others != films[:, None]
        values, shares = self.similarity.parts(films, others)
        kinship = values[self.similarity.places["series"]]
        is_sequel = kinship > RELATED_TITLE
        appeal = self._appeal(films[:, None], others)
        appeal = np.where(is_sequel, np.sqrt(appeal), appeal)
        crosses = self._audiences[films, None] * self._audiences[others] == FOR_ADULTS * FOR_CHILDREN
        scores = np.sqrt(shares.sum(0) * appeal * np.where(crosses, np.float32(CROSSING), np.float32(1)))
        scores[~mask] = -np.inf
        is_of_series = (kinship > SAME_SERIES) & mask
        for row in np.flatnonzero(is_of_series.any(1)):
            _bring_forward(scores[row], is_of_series[row])
        for row in np.flatnonzero((is_sequel & mask).sum(1) > SEQUELS):
            _space_out(scores[row], is_sequel[row])
        return others, scores

    def _retrieve(self, films: Array, selection: Selection, n: int) -> Array:
        """Films by distinct, allowed candidates. The film itself pads its row."""
        count = min(max(CANDIDATES, n), len(self.fitted.films))
        found = [each for model in self.similarity.models for each in model.similar_candidates(films, selection, count)]
        found.append(selection.rows[None, : self._fallback(selection, n)].repeat(len(films), 0))
        others = np.sort(np.concatenate(found, 1))
        is_spare = ~selection.allowed[others]
        is_spare[:, 1:] |= others[:, 1:] == others[:, :-1]
        width = max(1, (~is_spare).sum(1).max())
        past_the_end = len(selection.allowed)
        others = np.sort(np.where(is_spare, past_the_end, others))[:, :width]
        return np.where(others == past_the_end, films[:, None], others)

    def _fallback(self, selection: Selection, n: int) -> int:
        has_sources = any(signal.finds_similar for _, signal in self.similarity.aspects)
        return 0 if selection.whole and has_sources else max(FALLBACK, n + 1)

    def _appeal(self, films: Array, others: Array) -> Array:
        """From 0 to 1. Who asks about a poor or a rare film will take another."""
        wanted_quality = np.minimum(GOOD, self.stats.quality[films]) + QUALITY_MARGIN
        wanted_fame = np.minimum(1, FAME_LIFT + self.stats.fame(films))
        poorer = np.maximum(wanted_quality - self.stats.quality[others], 0)
        rarer = np.maximum(wanted_fame - self.stats.fame(others), 0)
        appeal: Array = np.exp(-QUALITY_SLOPE * poorer) * (1 - FAME_SLOPE * rarer)
        return appeal

    @cached_property
    def _audiences(self) -> Array:
        content = self.fitted.cached(Content)
        audiences = np.where(content.has_any("genres", GROWN_UP), FOR_ADULTS, FOR_ANYONE).astype(np.int8)
        audiences[content.has_any("genres", ["children"])] = FOR_CHILDREN
        return audiences


def _bring_forward(scores: Array, is_of_series: Array) -> None:
    """Raise the score of the best film of the series, if it stands below SEQUEL_PLACE."""
    closest = np.where(is_of_series, scores, -np.inf).argmax()
    leading = np.sort(scores)[-SEQUEL_PLACE:]
    if scores[closest] < leading[0]:
        scores[closest] = leading[:2].mean()


def _space_out(scores: Array, is_sequel: Array) -> None:
    """Lower the scores of all but the best few of a series, so that other films come between them."""
    order = np.argsort(-scores, kind="stable")[: np.count_nonzero(scores > -np.inf)]
    sequels = order[is_sequel[order]][SEQUELS:]
    others = scores[order[~is_sequel[order]]]
    if len(others):
        behind = (np.arange(len(sequels)) // SEQUELS + 1) * (10 - SEQUELS) - 1
        scores[sequels] = np.minimum(scores[sequels], 0.999 * others.take(behind, mode="clip"))


def stored_lists(fitted: Fitted) -> Arrays:
    """The lists of the best-known films, ready to be read."""
    count = min(len(fitted.films), int(fitted.cached(Popularity).watched.sum()) // RATINGS_PER_LIST)
    films = np.zeros((count, STORED_LENGTH), np.int32)
    scores = np.full((count, STORED_LENGTH), -np.inf, np.float32)
    everything = Selection(np.ones(len(fitted.films), bool), whole=True)
    lists = SimilarItems(fitted).rank_many(np.arange(count), everything, STORED_LENGTH)
    for film, (others, worth) in zip(track("Finding similar films", range(count)), lists, strict=True):
        films[film, : len(others)] = others
        scores[film, : len(others)] = worth
    return add_prefix(STORED, {"films": films, "scores": scores})
