"""Reasons: which of a person's films a pick is tied to, and what the two share."""

import math

import numpy as np

from matinee.data.arrays import Array
from matinee.data.films import Film
from matinee.data.ratings import Ratings
from matinee.data.reasons import Reason, main_causes
from matinee.models.base import Model, Signal
from matinee.models.fitted import Fitted
from matinee.models.histories import BY_LIKED, BY_WATCHED, Histories
from matinee.models.item_stats import ItemStats
from matinee.models.registry import fitted_models
from matinee.pipeline.features import histories_of

WELL_KNOWN = 0.7  # fame
WELL_LIKED = 0.25  # stars above the usual


class Explainer:
    """A pick is tied to a film if the squares of its signals, each over its `tie`, add up to one or more."""

    def __init__(self, fitted: Fitted) -> None:
        self.fitted = fitted
        self.stats = fitted.cached(ItemStats)
        self.relations = [
            (model, relation)
            for model in fitted_models(fitted)
            for relation in model.relations
            if any(signal.tie < math.inf for signal in relation.signals)
        ]
        self.signals: list[tuple[Model, Signal]] = [
            (model, signal) for model, relation in self.relations for signal in relation.signals
        ]
        self._scales = np.array([signal.tie**-2 for _, signal in self.signals], np.float32)
        self._worded = [place for place, (_, signal) in enumerate(self.signals) if signal.phrase]

    def reasons(self, person: Ratings, picks: Array) -> list[Reason]:
        histories = histories_of(self.fitted, person)
        own = histories.films[0]
        pairs = self.pairs(own, picks)
        causes = main_causes(person[0], self.attributions(histories, pairs)[::-1].T[:, : len(person.films)])
        films = self.fitted.films
        reasons = []
        for pick, (row, (places, liked)) in enumerate(zip(picks.tolist(), causes, strict=True)):
            if not places:
                reasons.append(Reason(self._by_itself(row)))
                continue
            places = [len(own) - 1 - place for place in places]  # histories run latest first
            named = [films[own[place]] for place in places]
            remark, shared_by = self._shared(films[row], named, pairs[:, places, pick])
            reasons.append(Reason.because(films[row], shared_by, liked, remark))
        return reasons

    def pairs(self, films: Array, picks: Array) -> Array:
        """Signals by films by picks, as far as each model is confident of both."""
        stack = []
        for model, relation in self.relations:
            pairs = relation.table.pairs(films, picks)
            if model.needs_ratings:
                pairs = pairs * model.confidence(films)[:, None] * model.confidence(picks)
            stack.append(pairs)
        return np.concatenate(stack).clip(0)

    def attributions(self, histories: Histories, pairs: Array) -> Array:
        """The person's films by picks: how strongly each is tied to each, and how much it counts; 0 if not tied."""
        ties = np.tensordot(self._scales, np.square(pairs), 1)
        weights = histories.weights[0, BY_LIKED] + histories.weights[0, BY_WATCHED]
        attributions: Array = np.sqrt(ties) * (ties >= 1) * (weights * ~histories.disliked[0])[:, None]
        return attributions

    def _shared(self, pick: Film, causes: list[Film], values: Array) -> tuple[str, list[Film]]:
        """The first thing worth saying that the pick shares with its main cause, and the causes that it is true of."""
        for place in self._worded:
            model, signal = self.signals[place]
            first, *others = values[place].tolist()
            if first > 0 and (remark := model.describe(signal, first, pick, causes[0])):
                if others and model.describe(signal, others[0], pick, causes[1]) == remark:
                    return remark, causes
                return remark, causes[:1]
        return "", causes

    def _by_itself(self, film: int) -> str:
        is_known = self.stats.knows_fame and self.stats.fame(np.array(film)) > WELL_KNOWN
        is_liked = self.stats.judged[film] and self.stats.quality[film] > WELL_LIKED
        if is_known:
            return "a well-known, well-liked film" if is_liked else "a well-known film"
        return "a well-liked film" if is_liked else "loosely related to your films as a whole"
