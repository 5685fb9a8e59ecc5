"""How alike two films are, and in what: a weighted mean of every model's aspects."""

import numpy as np

from matinee.data.arrays import Array
from matinee.models.fitted import Fitted
from matinee.models.registry import fitted_models

NOTABLE_SHARE = 0.005  # of the similarity, for an aspect to be named
MAX_PHRASES = 3


class ItemSimilarity:
    def __init__(self, fitted: Fitted) -> None:
        self.films = fitted.films
        self.models = [model for model in fitted_models(fitted) if model.aspects]
        self.aspects = [(model, signal) for model in self.models for signal in model.aspects]
        self.places = {signal.name: place for place, (_, signal) in enumerate(self.aspects)}
        self._weights = np.array([signal.similarity_weight for _, signal in self.aspects], np.float32)[:, None, None]
        self._saliences = np.array([signal.salience for _, signal in self.aspects], np.float32)

    def parts(self, films: Array, others: Array) -> tuple[Array, Array]:
        """Aspects by films by each film's others: how alike the two are in that, and its share of the similarity.

        An aspect that is unknown for either film counts half against them.
        """
        films = films.astype(np.intp)  # as the look-ups were compiled for
        others = others.astype(np.intp)
        values = np.concatenate([model.similarity(films, others) for model in self.models])
        confidence = self._confidence(np.concatenate([films[:, None], others], 1))
        weights = self._weights * confidence[..., :1] * confidence[..., 1:]
        shares = values * weights
        shares /= (weights.sum(0) + self._weights.sum()) / 2
        return values, shares

    def between(self, films: Array, others: Array) -> Array:
        """Films by others, which are the same for all or a row for each."""
        others = np.broadcast_to(others, (len(films), others.shape[-1]))
        return np.where(films[:, None] == others, np.float32(1), self.parts(films, others)[1].sum(0))

    def compare(self, film: int, other: int) -> tuple[float, dict[str, float]]:
        """The similarity, and each aspect's value but for those that stand on nothing but guesses."""
        values, shares = self.parts(np.array([film]), np.array([[other]]))
        parts = {
            signal.name: round(value, 3)
            for (model, signal), value, share in zip(self.aspects, values.ravel().tolist(), shares.ravel(), strict=True)
            if share or not model.needs_ratings
        }
        return (1.0 if film == other else shares.sum().item()), parts

    def explain(self, film: int, others: Array) -> list[str]:
        if not len(others):
            return []
        values, shares = (array[:, 0].T for array in self.parts(np.array([film]), others[None]))
        is_notable = shares > NOTABLE_SHARE
        orders = np.argsort(-shares * self._saliences * is_notable, kind="stable").tolist()
        counts = is_notable.sum(1).tolist()
        columns = zip(others.tolist(), values.tolist(), orders, counts, strict=True)
        return [self._reason(film, other, own, order[:count]) for other, own, order, count in columns]

    def _reason(self, film: int, other: int, values: list[float], places: list[int]) -> str:
        phrases: list[str] = []
        for place in places:
            model, signal = self.aspects[place]
            phrase = model.describe(signal, values[place], self.films[other], self.films[film])
            if phrase and phrase not in phrases:
                phrases.append(phrase)
            if len(phrases) == MAX_PHRASES:
                break
        return "; ".join(phrases) or "loosely related"

    def _confidence(self, films: Array) -> Array:
        confidence = np.empty((len(self.aspects), *films.shape), np.float32)
        first = 0
        for model in self.models:
            confidence[first : first + len(model.aspects)] = model.confidence(films)
            first += len(model.aspects)
        return confidence
