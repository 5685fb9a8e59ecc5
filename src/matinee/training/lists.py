"""From a hold-out task to a ranker's training data, by the same retrieval and features that serve."""

import math
from collections.abc import Sequence

import numpy as np

from matinee.data.arrays import Array
from matinee.data.ratings import LIKED
from matinee.models.fitted import Fitted
from matinee.models.histories import SHORT_HISTORY, Histories
from matinee.models.item_stats import ItemStats
from matinee.models.popularity import Popularity
from matinee.pipeline.features import FeatureExtractor
from matinee.pipeline.rank import COLD_START, RECENT, STARS
from matinee.pipeline.retrieve import CANDIDATES, CandidateRetriever, blocks
from matinee.training.holdouts import HoldoutTask, first_of_each
from matinee.training.optimiser import TrainingLists

STARRED = 24  # of a person's hidden ratings teach the stars
USUAL_SURPRISE = 3.0  # bits, at which a hit is worth 1
# The power of a hit's surprise. It is half of this with so many people: with fewer, little is known of the long tail.
DISCOVERY, DISCOVERY_PEOPLE = 0.5, 10_000
NEWCOMER_DISCOVERY, NEWCOMER_DISCOVERY_PEOPLE = 0.48, 1500
HEAVY = 3.0  # the lists of a task with more weight are drawn more often instead, which keeps the gradient steady
KEEN_DAMPING = 0.4  # a hit counts for one over the person's hits to this power, so keen raters do not drown the rest


def make_training_data(fitted: Fitted, task: HoldoutTask, pool: Array, names: Sequence[str]) -> list[TrainingLists]:
    """Lists with these features, of candidates from these films."""
    inputs = Inputs(fitted, names)
    if task.ranker == STARS:
        return _star_lists(fitted, task, inputs)
    return _ranking_lists(fitted, task, CandidateRetriever(fitted, pool, task.ranker == RECENT), inputs)


class Inputs:
    """The named features. One whose model found nothing to learn in this round is 0."""

    def __init__(self, fitted: Fitted, names: Sequence[str]) -> None:
        self.extractor = FeatureExtractor(fitted, names)
        self.columns = np.array([self.extractor.columns.get(name, -1) for name in names])

    def __call__(self, histories: Histories, candidates: Array) -> Array:
        features: Array = self.extractor.extract(histories, candidates)[:, self.columns]
        features[:, self.columns < 0] = 0
        return features


def _ranking_lists(
    fitted: Fitted, task: HoldoutTask, retriever: CandidateRetriever, inputs: Inputs
) -> list[TrainingLists]:
    """Each person's candidates, with the hidden films that they liked as the targets."""
    expected_stars = fitted.cached(ItemStats).expected_stars
    popularity = fitted.cached(Popularity)
    liked = task.hidden.where(~(task.hidden.stars < LIKED))
    useful = np.flatnonzero((liked.lengths > 0) & (task.shown.lengths > 0))
    repeats = math.ceil(task.weight / HEAVY)
    data = []
    for block in blocks(task.shown.take(useful)):
        shown = task.shown.take(useful[block])
        wanted = liked.take(useful[block])
        histories = Histories.of(shown, expected_stars)
        films, mask = retriever.retrieve(histories, task.excluded.take(useful[block]), CANDIDATES)
        is_wanted = np.zeros((len(block), len(retriever.pool) + 1), bool)
        is_wanted[wanted.owners(), retriever.pool.columns[wanted.films]] = True
        hits = np.take_along_axis(is_wanted, retriever.pool.columns[films], 1) & mask
        gain = task.weight / repeats / wanted.lengths[:, None] ** KEEN_DAMPING
        targets = (hits * gain).astype(np.float32)
        if task.rewards_discovery:
            targets *= discovery_gain(popularity, films, histories.lengths)
        weights = mask.astype(np.float32)
        if task.ranker == COLD_START:  # every other film that the person liked is the outside option
            weights *= gain * (shown.sums(~(shown.stars < LIKED)) + wanted.lengths)[:, None]
        found = hits.any(1)
        data.append(TrainingLists(inputs(histories, films)[found], targets[found], weights[found], repeats))
    return data


def discovery_gain(popularity: Popularity, films: Array, lengths: Array) -> Array:
    """People by films: what a hit is worth. Naming what everyone has seen is a hit, but helps nobody."""
    people = popularity.people
    for_newcomers = NEWCOMER_DISCOVERY * people / (people + NEWCOMER_DISCOVERY_PEOPLE)
    power = np.where(lengths <= SHORT_HISTORY, for_newcomers, DISCOVERY * people / (people + DISCOVERY_PEOPLE))
    gain: Array = (popularity.surprise(films) / USUAL_SURPRISE) ** power
    return gain.astype(np.float32)


def _star_lists(fitted: Fitted, task: HoldoutTask, inputs: Inputs) -> list[TrainingLists]:
    """Some of each person's hidden ratings, with their residuals as the targets."""
    expected_stars = fitted.cached(ItemStats).expected_stars
    hidden = task.hidden.where(first_of_each(task.hidden, ~np.isnan(task.hidden.stars), STARRED))
    useful = np.flatnonzero(hidden.lengths)
    data = []
    for block in blocks(task.shown.take(useful)):
        histories = Histories.of(task.shown.take(useful[block]), expected_stars)
        rated = hidden.take(useful[block])
        mask = np.arange(STARRED) < rated.lengths[:, None]
        places = (rated.starts[:-1, None] + np.arange(STARRED)) * mask
        films = rated.films[places].astype(np.intp)
        targets = rated.stars[places] - expected_stars[films] - histories.user_bias
        data.append(TrainingLists(inputs(histories, films), targets, mask.astype(np.float32)))
    return data
