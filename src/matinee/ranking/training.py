"""Fitting the default method: the signals, and the blends over them."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import asdict, replace
from functools import partial
from operator import call
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from matinee.data.arrays import Array, Arrays, named, under
from matinee.data.progress import report, track
from matinee.kernels.threads import in_parallel
from matinee.ranking import lessons
from matinee.ranking.candidates import Pool
from matinee.ranking.evidence import Evidence
from matinee.ranking.lessons import Exercise, Lists
from matinee.ranking.net import Net, chance_slope, ranking_slope, squared_slope
from matinee.signals import from_ratings, popularity, standing, unrated
from matinee.signals.content import Content
from matinee.signals.crowd import Crowd
from matinee.signals.model import Model

PEOPLE = 3000  # exercises are drawn again, up to ROUNDS times, until this many people have done them
ROUNDS = 4
FEWEST_LISTS = 150  # with fewer, a blend would learn noise, and the fixed one serves
# Each blend's steps of training, and the features that it leaves out.
BLENDS = {
    "whole": (400, ("/last2", "opinion dot/last", "opinion cosine")),
    "recent": (300, ("opinion dot/last", "opinion cosine")),
    "unrated": (500, ("/last", "opinion dot", "opinion cosine", "ease/", "after/", "near/", "in their", "since their")),
    "stars": (300, ("/last2",)),
}
SLOPES = {"stars": squared_slope, "unrated": chance_slope}
Sheets = dict[str, list[Lists]]


def _with(model: Model, arrays: Arrays) -> Model:
    return Model(model.films, model.ratings, {**model.arrays, **arrays})


def _practise(model: Model, crowd: Crowd, head: int, seed: int) -> tuple[Arrays, Sheets]:
    """Fit the signals without some of the sample's ratings, and set the exercises against them."""
    known, exercises = lessons.draw(crowd.sample, seed)
    signals = from_ratings.fit(model.films, replace(crowd, sample=known), head)
    evidence = Evidence(_with(model, signals))
    pool = Pool(evidence, np.arange(head))
    sheets: Sheets = defaultdict(list, stars=lessons.star_lists(exercises[0], evidence))
    for exercise in exercises:
        sheets[exercise.blend] += lessons.ranking_lists(exercise, pool)
    return signals, sheets


def _practise_unrated(model: Model, crowd: Crowd, third: int) -> Sheets:
    """Pretend that a third of the films have no ratings."""
    rated = np.flatnonzero(model.arrays["popularity.watched"])[: unrated.FILMS]
    probes, content = rated[third::3], model.part(Content)
    ridge = unrated.fit(content, model.arrays, np.setdiff1d(rated, probes))
    evidence = Evidence(_with(model, unrated.fill(content, model.arrays, ridge, probes)))
    people = crowd.sample.take(np.arange(len(crowd.sample))[:1000])
    hidden = np.isin(people.films, probes)
    shown = people.where(~hidden)
    return {
        "unrated": lessons.ranking_lists(
            Exercise("unrated", shown, people.where(hidden), shown), Pool(evidence, probes)
        )
    }


def train(blend: str, lists: list[Lists], names: list[str]) -> Arrays:
    if sum(len(targets) for _, targets, _ in lists) < FEWEST_LISTS:
        return {}
    steps, unused = BLENDS[blend]
    columns = np.array([column for column, name in enumerate(names) if not any(part in name for part in unused)])
    features, targets, weights = map(np.concatenate, zip(*lists, strict=True))
    net = Net.train(columns, features, targets, weights, SLOPES.get(blend, ranking_slope), steps)
    return named(f"blends.{blend}", asdict(net))


def practise(model: Model, crowd: Crowd, head: int) -> tuple[Arrays, Sheets]:
    """The signals that ratings teach, and the blends' exercises."""
    rounds = 1 if crowd.others else int(np.clip(-(-PEOPLE // len(crowd.sample)), 2, ROUNDS))
    # Outside the sample nothing is hidden, so with many more people than that one fit serves for both.
    refit = model.arrays["popularity.watched"].sum() < 20 * len(crowd.sample.films)
    jobs: list[Callable[[], tuple[Arrays, Sheets]]] = [
        partial(_practise, model, crowd, head, seed) for seed in range(rounds)
    ]
    jobs += [lambda: (from_ratings.fit(model.films, crowd, head), {})] * bool(refit)
    done = [result for _, result in zip(track("Learning from the ratings", jobs), in_parallel(call, jobs), strict=True)]
    counted = named("popularity", popularity.fit(model.films, crowd)) if not refit else {}
    signals = {**done[-1][0], **counted}
    sheets: Sheets = defaultdict(list)
    report("Learning about films with no ratings")
    ridge, *probed = in_parallel(call, _unrated_jobs(_with(model, signals), crowd))
    for sheet in [sheet for _, sheet in done] + probed:
        for blend, lists in sheet.items():
            sheets[blend] += lists
    unseen = np.flatnonzero(signals["popularity.watched"] == 0)
    return {**signals, **named("ridge", ridge), **unrated.fill(model.part(Content), signals, ridge, unseen)}, sheets


def _unrated_jobs(model: Model, crowd: Crowd) -> list[Callable[[], Any]]:
    rated = np.flatnonzero(model.arrays["popularity.watched"])
    ridge = partial(unrated.fit, model.part(Content), model.arrays, rated)
    return [ridge, *(partial(_practise_unrated, model, crowd, third) for third in range(3) if len(rated) > 100)]


def fit(model: Model, crowd: Crowd) -> Arrays:
    """Everything that the default method needs, for a model that has its content and plain counts."""
    arrays: dict[str, Array] = {}
    if head := from_ratings.head_size(model.arrays["popularity.watched"]):
        # BLAS splits its sums by the number of cores; our own threads do not, so any machine gives the same library.
        import scipy.linalg  # noqa: F401  (its BLAS must be loaded to be limited)

        with threadpool_limits(1):
            signals, sheets = practise(model, crowd, head)
            report("Learning the blend")
            names = Evidence(_with(model, signals)).names
            arrays |= signals
            for blend in in_parallel(lambda blend: train(blend, sheets.pop(blend), names), list(sheets)):
                arrays |= blend
    else:
        arrays |= from_ratings.fit(model.films, crowd, head)
    known = standing.fit(model.films, under("popularity", arrays))
    if not head:
        arrays["popularity.traits"][:, :2] = np.stack([np.log(known["audience"]), known["quality"]], 1)
    return arrays | named("standing", known)
