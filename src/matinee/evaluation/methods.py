"""Three ways to enter a method: by its name, as a scoring function, and as a file of picks."""

import os
import runpy
import time
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from matinee.data.arrays import Array
from matinee.data.errors import MatineeError
from matinee.data.films import Films
from matinee.data.options import RecommendOptions
from matinee.data.progress import track
from matinee.data.ratings import LIKED, Ratings, Taste
from matinee.data.selection import Selection
from matinee.evaluation.refit import FittedSplit
from matinee.pipeline import lists, methods
from matinee.pipeline.rerank import rerank
from matinee.pipeline.stars import StarPredictor


@dataclass(frozen=True, eq=False)
class Known:
    """What a scoring function may learn from. It can be a key of `functools.cache`."""

    films: Films
    ratings: Ratings
    matrix: Any  # SciPy's sparse array of stars, people by films; a watch without stars is 4


@dataclass(frozen=True)
class Answer:
    top: Array  # people by places; -1 is an empty place
    stars: Array | None = None  # predicted for each hidden rating
    fit_seconds: float | None = None
    list_seconds: float | None = None


Scorer = Callable[[Taste, Known], Any]
Method = str | os.PathLike[str] | Scorer
Entrant = Callable[[FittedSplit, RecommendOptions, Selection], Answer]


def enter(method: Method, notes: list[str]) -> tuple[str, Entrant]:
    """A method's name, and what answers for it. Files are read now, so that a mistake shows before the long fit."""
    if callable(method):
        return getattr(method, "__name__", type(method).__name__), partial(_scored, method)
    if (name := os.fspath(method)) in methods.RECOMMEND:
        return name, partial(_built_in, name)
    file, _, function = name.rpartition(":")
    if file.endswith(".py"):
        with _blaming(file):
            score = runpy.run_path(str(Path(file).expanduser())).get(function)
        if not callable(score):
            raise MatineeError(f"{file} has no function {function!r}.")
        return name, partial(_scored, score)
    if name.endswith(".py") or not Path(name).expanduser().is_file():
        choices = ", ".join(methods.RECOMMEND)
        raise MatineeError(f"There is no method {name!r}. Give FILE.py:FUNCTION, a file of picks, or one of {choices}.")
    from matinee.sources.tables.pairs import read_picks

    return name, partial(_listed, name, read_picks(name, notes), notes)


def _built_in(name: str, split: FittedSplit, options: RecommendOptions, selection: Selection) -> Answer:
    fitted, options = split.fitted, replace(options, method=name)
    start = time.perf_counter()
    methods.recommender(fitted, options)  # fits it
    fitted_ = time.perf_counter()
    top = _empty_lists(split, options)
    for places, picks in zip(top, lists.recommend_to_all(fitted, split.shown, options, selection), strict=True):
        places[: len(picks)] = picks.rows
    list_seconds = time.perf_counter() - fitted_
    fit_seconds = fitted_ - start + (split.fit_seconds if name == "hybrid" else 0)
    predict = {"hybrid": _predicted_stars, "popular": _mean_stars}.get(name)
    stars = predict(split) if predict and (fitted.ratings.stars > 0).any() else None
    return Answer(top, stars, fit_seconds, list_seconds)


def _empty_lists(split: FittedSplit, options: RecommendOptions) -> Array:
    return np.full((len(split.shown), options.n), -1)


def _predicted_stars(split: FittedSplit) -> Array:
    predict = split.fitted.cached(StarPredictor).estimate
    people = track("Predicting stars", range(len(split.shown)))
    return np.concatenate([predict(split.shown.between(p, p + 1), split.hidden[p].films[None])[0] for p in people])


def _mean_stars(split: FittedSplit) -> Array:
    """Each film's mean, drawn towards everyone's as if by five more ratings."""
    known, size = split.fitted.ratings.where(split.fitted.ratings.stars >= 0), len(split.fitted.films)
    sums, counts = np.bincount(known.films, known.stars, size), np.bincount(known.films, minlength=size)
    means: Array = (sums + 5 * known.stars.mean()) / (counts + 5)
    return means[split.hidden.films]


def _scored(score: Scorer, split: FittedSplit, options: RecommendOptions, selection: Selection) -> Answer:
    films, name, start = split.fitted.films, getattr(score, "__name__", "The function"), time.perf_counter()
    ratings = split.fitted.ratings.take(np.arange(len(split.fitted.ratings)))  # a copy, which the function may spoil
    matrix = ratings.matrix(np.nan_to_num(ratings.stars, nan=LIKED)).to_scipy(len(films)).sorted_indices()
    known, top, stars = Known(films, ratings, matrix), _empty_lists(split, options), []
    for person in track(f"Scoring with {name}", range(len(top))):
        history = split.shown.take(np.array([person]))[0]
        with _blaming(name):
            scores = np.array(score(history, known), float)
        if scores.shape not in ((len(films),), (2, len(films))):
            shape = scores.shape or "no array"
            raise MatineeError(f"{name} must return a score for each of the {len(films):,} films, but gave {shape}.")
        if scores.ndim == 2:
            stars.append(scores[1, split.hidden[person].films])
            scores = scores[0]
        scores[np.isnan(scores) | ~selection.allowed] = -np.inf
        scores[split.shown[person].films] = -np.inf
        rows = rerank(split.fitted, np.arange(len(films)), scores, options)[0]
        top[person, : len(rows)] = rows
    return Answer(top, np.concatenate(stars) if len(stars) == len(top) else None, None, time.perf_counter() - start)


@contextmanager
def _blaming(name: str) -> Iterator[None]:
    """An error in the user's code is theirs to mend, so say where it is."""
    try:
        yield
    except Exception as error:
        theirs = [f for f in traceback.extract_tb(error.__traceback__) if f.filename != __file__ and f.line]
        where = f" at line {theirs[0].lineno} of {Path(theirs[0].filename).name}" if theirs else ""
        raise MatineeError(f"{name} failed{where}: {type(error).__name__}: {error}") from error


def _listed(
    name: str,
    picks: list[tuple[str, int, str]],
    notes: list[str],
    split: FittedSplit,
    options: RecommendOptions,
    selection: Selection,
) -> Answer:
    """Picks are taken as they stand: an unknown or repeated film leaves its place empty."""
    top, unknown, taken = _empty_lists(split, options), 0, set[tuple[int, int]]()
    for user, rank, id in picks:
        if rank <= options.n and (person := split.shown.people.find(user)) is not None:
            if (film := split.fitted.films.texts["id"].find(id)) is None:
                unknown += 1
            elif (person, film) not in taken and top[person, rank - 1] < 0:
                top[person, rank - 1] = film
                taken.add((person, film))
    if not taken:
        raise MatineeError(f"No row of {name} names a person and a film of this split. Use the ids in --write-split.")
    seen = sum(film in split.shown[person].films for person, film in taken)
    doubts = {
        "picks are not films of this library.": unknown,
        "picks are already in the person's history; was the file made from this split and seed?": seen,
        "people have no picks, and score 0.": (top < 0).all(1).sum(),
        "picks are not among the films to choose from.": sum(not selection.allowed[film] for _, film in taken),
    }
    notes += [f"{name}: {count:,} {doubt}" for doubt, count in doubts.items() if count]
    return Answer(top)
