"""Fitting the default method: the signals, and the blends over them."""

import math
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import asdict, replace
from functools import partial, reduce
from operator import call
from typing import TypeVar

import numpy as np

from matinee.data.arrays import Arrays, add_prefix, strip_prefix
from matinee.data.progress import track
from matinee.data.ratings import Ratings
from matinee.kernels.threads import blas_on_one_thread, in_parallel
from matinee.models import cold_start, from_ratings, item_stats, popularity
from matinee.models.content import Content
from matinee.models.fitted import Fitted
from matinee.models.mlp import MLP, Lists, chance_slope, ranking_slope, squared_slope
from matinee.models.partitions import PartitionedRatings
from matinee.pipeline.features import FeatureExtractor
from matinee.pipeline.retrieve import Pool
from matinee.training import holdouts
from matinee.training.holdouts import Exercise

PEOPLE = 4500  # exercises are drawn again, up to ROUNDS times, until this many people have done them
ROUNDS = 5
FEWEST_PEOPLE, FEWEST_LISTS = 100, 150  # with fewer, a blend would learn noise, and the fixed one serves
NEED_RATINGS = ("opinion dot", "opinion cosine", "ease/", "near/", "in their", "since their")
# Each blend's loss, its steps of training, and the features that it leaves out.
BLENDS = {
    "whole": (ranking_slope, 700, ("/last2", "opinion dot/last", "opinion cosine")),
    "recent": (ranking_slope, 350, ("opinion dot/last", "opinion cosine")),
    "unrated": (chance_slope, 500, (*NEED_RATINGS, "/last", "lsa")),
    "stars": (squared_slope, 300, ("/last2",)),
}
T = TypeVar("T")
Sheets = dict[str, list[Lists]]  # what each blend learns from


def _signals(fitted: Fitted, crowd: PartitionedRatings, head: int, seed: int | None) -> tuple[Arrays, list[Exercise]]:
    """With a seed, fitted without some of the sample's ratings, and exercises in finding those."""
    known, exercises = (crowd.sample, []) if seed is None else holdouts.draw(crowd.sample, seed)
    return from_ratings.fit(fitted.films, replace(crowd, sample=known), head), exercises


def _practise(fitted: Fitted, head: int, exercise: Exercise) -> list[Lists]:
    if exercise.blend == "stars":
        return holdouts.star_lists(exercise, FeatureExtractor(fitted))
    return holdouts.ranking_lists(exercise, Pool(FeatureExtractor(fitted), np.arange(head)))


def _practise_unrated(fitted: Fitted, people: Ratings, third: int) -> list[Lists]:
    """Pretend that a third of the films have no ratings."""
    rated = np.flatnonzero(fitted.arrays["popularity.watched"])[: cold_start.FILMS]
    probes, content = rated[third::3], fitted.cached(Content)
    ridge = cold_start.fit(content, fitted.arrays, np.setdiff1d(rated, probes))
    evidence = FeatureExtractor(fitted.having(cold_start.fill(content, fitted.arrays, ridge, probes)))
    hidden = np.isin(people.films, probes)
    shown = people.where(~hidden)
    return holdouts.ranking_lists(Exercise("unrated", shown, people.where(hidden), shown), Pool(evidence, probes))


def _guesses(fitted: Fitted) -> Arrays:
    watched, content = fitted.arrays["popularity.watched"], fitted.cached(Content)
    ridge = cold_start.fit(content, fitted.arrays, np.flatnonzero(watched))
    return {
        **add_prefix("ridge", ridge),
        **cold_start.fill(content, fitted.arrays, ridge, np.flatnonzero(watched == 0)),
    }


def train(blend: str, lists: list[Lists], names: list[str]) -> Arrays:
    if sum(len(targets) for _, targets, _ in lists) < FEWEST_LISTS:
        return {}
    slope, steps, unused = BLENDS[blend]
    columns = np.array([column for column, name in enumerate(names) if not any(part in name for part in unused)])
    return add_prefix(f"blends.{blend}", asdict(MLP.train(columns, lists, slope, steps)))


def _run(label: str, jobs: Sequence[Callable[[], T]]) -> list[T]:
    return [result for _, result in zip(track(label, jobs), in_parallel(call, jobs), strict=True)]


def _seeds(crowd: PartitionedRatings, ratings: int, most: int) -> list[int | None]:
    """One for each round of practice. None stands for a last fit, with nothing hidden."""
    if len(crowd.sample) < FEWEST_PEOPLE:
        return [None]
    rounds = 1 if crowd.others else min(max(2, math.ceil(PEOPLE / len(crowd.sample))), most)
    # Only the sample's ratings are hidden, so among very many people one fit serves both to practise and to answer.
    return [*range(rounds)] if ratings >= 20 * len(crowd.sample.films) else [*range(rounds), None]


def practise(
    fitted: Fitted, crowd: PartitionedRatings, head: int, describe: Callable[[], Arrays], most: int = ROUNDS
) -> tuple[Fitted, Sheets]:
    """The model with its signals, and the blends' exercises."""
    watched = fitted.arrays["popularity.watched"]
    seeds = _seeds(crowd, watched.sum(), most)
    fits: list[Callable[[], tuple[Arrays, list[Exercise]]]] = [lambda: (describe(), [])]
    fits += [partial(_signals, fitted, crowd, head, seed) for seed in seeds]
    (content, _), *rounds = _run("Learning from the ratings", fits)
    fitted = fitted.having(content)
    final = fitted.having(rounds[-1][0])
    if seeds[-1] is not None:  # the counts, at least, must include what was hidden
        final = final.having(add_prefix("popularity", crowd.total(partial(popularity.tally, size=len(watched)))))
    jobs: list[tuple[str, Callable[[], list[Lists]]]] = []
    if seeds != [None] and np.count_nonzero(watched) > 100:
        some = crowd.sample.between(0, min(1000, len(crowd.sample)))
        jobs += [("unrated", partial(_practise_unrated, final, some, third)) for third in range(3)]
    for signals, exercises in rounds:
        jobs += [(each.blend, partial(_practise, fitted.having(signals), head, each)) for each in exercises]
    sheets: Sheets = defaultdict(list)
    for (blend, _), lists in zip(jobs, _run("Practising on hidden ratings", [job for _, job in jobs]), strict=True):
        sheets[blend] += lists
    return final, sheets


def _learn(fitted: Fitted, crowd: PartitionedRatings, head: int, describe: Callable[[], Arrays], rounds: int) -> Fitted:
    import scipy.linalg  # noqa: F401  (its BLAS must be loaded to be limited)

    with blas_on_one_thread():
        fitted, sheets = practise(fitted, crowd, head, describe, rounds)
        names = FeatureExtractor(fitted).names
        jobs = [partial(train, blend, sheets[blend], names) for blend in BLENDS]
        return reduce(Fitted.having, _run("Learning the blend", [*jobs, partial(_guesses, fitted)]), fitted)


def fit(fitted: Fitted, crowd: PartitionedRatings, describe: Callable[[], Arrays], rounds: int = ROUNDS) -> Fitted:
    """For a model that has `popularity.watched`. `describe` gives the content, and runs alongside."""
    if head := from_ratings.head_size(fitted.arrays["popularity.watched"]):
        fitted = _learn(fitted, crowd, head, describe, rounds)
    else:
        fitted = fitted.having({**describe(), **from_ratings.fit(fitted.films, crowd, head)})
    known = item_stats.fit(fitted.films, strip_prefix("popularity", fitted.arrays))
    if not head:  # the catalogue's own votes and stars stand in for ratings
        fitted.arrays["popularity.traits"][:, :2] = np.stack([np.log(known["audience"]), known["quality"]], 1)
    return fitted.having(add_prefix("standing", known))
