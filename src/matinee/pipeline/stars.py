"""Predicted stars: the film's bias, the person's, and what the stars ranker adds."""

import numpy as np

from matinee.data.arrays import Array
from matinee.data.ratings import Ratings
from matinee.models.fitted import Fitted
from matinee.models.item_stats import ItemStats
from matinee.models.popularity import Popularity
from matinee.pipeline import calibrate
from matinee.pipeline.features import histories_of
from matinee.pipeline.rank import STARS, Rankers

FEWEST_STARS, MOST_STARS = 0.5, 5


class StarPredictor:
    def __init__(self, fitted: Fitted) -> None:
        self.fitted = fitted
        self.stats = fitted.cached(ItemStats)
        self.has_stars = bool(fitted.cached(Popularity).histogram.any()) or "liking" in fitted.films

    def estimate(self, people: Ratings, films: Array) -> Array:
        """The best guess at the stars, for people by films."""
        histories = histories_of(self.fitted, people)
        stars: Array = self.stats.expected_stars[films] + histories.user_bias
        trust = calibrate.trust_in_ratings(self.fitted, histories)
        if trust.any() and STARS in (rankers := self.fitted.cached(Rankers, STARS)):
            stars += trust * rankers.score_picks(STARS, histories, films)
        return stars.clip(FEWEST_STARS, MOST_STARS)

    def predict(self, people: Ratings, films: Array) -> Array:
        """The same, but NaN for a film that nobody has judged, where it would be no better than the person's mean."""
        return np.where(self.stats.judged[films], self.estimate(people, films), np.nan)
