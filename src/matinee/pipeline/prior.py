"""The prior ranker: a fixed formula, for wherever the ratings are too few to have taught anything about a person.

A film's logit is what speaks for it by itself, plus two terms in its affinity to the person's films. The logarithm lets
every part of a long history put films forward. The mean lets a few related films ask for more of their kind.
"""

import numpy as np

from matinee.data.arrays import Array
from matinee.data.ratings import Ratings, Taste
from matinee.models.base import Signal
from matinee.models.fitted import Fitted
from matinee.models.histories import WEIGHTINGS, Histories, mix
from matinee.models.registry import fitted_models
from matinee.pipeline.features import FeatureExtractor, feature_name, histories_of
from matinee.pipeline.retrieve import CandidateRetriever

WHOLE_TASTE = mix(liked=0.4, watched=0.6, opinion=0.4)
RECENT_TASTE = mix(last2=0.5, last10=0.5)
FLOOR = 0.15  # added to the affinity, so that a film with none has a chance too
LOG_SLOPE = 0.2  # the weight of the affinity's logarithm, for each unit of the logarithm of the history's length
MEAN_SLOPE = 5.0  # the weight of the mean affinity to one of the person's films
STAND_IN = 0.4  # what the other signals count for where the guide knows the films on both sides
RETRIEVAL_POWER = 0.8  # of a film's own odds, by which retrieval multiplies its affinity


class PriorRanker:
    def __init__(self, fitted: Fitted, recent: bool) -> None:
        models = fitted_models(fitted)
        shares = dict(zip(WEIGHTINGS, RECENT_TASTE if recent else WHOLE_TASTE, strict=True))
        self._mix = np.array(list(shares.values()))
        signals = [signal for model in models for relation in model.relations for signal in relation.signals]
        by_guide: dict[str, float] = {}
        by_others: dict[str, float] = {}
        for signal in filter(lambda signal: signal.prior_weight, signals):
            weights = by_guide if signal.from_guide else by_others
            weights |= {feature_name(signal, name): signal.prior_weight * share for name, share in shares.items()}
        by_itself = {each.name: each.prior_weight for model in models for each in model.features if each.prior_weight}
        self.extractor = FeatureExtractor(fitted, {*by_guide, *by_others, *by_itself})
        rows = [
            [weights.get(name, 0) for name in self.extractor.columns] for weights in (by_guide, by_others, by_itself)
        ]
        self._weights = np.array(rows, np.float32)
        self._in_guide = fitted.films.number("reach") >= 0

    def logits(self, histories: Histories, candidates: Array) -> Array:
        """People by candidates."""
        by_guide, by_others, by_itself = (self._weights @ self.extractor.extract(histories, candidates)).swapaxes(0, 1)
        in_guide = histories.mean_of_liked(self._in_guide[histories.films]) * self._in_guide[candidates]
        affinity = np.maximum(by_guide + by_others * (1 - (1 - STAND_IN) * in_guide), 0)
        total_weight = np.maximum((self._mix @ histories.weights).sum(1, keepdims=True), 1)
        logits: Array = by_itself + MEAN_SLOPE * affinity / total_weight
        logits += LOG_SLOPE * np.log1p(histories.lengths, dtype=np.float32) * np.log(FLOOR + affinity)
        return logits


class PriorRetriever(CandidateRetriever):
    """Retrieves for the prior ranker, by the signals that can scan a pool and by what speaks for each film."""

    def __init__(self, fitted: Fitted, films: Array, recent: bool = False) -> None:
        super().__init__(fitted, films, recent)
        self.taste = RECENT_TASTE if recent else WHOLE_TASTE
        self._has_guide = "reach" in fitted.films
        nobody = histories_of(fitted, Ratings.of([Taste.of("", [])]))
        logits = np.zeros(len(films), np.float32)
        for model in self.models:
            if any(weights := [feature.prior_weight for feature in model.features]):
                logits += np.array(weights, np.float32) @ model.feature_values(nobody, films[None])[0]
        self._odds = np.exp(RETRIEVAL_POWER * logits)

    def weight_of(self, signal: Signal) -> float:
        if signal.from_guide:
            return signal.prior_weight
        return signal.prior_weight * (not self._has_guide and bool(signal.retrieval_weight or signal.finds_similar))

    def scores(self, histories: Histories) -> Array:
        scores = super().scores(histories)
        scores[:, :-1] += FLOOR
        scores[:, :-1] *= self._odds
        return scores
