"""Fitting the default method: the signals, and the blends over them."""

from collections.abc import Callable, Sequence
from dataclasses import asdict, replace
from functools import partial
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
Sheet = tuple[str, list[Lists]]  # for one blend


def _with(model: Model, arrays: Arrays) -> Model:
    return Model(model.films, model.ratings, {**model.arrays, **arrays})


def _signals(model: Model, crowd: Crowd, head: int, seed: int | None) -> tuple[Arrays, list[Exercise]]:
    """With a seed, fitted without some of the sample's ratings, and exercises in finding those."""
    known, exercises = (crowd.sample, []) if seed is None else lessons.draw(crowd.sample, seed)
    return from_ratings.fit(model.films, replace(crowd, sample=known), head), exercises


def _practise(model: Model, head: int, exercise: Exercise) -> Sheet:
    evidence = Evidence(model)
    if exercise.blend == "stars":
        return exercise.blend, lessons.star_lists(exercise, evidence)
    return exercise.blend, lessons.ranking_lists(exercise, Pool(evidence, np.arange(head)))


def _practise_unrated(model: Model, people: Ratings, third: int) -> Sheet:
    """Pretend that a third of the films have no ratings."""
    rated = np.flatnonzero(model.arrays["popularity.watched"])[: unrated.FILMS]
    probes, content = rated[third::3], model.part(Content)
    ridge = unrated.fit(content, model.arrays, np.setdiff1d(rated, probes))
    evidence = Evidence(_with(model, unrated.fill(content, model.arrays, ridge, probes)))
    hidden = np.isin(people.films, probes)
    exercise = Exercise("unrated", shown := people.where(~hidden), people.where(hidden), shown)
    return "unrated", lessons.ranking_lists(exercise, Pool(evidence, probes))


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


def practise(
    model: Model, crowd: Crowd, head: int, describe: Callable[[], Arrays], most: int = ROUNDS
) -> tuple[Model, list[Sheet]]:
    """The model with its signals, and the blends' exercises."""
    watched = model.arrays["popularity.watched"]
    rounds = 1 if crowd.others else min(max(2, -(-PEOPLE // len(crowd.sample))), most)
    rounds *= len(crowd.sample) >= FEWEST_PEOPLE
    # Only the sample's ratings are hidden, so among very many people one fit serves both to practise and to answer.
    refit = not rounds or watched.sum() < 20 * len(crowd.sample.films)
    fits = [partial(_signals, model, crowd, head, seed) for seed in [*range(rounds), *[None] * bool(refit)]]
    first: list[Callable[[], tuple[Arrays, list[Exercise]]]] = [lambda: (describe(), []), *fits]
    (content, _), *fitted = _run("Learning from the ratings", first)
    model = _with(model, content)
    totals = {} if refit else named("popularity", crowd.total(partial(popularity.tally, size=len(watched))))
    final, some = _with(model, {**fitted[-1][0], **totals}), crowd.sample.between(0, min(1000, len(crowd.sample)))
    jobs = [
        partial(_practise_unrated, final, some, third)
        for third in range(3)
        if rounds and np.count_nonzero(watched) > 100
    ]
    jobs += [partial(_practise, _with(model, signals), head, each) for signals, drawn in fitted for each in drawn]
    return final, _run("Practising on hidden ratings", jobs)


def fit(model: Model, crowd: Crowd, describe: Callable[[], Arrays], rounds: int = ROUNDS) -> Arrays:
    """All the arrays, for a model that has `popularity.watched`. `describe` gives the content, and runs alongside."""
    if head := from_ratings.head_size(model.arrays["popularity.watched"]):
        import scipy.linalg  # noqa: F401  (its BLAS must be loaded to be limited)

        with blas_on_one_thread():
            model, sheets = practise(model, crowd, head, describe, rounds)
            names = Evidence(model).names
            jobs = [
                partial(train, b, [each for blend, lists in sheets if blend == b for each in lists], names)
                for b in BLENDS
            ]
            for learnt in _run("Learning the blend", [*jobs, partial(_guesses, model)]):
                model = _with(model, learnt)
    else:
        model = _with(model, {**describe(), **from_ratings.fit(model.films, crowd, head)})
    known = standing.fit(model.films, under("popularity", model.arrays))
    if not head:
        model.arrays["popularity.traits"][:, :2] = np.stack([np.log(known["audience"]), known["quality"]], 1)
    return {**model.arrays, **named("standing", known)}
