"""The default method for people: a two-stage recommender that retrieves candidates, ranks them and calibrates."""

from collections.abc import Sequence
from functools import cached_property
from typing import Self

import numpy as np

from matinee.data.arrays import Array
from matinee.data.options import RecommendOptions
from matinee.data.ratings import Ratings
from matinee.data.reasons import Reason
from matinee.data.selection import Selection
from matinee.models.fitted import Fitted
from matinee.models.histories import Histories
from matinee.models.methods import Ranked, Recommender
from matinee.pipeline import calibrate
from matinee.pipeline.explain import Explainer
from matinee.pipeline.features import histories_of
from matinee.pipeline.pools import Pools
from matinee.pipeline.prior import PriorRanker
from matinee.pipeline.rank import COLD_START, RECENT, WHOLE, Rankers
from matinee.pipeline.retrieve import CANDIDATES, Candidates
from matinee.pipeline.similarity import ItemSimilarity

DISLIKE_PENALTY = 8.0  # how far the logit of a film falls for being just like a disliked one
MAX_AVOIDED = 32  # only a person's latest count
MASKED = 1e4  # the penalty of padding
MUCH_COLD = 0.3  # from this share of the audience or of a person's likes, unrated films get a full set of candidates
FEW_COLD = 4  # otherwise this many times fewer


class HybridRecommender(Recommender):
    def __init__(self, fitted: Fitted, recent: bool = False) -> None:
        self.fitted = fitted
        self.recent = recent
        self.ranker = RECENT if recent and RECENT in fitted.cached(Rankers, RECENT) else WHOLE

    @classmethod
    def create(cls, fitted: Fitted, options: RecommendOptions) -> Self:
        return fitted.cached(cls, options.recent)

    def rank(self, people: Ratings, excluded: Ratings, selection: Selection, n: int) -> Ranked:
        """Candidates come from the learned rankers' pools and from the prior's, as far as each person trusts them."""
        histories = histories_of(self.fitted, people)
        pools = Pools.of(self.fitted, selection, n + int(excluded.lengths.max()), self.recent)
        count = max(CANDIDATES, 2 * n)
        trust = calibrate.trust_in_ratings(self.fitted, histories)
        if not trust.any() or self.ranker not in self._rankers:
            candidates = pools.prior.retrieve(histories, excluded, count)
            return candidates.films, calibrate.as_scores(self._prior_chances(histories, candidates), candidates.mask)
        candidates, chances = self._learned(histories, excluded, pools, count, n)
        if trust.min() < 1:
            more = pools.prior.retrieve(histories, excluded, count, taken=candidates.films)
            candidates = _joined([candidates, Candidates(more.films, more.mask & (trust < 1))])
            chances = trust * np.pad(chances, ((0, 0), (0, more.films.shape[1])))
            chances += (1 - trust) * self._prior_chances(histories, candidates)
        return candidates.films, calibrate.as_scores(chances, candidates.mask)

    def explain(self, person: Ratings, films: Array) -> list[Reason]:
        return self.fitted.cached(Explainer).reasons(person, films)

    def _learned(
        self, histories: Histories, excluded: Ratings, pools: Pools, count: int, n: int
    ) -> tuple[Candidates, Array]:
        """Rated candidates, then unrated ones, and their chances."""
        cold_taste = calibrate.cold_taste(self.fitted, histories)
        found = []
        chances = []
        if pools.rated:
            rated = pools.rated.retrieve(histories, excluded, count)
            found.append(rated)
            logits = self._logits(self.ranker, histories, rated)
            chances.append(calibrate.rated_chances(logits, cold_taste, pools.cold_audience))
            if max(pools.cold_audience, cold_taste.max()) <= MUCH_COLD and rated.mask.sum(1).min() >= n:
                count = min(count // FEW_COLD, pools.new_films)
        if count and pools.cold:
            cold = pools.cold.retrieve(histories, excluded, count)
            found.append(cold)
            chances.append(self._cold_chances(histories, cold, cold_taste, pools.cold_audience))
        return _joined(found), np.concatenate(chances, 1)

    def _cold_chances(self, histories: Histories, cold: Candidates, cold_taste: Array, cold_audience: float) -> Array:
        if COLD_START not in self.fitted.cached(Rankers, COLD_START):
            chances: Array = self._prior_chances(histories, cold) * np.maximum(cold_taste, cold_audience)
            return chances
        logits = self._logits(COLD_START, histories, cold)
        return calibrate.cold_chances(self.fitted, logits, cold.films, cold_taste, cold_audience)

    def _prior_chances(self, histories: Histories, candidates: Candidates) -> Array:
        logits = self.fitted.cached(PriorRanker, self.recent).logits(histories, candidates.films)
        return calibrate.softmax(logits - self._penalties(histories, candidates))

    def _logits(self, ranker: str, histories: Histories, candidates: Candidates) -> Array:
        rankers = self.fitted.cached(Rankers, ranker)
        logits: Array = rankers.score(ranker, histories, candidates.films) - self._penalties(histories, candidates)
        return logits

    def _penalties(self, histories: Histories, candidates: Candidates) -> Array:
        """For padding, and for likeness to a disliked film: nobody in the ratings names films to avoid."""
        penalties = np.zeros(candidates.films.shape, np.float32)
        if histories.avoided.any():
            is_latest = (histories.avoided > 0).cumsum(1) <= MAX_AVOIDED
            person, place = np.nonzero(histories.avoided * is_latest)
            alike = self.fitted.cached(ItemSimilarity).between(histories.films[person, place], candidates.films[person])
            np.maximum.at(penalties, person, DISLIKE_PENALTY * alike * histories.avoided[person, place, None])
        return np.where(candidates.mask, penalties, np.float32(MASKED))

    @cached_property
    def _rankers(self) -> Rankers:
        return self.fitted.cached(Rankers, self.ranker)


def _joined(found: Sequence[Candidates]) -> Candidates:
    return Candidates(*(np.concatenate(columns, 1) for columns in zip(*found, strict=True)))
