"""Hide some ratings, fit again without them, and see which method finds them."""

import os
from collections.abc import Iterable
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from matinee.data.errors import MatineeError
from matinee.data.options import RecommendOptions
from matinee.data.typed import each
from matinee.evaluation import metrics, splits
from matinee.evaluation.methods import Answer, Known, Method, enter
from matinee.evaluation.trial import Trial
from matinee.models.fitted import Fitted
from matinee.pipeline.filters import ItemFilter
from matinee.pipeline.methods import RECOMMEND

__all__ = ["Known", "Report", "evaluate", "write_split"]

PEOPLE = 10_000
LONGEST = 1000  # places in a list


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
    fitted: Fitted,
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
    options = RecommendOptions(n=n, recent=recent, variety=variety, obscurity=obscurity)
    if n > LONGEST:
        raise MatineeError(f"n must be from 1 to {LONGEST:,}, not {n}.")
    notes: list[str] = []
    chosen = each(methods)
    entrants = [enter(method, notes) for method in chosen or RECOMMEND]
    parts = splits.cut(fitted.films, fitted.ratings, split, seed, people)
    judged = np.count_nonzero(splits.liked(parts.hidden).lengths)
    if not judged:
        raise MatineeError(f"The split {split!r} hides no rating of 4 stars or more, so there is nothing to find.")
    if len(fitted.ratings) > people:
        notes.append(f"Testing a sample of {people:,} of the {len(fitted.ratings):,} people.")
    trial = Trial.of(fitted, parts, notes)
    selection = trial.fitted.cached(ItemFilter).select(options, trial.among)
    rows, first = [], None
    for name, answer_for in entrants:
        try:
            answer = answer_for(trial, options, selection)
        except MatineeError as error:
            if chosen:
                raise
            notes.append(f"Left out {name}. {error}")
            continue
        first = first or answer
        rows.append({"method": name, **_figures(trial, answer, first)})
    if judged < 30:
        notes.append(f"With {judged} to test, there are too few people for the figures or their intervals to hold.")
    return Report(split, seed, n, int(judged), len(trial.hidden.films), rows, notes)


def write_split(
    fitted: Fitted, folder: str | os.PathLike[str], *, split: str = "random", seed: int = 0, people: int = PEOPLE
) -> list[str]:
    """Save the ratings that `evaluate` learns from and hides, given the same options. Returns the files' names."""
    return splits.write(splits.cut(fitted.films, fitted.ratings, split, seed, people), folder)


def _figures(trial: Trial, answer: Answer, first: Answer) -> dict[str, float | None]:
    """Lists are measured over the people who have a liked film to find."""
    wanted = splits.liked(trial.hidden)
    judged = np.flatnonzero(wanted.lengths)
    wanted, top = wanted.take(judged), answer.top[judged]
    accuracy = metrics.accuracy(top, wanted)
    by_person = {
        "ndcg": accuracy["ndcg"],
        "lead": accuracy["ndcg"] - metrics.accuracy(first.top[judged], wanted)["ndcg"],
        "recall": accuracy["recall"],
        "precision": accuracy["precision"],
        "novelty": metrics.novelty(trial.fitted, top),
        "diversity": metrics.diversity(trial.fitted, top),
    }
    intervals = {name: metrics.interval(np.nan_to_num(own), np.isfinite(own)) for name, own in by_person.items()}
    intervals["rmse"] = metrics.rmse(answer.stars, trial.hidden)
    figures: dict[str, float | None] = {}
    for name, (mean, low, high) in intervals.items():
        figures |= {name: _rounded(mean), f"{name}_low": _rounded(low), f"{name}_high": _rounded(high)}
    choices = len(trial.fitted.films if trial.among is None else trial.among)
    return figures | {
        "coverage": _rounded(len(np.unique(top[top >= 0])) / choices),
        "fit_seconds": _rounded(answer.fit_seconds, 3),
        "list_seconds": _rounded(answer.list_seconds, 3),
    }


def _rounded(figure: float | None, digits: int = 6) -> float | None:
    return round(float(figure), digits) if figure is not None and np.isfinite(figure) else None
