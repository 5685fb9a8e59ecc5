"""Hide some ratings, fit again without them, and see which method finds them."""

import os
from collections.abc import Iterable
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from matinee.data.arrays import Array
from matinee.data.errors import MatineeError
from matinee.data.options import RecommendOptions
from matinee.data.typed import each
from matinee.evaluation import metrics, splits
from matinee.evaluation.export import write_csvs
from matinee.evaluation.methods import Answer, Known, Method, enter
from matinee.evaluation.refit import FittedSplit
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
    runners = [enter(method, notes) for method in chosen or RECOMMEND]
    parts = splits.make_split(fitted.films, fitted.ratings, split, seed, people)
    judged = int(np.count_nonzero(splits.liked(parts.hidden).lengths))
    if not judged:
        raise MatineeError(f"The split {split!r} hides no rating of 4 stars or more, so there is nothing to find.")
    if len(fitted.ratings) > people and not parts.tests_strangers:
        notes.append(f"Testing a sample of {people:,} of the {len(fitted.ratings):,} people.")
    refit = FittedSplit.of(fitted, parts, notes)
    selection = refit.fitted.cached(ItemFilter).select(options, refit.among)
    gains = metrics.self_information(splits.liked(fitted.ratings), len(fitted.films))[refit.rows]
    rows = []
    first = None
    for name, run in runners:
        try:
            answer = run(refit, options, selection)
        except MatineeError as error:
            if chosen:
                raise
            notes.append(f"Left out {name}. {error}")
            continue
        first = first or answer
        rows.append({"method": name, **_figures(refit, answer, first, gains)})
    if judged < 30:
        notes.append(f"With {judged} to test, there are too few people for the figures or their intervals to hold.")
    return Report(split, seed, n, judged, len(refit.hidden.films), rows, notes)


def write_split(
    fitted: Fitted, folder: str | os.PathLike[str], *, split: str = "random", seed: int = 0, people: int = PEOPLE
) -> list[str]:
    """Save the ratings that `evaluate` learns from and hides, given the same options. Returns the files' names."""
    return write_csvs(splits.make_split(fitted.films, fitted.ratings, split, seed, people), folder)


def _figures(split: FittedSplit, answer: Answer, first: Answer, gains: Array) -> dict[str, float | None]:
    """Lists are measured over the people who have a liked film to find."""
    likes = splits.liked(split.hidden)
    judged = np.flatnonzero(likes.lengths)
    relevant = likes.take(judged)
    top = answer.top[judged]
    accuracy = metrics.accuracy(top, relevant)
    by_person = {
        "ndcg": accuracy["ndcg"],
        "lead": accuracy["ndcg"] - metrics.accuracy(first.top[judged], relevant)["ndcg"],
        "recall": accuracy["recall"],
        "precision": accuracy["precision"],
        "novelty": metrics.novelty(split.fitted, top),
        "diversity": metrics.diversity(split.fitted, top),
    }
    intervals = {name: metrics.mean_interval(values) for name, values in by_person.items()}
    intervals["rmse"] = metrics.rmse(answer.stars, split.hidden)
    figures: dict[str, float | None] = {}
    for name, interval in intervals.items():
        figures |= _with_interval(name, interval)
    choices = len(split.fitted.films if split.among is None else split.among)
    return figures | {
        "coverage": _rounded(metrics.coverage(top, choices)),
        "fit_seconds": _rounded(answer.fit_seconds, 3),
        "list_seconds": _rounded(answer.list_seconds, 3),
        **_with_interval("discovery", metrics.mean_interval(metrics.discovery(top, relevant, gains))),
        "sameness": _rounded(metrics.sameness(top)),
    }


def _with_interval(name: str, interval: Array) -> dict[str, float | None]:
    mean, low, high = map(_rounded, interval)
    return {name: mean, f"{name}_low": low, f"{name}_high": high}


def _rounded(figure: float | None, digits: int = 6) -> float | None:
    return round(float(figure), digits) if figure is not None and np.isfinite(figure) else None
