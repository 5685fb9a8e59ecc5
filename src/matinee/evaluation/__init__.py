"""Hide some ratings, fit again without them, and see which method finds them."""

import os
from collections.abc import Iterable
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from matinee.data.arrays import Array
from matinee.data.errors import MatineeError
from matinee.data.options import RecommendOptions
from matinee.evaluation import measures, splits
from matinee.evaluation.entrants import Answer, Known, Method, enter
from matinee.evaluation.trial import Trial
from matinee.ranking.filters import Sieve
from matinee.ranking.methods import RECOMMEND
from matinee.signals.model import Model

__all__ = ["Known", "Report", "evaluate", "write_split"]

PEOPLE = 10_000
LONGEST = 1000  # list
MEASURES = ("ndcg", "lead", "recall", "precision", "novelty", "diversity", "rmse")  # each has an interval


@dataclass(frozen=True)
class Report:
    split: str
    seed: int
    n: int
    people: int  # who have a liked film to find
    hidden: int  # ratings
    methods: list[dict[str, Any]]  # a row of figures for each; None where one does not apply
    notes: list[str]

    def __getitem__(self, method: str) -> dict[str, Any]:
        return {row["method"]: row for row in self.methods}[method]

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)

    def to_pandas(self) -> Any:
        import pandas as pd

        return pd.DataFrame(self.methods).set_index("method")


def evaluate(
    model: Model,
    methods: Method | Iterable[Method] = (),
    *,
    split: str = "random",
    seed: int = 0,
    people: int = PEOPLE,
    n: int = 10,
    recent: bool = False,
    variety: float = 0.0,
    obscurity: float = 0.0,
) -> Report:
    """A method is a name, a function, "FILE.py:FUNCTION" or a file of picks. With none, all that can run do."""
    options, notes = RecommendOptions(n=n, recent=recent, variety=variety, obscurity=obscurity), list[str]()
    if n > LONGEST:
        raise MatineeError(f"n must be from 1 to {LONGEST:,}, not {n}.")
    chosen = list(methods) if isinstance(methods, Iterable) and not isinstance(methods, str) else [methods]
    entrants = [enter(method, notes) for method in chosen or RECOMMEND]
    parts = splits.cut(model.films, model.ratings, split, seed, people)
    if not len(splits.liked(parts.hidden).films):
        raise MatineeError(f"The split {split!r} hides no rating of 4 stars or more, so there is nothing to find.")
    if len(model.ratings) > people:
        notes.append(f"Testing a sample of {people:,} of the {len(model.ratings):,} people.")
    trial = Trial.of(model, parts, notes)
    selection, wanted = trial.model.part(Sieve).select(options, trial.among), splits.liked(trial.hidden)
    judged = np.flatnonzero(wanted.lengths)
    wanted, rows, first = wanted.take(judged), [], None
    for name, answer_for in entrants:
        try:
            answer = answer_for(trial, options, selection)
        except MatineeError as error:
            if chosen:
                raise
            notes.append(f"Left out {name}. {error}")
            continue
        top = answer.top[judged]
        each = measures.accuracy(top, wanted)
        first = each["ndcg"] if first is None else first
        each |= {"lead": each["ndcg"] - first, "novelty": measures.novelty(trial.model, top)}
        each |= {"diversity": measures.diversity(trial.model, top)}
        figures = {key: measures.interval(np.nan_to_num(v), np.isfinite(v)) for key, v in each.items()}
        films = len(trial.model.films if trial.among is None else trial.among)
        rows.append(_row(name, figures | {"rmse": _rmse(trial, answer)}, len(np.unique(top[top >= 0])) / films, answer))
    if len(judged) < 30:
        notes.append(
            f"With {len(judged)} to test, there are too few people for the figures or their intervals to hold."
        )
    return Report(split, seed, n, len(judged), len(trial.hidden.films), rows, notes)


def write_split(
    model: Model, folder: str | os.PathLike[str], *, split: str = "random", seed: int = 0, people: int = PEOPLE
) -> list[str]:
    """Save the ratings that `evaluate` learns from and hides, given the same options. Returns the files' names."""
    return splits.write(splits.cut(model.films, model.ratings, split, seed, people), folder)


def _rmse(trial: Trial, answer: Answer) -> Array:
    if answer.stars is None:
        return np.full(3, np.nan)
    starred = ~np.isnan(trial.hidden.stars)
    squares = np.where(starred, np.square(answer.stars - trial.hidden.stars), 0)
    return np.sqrt(measures.interval(trial.hidden.sums(squares), trial.hidden.sums(starred)))


def _row(name: str, figures: dict[str, Array], coverage: float, answer: Answer) -> dict[str, Any]:
    row: dict[str, Any] = {"method": name}
    for measure in MEASURES:
        for suffix, value in zip(("", "_low", "_high"), figures[measure].tolist(), strict=True):
            row[measure + suffix] = round(value, 6) if np.isfinite(value) else None
    seconds = {"fit_seconds": answer.fit_seconds, "list_seconds": answer.list_seconds}
    return row | {"coverage": round(coverage, 6)} | {k: None if s is None else round(s, 3) for k, s in seconds.items()}
