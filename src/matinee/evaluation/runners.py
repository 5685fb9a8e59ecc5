"""A method's lists for the people of a split."""

import time
from dataclasses import dataclass, replace

import numpy as np

from matinee.data.arrays import Array
from matinee.data.errors import MatineeError
from matinee.data.options import RecommendOptions
from matinee.data.progress import track
from matinee.data.selection import Selection
from matinee.evaluation.methods import Method, Pick
from matinee.evaluation.refit import FittedSplit
from matinee.models.own import NamedFunction, OwnRecommender
from matinee.pipeline import lists
from matinee.pipeline.methods import recommender
from matinee.pipeline.rerank import rerank
from matinee.pipeline.stars import StarPredictor

ITEM_SHRINKAGE = 5  # ratings at everyone's mean, which are added to each film's own


@dataclass(frozen=True)
class Predictions:
    top: Array  # people by places; -1 is an empty place
    stars: Array | None = None  # for each hidden rating
    fit_seconds: float | None = None
    list_seconds: float | None = None


@dataclass(frozen=True)
class Runner:
    split: FittedSplit
    options: RecommendOptions
    selection: Selection
    notes: list[str]

    def run(self, name: str, method: Method) -> Predictions:
        if isinstance(method, str):
            return self._built_in(method)
        if isinstance(method, NamedFunction):
            return self._function(method)
        return self._file_of_picks(name, method)

    def _built_in(self, name: str) -> Predictions:
        fitted = self.split.fitted
        options = replace(self.options, method=name)
        started = time.perf_counter()
        recommender(fitted, options)  # fits it
        fitted_at = time.perf_counter()
        top = self._empty_lists()
        every_list = lists.recommend_to_all(fitted, self.split.shown, options, self.selection)
        for places, picks in zip(top, every_list, strict=True):
            places[: len(picks)] = picks.rows
        list_seconds = time.perf_counter() - fitted_at
        fit_seconds = fitted_at - started + (self.split.fit_seconds if name == "hybrid" else 0)
        predict = {"hybrid": self._predicted_stars, "popular": self._mean_stars}.get(name)
        stars = predict() if predict and (fitted.ratings.stars > 0).any() else None
        return Predictions(top, stars, fit_seconds, list_seconds)

    def _predicted_stars(self) -> Array:
        predictor = self.split.fitted.cached(StarPredictor)
        stars = []
        for person in track("Predicting stars", range(len(self.split.shown))):
            history = self.split.shown.between(person, person + 1)
            stars.append(predictor.estimate(history, self.split.hidden[person].films[None])[0])
        return np.concatenate(stars)

    def _mean_stars(self) -> Array:
        fitted = self.split.fitted
        rated = fitted.ratings.where(fitted.ratings.stars >= 0)
        sums = np.bincount(rated.films, rated.stars, len(fitted.films))
        counts = np.bincount(rated.films, minlength=len(fitted.films))
        means: Array = (sums + ITEM_SHRINKAGE * rated.stars.mean()) / (counts + ITEM_SHRINKAGE)
        return means[self.split.hidden.films]

    def _function(self, function: NamedFunction) -> Predictions:
        """Person by person, since one call gives both the scores and any stars."""
        started = time.perf_counter()
        fitted = self.split.fitted
        shown = self.split.shown
        method = OwnRecommender(fitted, function)
        top = self._empty_lists()
        stars = []
        for person in track(f"Scoring with {function}", range(len(top))):
            scores, predicted = method.predict(shown.take(np.array([person]))[0])
            if predicted is not None:
                stars.append(predicted[self.split.hidden[person].films])
            scores[~self.selection.allowed] = -np.inf
            scores[shown[person].films] = -np.inf
            rows, _ = rerank(fitted, np.arange(len(scores)), scores, self.options)
            top[person, : len(rows)] = rows
        all_stars = np.concatenate(stars) if len(stars) == len(top) else None
        return Predictions(top, all_stars, list_seconds=time.perf_counter() - started)

    def _file_of_picks(self, name: str, picks: list[Pick]) -> Predictions:
        """Picks are taken as they stand: an unknown or repeated film leaves its place empty."""
        shown = self.split.shown
        ids = self.split.fitted.films.texts["id"]
        top = self._empty_lists()
        unknown = 0
        taken: set[tuple[int, int]] = set()
        for user, rank, id in picks:
            person = shown.people.find(user)
            if person is None or rank > self.options.n:
                continue
            film = ids.find(id)
            if film is None:
                unknown += 1
            elif (person, film) not in taken and top[person, rank - 1] < 0:
                top[person, rank - 1] = film
                taken.add((person, film))
        if not taken:
            raise MatineeError(
                f"No row of {name} names a person and a film of this split. Use the ids in --write-split."
            )
        seen = sum(film in shown[person].films for person, film in taken)
        doubts = {
            "picks are not films of this library.": unknown,
            "picks are already in the person's history; was the file made from this split and seed?": seen,
            "people have no picks, and score 0.": (top < 0).all(1).sum(),
            "picks are not among the films to choose from.": sum(not self.selection.allowed[film] for _, film in taken),
        }
        self.notes.extend(f"{name}: {count:,} {doubt}" for doubt, count in doubts.items() if count)
        return Predictions(top)

    def _empty_lists(self) -> Array:
        return np.full((len(self.split.shown), self.options.n), -1)
