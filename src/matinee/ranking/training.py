"""Fitting the default method: the signals, and the blends over them."""

import math
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import asdict, replace
from functools import partial, reduce
from operator import call
from typing import TypeVar

import numpy as np

from matinee.data.arrays import Arrays, named, under
from matinee.data.progress import track
from matinee.data.ratings import Ratings
from matinee.kernels.threads import blas_on_one_thread, in_parallel
from matinee.ranking import lessons
from matinee.ranking.candidates import Pool
from matinee.ranking.evidence import Evidence
from matinee.ranking.lessons import Exercise
from matinee.ranking.net import Lists, Net, chance_slope, ranking_slope, squared_slope
from matinee.signals import from_ratings, popularity, standing, unrated
from matinee.signals.content import Content
from matinee.signals.crowd import Crowd
from matinee.signals.model import Model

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


def _signals(model: Model, crowd: Crowd, head: int, seed: int | None) -> tuple[Arrays, list[Exercise]]:
    """With a seed, fitted without some of the sample's ratings, and exercises in finding those."""
    known, exercises = (crowd.sample, []) if seed is None else lessons.draw(crowd.sample, seed)
    return from_ratings.fit(model.films, replace(crowd, sample=known), head), exercises


def _practise(model: Model, head: int, exercise: Exercise) -> list[Lists]:
    if exercise.blend == "stars":
        return lessons.star_lists(exercise, Evidence(model))
    return lessons.ranking_lists(exercise, Pool(Evidence(model), np.arange(head)))


def _practise_unrated(model: Model, people: Ratings, third: int) -> list[Lists]:
    """Pretend that a third of the films have no ratings."""
    rated = np.flatnonzero(model.arrays["popularity.watched"])[: unrated.FILMS]
    probes, content = rated[third::3], model.part(Content)
    ridge = unrated.fit(content, model.arrays, np.setdiff1d(rated, probes))
    evidence = Evidence(model.having(unrated.fill(content, model.arrays, ridge, probes)))
    hidden = np.isin(people.films, probes)
    shown = people.where(~hidden)
    return lessons.ranking_lists(Exercise("unrated", shown, people.where(hidden), shown), Pool(evidence, probes))


def _guesses(model: Model) -> Arrays:
    watched, content = model.arrays["popularity.watched"], model.part(Content)
    ridge = unrated.fit(content, model.arrays, np.flatnonzero(watched))
    return {**named("ridge", ridge), **unrated.fill(content, model.arrays, ridge, np.flatnonzero(watched == 0))}


def train(blend: str, lists: list[Lists], names: list[str]) -> Arrays:
    if sum(len(targets) for _, targets, _ in lists) < FEWEST_LISTS:
        return {}
    slope, steps, unused = BLENDS[blend]
    columns = np.array([column for column, name in enumerate(names) if not any(part in name for part in unused)])
    return named(f"blends.{blend}", asdict(Net.train(columns, lists, slope, steps)))


def _run(label: str, jobs: Sequence[Callable[[], T]]) -> list[T]:
    return [result for _, result in zip(track(label, jobs), in_parallel(call, jobs), strict=True)]


def _seeds(crowd: Crowd, ratings: int, most: int) -> list[int | None]:
    """One for each round of practice. None stands for a last fit, with nothing hidden."""
    if len(crowd.sample) < FEWEST_PEOPLE:
        return [None]
    rounds = 1 if crowd.others else min(max(2, math.ceil(PEOPLE / len(crowd.sample))), most)
    # Only the sample's ratings are hidden, so among very many people one fit serves both to practise and to answer.
    return [*range(rounds)] if ratings >= 20 * len(crowd.sample.films) else [*range(rounds), None]


def practise(
    model: Model, crowd: Crowd, head: int, describe: Callable[[], Arrays], most: int = ROUNDS
) -> tuple[Model, Sheets]:
    """The model with its signals, and the blends' exercises."""
    watched = model.arrays["popularity.watched"]
    seeds = _seeds(crowd, watched.sum(), most)
    fits: list[Callable[[], tuple[Arrays, list[Exercise]]]] = [lambda: (describe(), [])]
    fits += [partial(_signals, model, crowd, head, seed) for seed in seeds]
    (content, _), *rounds = _run("Learning from the ratings", fits)
    model = model.having(content)
    final = model.having(rounds[-1][0])
    if seeds[-1] is not None:  # the counts, at least, must include what was hidden
        final = final.having(named("popularity", crowd.total(partial(popularity.tally, size=len(watched)))))
    jobs: list[tuple[str, Callable[[], list[Lists]]]] = []
    if seeds != [None] and np.count_nonzero(watched) > 100:
        some = crowd.sample.between(0, min(1000, len(crowd.sample)))
        jobs += [("unrated", partial(_practise_unrated, final, some, third)) for third in range(3)]
    for signals, exercises in rounds:
        jobs += [(each.blend, partial(_practise, model.having(signals), head, each)) for each in exercises]
    sheets: Sheets = defaultdict(list)
    for (blend, _), lists in zip(jobs, _run("Practising on hidden ratings", [job for _, job in jobs]), strict=True):
        sheets[blend] += lists
    return final, sheets


def _learn(model: Model, crowd: Crowd, head: int, describe: Callable[[], Arrays], rounds: int) -> Model:
    import scipy.linalg  # noqa: F401  (its BLAS must be loaded to be limited)

    with blas_on_one_thread():
        model, sheets = practise(model, crowd, head, describe, rounds)
        names = Evidence(model).names
        jobs = [partial(train, blend, sheets[blend], names) for blend in BLENDS]
        return reduce(Model.having, _run("Learning the blend", [*jobs, partial(_guesses, model)]), model)


def fit(model: Model, crowd: Crowd, describe: Callable[[], Arrays], rounds: int = ROUNDS) -> Model:
    """For a model that has `popularity.watched`. `describe` gives the content, and runs alongside."""
    if head := from_ratings.head_size(model.arrays["popularity.watched"]):
        model = _learn(model, crowd, head, describe, rounds)
    else:
        model = model.having({**describe(), **from_ratings.fit(model.films, crowd, head)})
    known = standing.fit(model.films, under("popularity", model.arrays))
    if not head:  # the catalogue's own votes and stars stand in for ratings
        model.arrays["popularity.traits"][:, :2] = np.stack([np.log(known["audience"]), known["quality"]], 1)
    return model.having(named("standing", known))
