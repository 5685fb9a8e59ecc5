"""Fitting the default method: the signals, and the blends over them."""

from collections import defaultdict
from dataclasses import asdict, replace
from functools import partial

import numpy as np

from matinee.data.arrays import Arrays, named
from matinee.data.progress import report
from matinee.kernels.threads import in_parallel
from matinee.ranking import lessons
from matinee.ranking.candidates import Pool
from matinee.ranking.evidence import Evidence
from matinee.ranking.lessons import Exercise, Lists
from matinee.ranking.net import Net, ranking_slope, squared_slope
from matinee.signals import from_ratings, unrated
from matinee.signals.content import Content
from matinee.signals.crowd import Crowd
from matinee.signals.model import Model

PEOPLE = 3000  # exercises are drawn again, up to ROUNDS times, until this many people have done them
ROUNDS = 5
FEWEST_LISTS = 150  # with fewer, a blend would learn noise, and the fixed one serves
# Each blend's steps of training, and the features that it leaves out.
BLENDS = {
    "whole": (400, ("/last2", "opinion dot/last", "opinion cosine")),
    "recent": (300, ("opinion dot/last", "opinion cosine")),
    "unrated": (200, ("/last", "opinion dot", "opinion cosine", "ease/", "after/", "near/", "in their", "since their")),
    "stars": (300, ("/last2",)),
}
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
    return {"unrated": lessons.ranking_lists(Exercise("unrated", shown, people.where(hidden), shown), Pool(evidence, probes))}


def train(blend: str, lists: list[Lists], names: list[str]) -> Arrays:
    if sum(len(targets) for _, targets, _ in lists) < FEWEST_LISTS:
        return {}
    steps, unused = BLENDS[blend]
    columns = np.array([column for column, name in enumerate(names) if not any(part in name for part in unused)])
    features, targets, weights = map(np.concatenate, zip(*lists, strict=True))
    net = Net.train(columns, features, targets, weights, squared_slope if blend == "stars" else ranking_slope, steps)
    return named(f"blends.{blend}", asdict(net))


def practise(model: Model, crowd: Crowd, head: int) -> tuple[Model, Sheets]:
    rounds = min(ROUNDS, max(2, -(-PEOPLE // len(crowd.sample)))) if not crowd.others else 1
    done = list(in_parallel(partial(_practise, model, crowd, head), range(rounds)))
    model = _with(model, from_ratings.fit(model.films, crowd, head))
    sheets: Sheets = defaultdict(list)
    for more in [sheet for _, sheet in done] + list(in_parallel(partial(_practise_unrated, model, crowd), range(2))):
        for blend, lists in more.items():
            sheets[blend] += lists
    watched, content = model.arrays["popularity.watched"], model.part(Content)
    ridge = unrated.fit(content, model.arrays, np.flatnonzero(watched))
    return _with(model, unrated.fill(content, model.arrays, ridge, np.flatnonzero(watched == 0))), sheets
