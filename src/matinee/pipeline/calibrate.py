"""Calibration: the three rankers' logits as chances on one scale, so that their films stand in one list."""

import numpy as np

from matinee.data.arrays import Array
from matinee.models.fitted import Fitted
from matinee.models.histories import Histories
from matinee.models.item_stats import PASSED_OVER, ItemStats
from matinee.models.popularity import Popularity
from matinee.pipeline.rank import OUTSIDE_OPTION_LOGIT

RETRIEVED = 0.3  # about this share of the films that people go on to like are among their candidates
PASSED_OVER_CHANCE = 0.05  # of an old film that nobody chose to watch
WIDE_RELEASE = 8  # in the guide's reach
COLD_TASTE_BOOST = 4  # how much likelier unrated films are for someone who likes only such
COLD_TASTE_CAP = 0.9  # the share that unrated films take even then
COLD_SHARE_FLOOR, COLD_SHARE_CAP = 0.15, 2.2  # they take at most CAP times their expected share, or times FLOOR
PLENTIFUL = 150  # ratings of a film, at which they count as much as the guide
DISTRUSTED, TRUSTED = 0.45, 0.75  # between these, trust in the ratings rises from none to all
HALF_SCORE = 1 / 40  # the chance that shows as a score of 0.5


def softmax(logits: Array) -> Array:
    odds: Array = np.exp(np.maximum(logits - logits.max(1, keepdims=True), -600), dtype=float)
    odds /= odds.sum(1, keepdims=True)
    return odds


def trust_in_ratings(fitted: Fitted, histories: Histories) -> Array:
    """People by 1, from 0 to 1: how far the learned rankers speak for each person, and not the guide.

    Ratings speak for people of their own time, and for anyone whose films they know well.
    """
    if "reach" not in fitted.films:
        return np.ones((len(histories), 1))
    popularity = fitted.cached(Popularity)
    watched = popularity.watched[histories.films]
    known = histories.mean_of_liked(watched / (watched + PLENTIFUL))
    latest = histories.times[:, :1]
    is_contemporary = (latest > 0) & (latest <= popularity.era_ends[-1])
    return np.where(is_contemporary, 1, ((known - DISTRUSTED) / (TRUSTED - DISTRUSTED)).clip(0, 1))


def cold_taste(fitted: Fitted, histories: Histories) -> Array:
    """People by 1: the share of their list that unrated films should have, by how many of their likes are such."""
    return COLD_TASTE_CAP * histories.mean_of_liked(fitted.cached(Popularity).watched[histories.films] == 0)


def rated_chances(logits: Array, cold_taste: Array, cold_audience: float) -> Array:
    """`cold_audience` is the share of all viewings that unrated films would have."""
    chances: Array = softmax(logits) * (1 - cold_taste) * (1 - COLD_TASTE_CAP * cold_audience)
    return chances


def cold_chances(fitted: Fitted, logits: Array, films: Array, cold_taste: Array, cold_audience: float) -> Array:
    """From the cold-start ranker's logits."""
    chances: Array = np.exp((logits - OUTSIDE_OPTION_LOGIT).clip(-600, 0), dtype=float)
    chances *= (1 + COLD_TASTE_BOOST * cold_taste) / RETRIEVED
    if cold_audience < 1:
        chances *= _chance_of_notice(fitted, films)
        # Content is too sure of itself when there are few films to go by.
        most = COLD_SHARE_CAP * np.maximum(cold_taste, max(cold_audience, COLD_SHARE_FLOOR))
        chances /= np.maximum(chances.sum(1, keepdims=True) / most, 1)
    return chances


def _chance_of_notice(fitted: Fitted, films: Array) -> Array:
    """The cold-start ranker takes every film to be a new release. An old one, or one that few see, is less."""
    is_new = fitted.cached(ItemStats).audience[films] > PASSED_OVER
    by_reach = np.exp2(fitted.films.number("reach")[films] - WIDE_RELEASE)
    chances: Array = np.where(np.isnan(by_reach), is_new, by_reach).clip(PASSED_OVER_CHANCE, 1)
    return chances


def as_scores(chances: Array, mask: Array) -> Array:
    """From 0 to 1; -inf for padding."""
    return np.where(mask, chances / (chances + HALF_SCORE), -np.inf)
