"""Leaning a list that is about a film or a text towards one person's taste."""

import numpy as np

from matinee.data.arrays import Array
from matinee.data.ratings import Ratings, Taste
from matinee.data.selection import Selection
from matinee.models.fitted import Fitted
from matinee.pipeline.group import utility_by_place
from matinee.pipeline.hybrid import HybridRecommender

SUITED = 0.8  # the liking from which a reason says so
SUITS_THEM = "suits your taste"


class Leaning:
    def __init__(self, fitted: Fitted, taste: Taste) -> None:
        self.fitted = fitted
        self.taste = taste
        self._suited: set[int] = set()

    def liking(self, films: Array) -> Array:
        """From 0 to 1: where each film stands among these in the person's own list, with what they have watched."""
        if not len(films):
            return np.zeros(0)
        allowed = np.zeros(len(self.fitted.films), bool)
        allowed[films] = True
        selection = Selection(allowed)
        nothing = Ratings.of([Taste.of("", [])])
        method = self.fitted.cached(HybridRecommender, False)
        utility = utility_by_place(method, Ratings.of([self.taste]), nothing, selection)
        liking: Array = utility[0, selection.rows.searchsorted(films)]
        self._suited.update(films[liking > SUITED].tolist())
        return liking

    def reasons(self, films: Array, reasons: list[str]) -> list[str]:
        """With a word on those films that were found to suit the person."""
        pairs = zip(films.tolist(), reasons, strict=True)
        return [f"{reason}; {SUITS_THEM}" if film in self._suited else reason for film, reason in pairs]
