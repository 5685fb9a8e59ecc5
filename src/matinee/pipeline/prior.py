"""The prior ranker: a fixed formula, for wherever the ratings are too few to have taught anything about a person.

A film's chance is its affinity to the person's films to a power, times what speaks for the film by itself.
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

WHOLE_TASTE = mix(liked=0.8, watched=0.2)
RECENT_TASTE = mix(last2=0.5, last10=0.5)
SHARPNESS = 4.0  # the power of the affinity
FLOOR = 1.0  # added to the affinity, so that a film with none has a chance too
RETRIEVAL_FLOOR = 0.1  # the same for retrieval, which sees only part of the affinity


class PriorRanker:
    def __init__(self, fitted: Fitted, recent: bool) -> None:
        models = fitted_models(fitted)
        shares = dict(zip(WEIGHTINGS, RECENT_TASTE if recent else WHOLE_TASTE, strict=True))
        signals = [signal for model in models for relation in model.relations for signal in relation.signals]
        of_affinity = {
            feature_name(signal, weighting): signal.prior_weight * share
            for signal in signals
            for weighting, share in shares.items()
            if signal.prior_weight
        }
        of_film = {each.name: each.prior_weight for model in models for each in model.features if each.prior_weight}
        self.extractor = FeatureExtractor(fitted, {*of_affinity, *of_film})
        self._affinity_weights = np.array([of_affinity.get(name, 0) for name in self.extractor.columns], np.float32)
        self._film_weights = np.array([of_film.get(name, 0) for name in self.extractor.columns], np.float32)

    def logits(self, histories: Histories, candidates: Array) -> Array:
        """People by candidates."""
        features = self.extractor.extract(histories, candidates)
        affinity = np.maximum(self._affinity_weights @ features, 0)
        logits: Array = SHARPNESS * np.log(FLOOR + affinity) + self._film_weights @ features
        return logits


class PriorRetriever(CandidateRetriever):
    """Retrieves for the prior ranker, by the signals that can scan a pool and by what speaks for each film."""

    def __init__(self, fitted: Fitted, films: Array, recent: bool = False) -> None:
        super().__init__(fitted, films, recent)
        nobody = histories_of(fitted, Ratings.of([Taste.of("", [])]))
        logits = np.zeros(len(films), np.float32)
        for model in self.models:
            if any(weights := [feature.prior_weight for feature in model.features]):
                logits += np.array(weights, np.float32) @ model.feature_values(nobody, films[None])[0]
        self._boosts = np.exp(logits / SHARPNESS)

    def weight_of(self, signal: Signal) -> float:
        return signal.prior_weight if signal.retrieval_weight or signal.finds_similar else 0

    def scores(self, histories: Histories) -> Array:
        scores = super().scores(histories)
        scores[:, :-1] += RETRIEVAL_FLOOR
        scores[:, :-1] *= self._boosts
        return scores
