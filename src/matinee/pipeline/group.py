"""One list for several people: the films that suit everyone, and suit best the one they suit least."""

import numpy as np

from matinee.data.arrays import Array
from matinee.data.ratings import Ratings
from matinee.data.selection import Selection
from matinee.models.fitted import Fitted
from matinee.models.methods import Ranked, Recommender
from matinee.pipeline.rerank import best
from matinee.pipeline.stars import MOST_STARS, StarPredictor

NOMINATED = 150  # films that each member puts forward
TOP_PLACES = 10  # places that count as about equally good
HATED = 3.0  # predicted stars below which a film spoils someone's evening
HATE_SLOPE = 3  # the fall in the logarithm of its utility for each star below that


def rank_for_group(
    fitted: Fitted, method: Recommender, people: Ratings, excluded: Ratings, selection: Selection, n: int
) -> Ranked:
    """Scores are a mean of two strategies: average utility and least misery (Masthoff 2004)."""
    count = max(NOMINATED, n)
    nominated = np.zeros(len(fitted.films), bool)
    for films, scores in zip(*method.rank(people, excluded, selection, count), strict=True):
        nominated[best(films, scores, count)[0]] = True
    films = np.flatnonzero(nominated)
    if not len(films):
        return films, np.zeros(0)
    utility = utility_by_place(method, people, excluded, Selection(nominated))
    predictor = fitted.cached(StarPredictor)
    if predictor.has_stars:
        stars = predictor.estimate(people, np.tile(films, (len(people), 1)))
        utility *= stars / MOST_STARS * np.exp(HATE_SLOPE * np.minimum(stars - HATED, 0))
    return films, (utility.mean(0) * utility.min(0)) ** 0.25


def utility_by_place(method: Recommender, people: Ratings, excluded: Ratings, selection: Selection) -> Array:
    """People by the selection's films, from 0 to 1. Places, unlike scores, mean the same for any person and method."""
    count = len(selection.rows)
    places = np.full((len(people), count), count)
    for own, films, scores in zip(places, *method.rank(people, excluded, selection, count), strict=True):
        ranked = best(films, scores, count)[0]
        own[selection.rows.searchsorted(ranked)] = np.arange(len(ranked))
    utility: Array = 1 - np.log1p(places / TOP_PLACES) / np.log1p(count / TOP_PLACES + 1)
    return utility
