"""Methods of `recommend`: hide some ratings, fit again without them, and see which method finds them."""

from collections.abc import Iterable

import numpy as np

from matinee.data.arrays import Array
from matinee.data.errors import MatineeError
from matinee.data.options import RecommendOptions
from matinee.evaluation import metrics, splits
from matinee.evaluation.methods import Given, Methods
from matinee.evaluation.refit import FittedSplit
from matinee.evaluation.report import Figures, Report, note_if_few, rounded, with_intervals
from matinee.evaluation.runners import Predictions, Runner
from matinee.models.fitted import Fitted
from matinee.pipeline.filters import ItemFilter


def evaluate(
    fitted: Fitted,
    methods: Given | Iterable[Given] = (),
    *,
    split: str = "random",
    seed: int = 0,
    people: int = splits.MAX_PEOPLE,
    n: int = 10,
    recent: bool = False,
    variety: float = 0.0,
    obscurity: float = 0.0,
) -> Report:
    """A method is a name, a function, "FILE.py:FUNCTION" or a file of picks. With none, all that can run do."""
    options = RecommendOptions(n=n, recent=recent, variety=variety, obscurity=obscurity)
    metrics.check_length(n)
    notes: list[str] = []
    chosen = Methods.of_recommend(methods, notes)
    parts = splits.make_split(fitted.films, fitted.ratings, split, seed, people)
    judged = int(np.count_nonzero(splits.liked(parts.hidden).lengths))
    if not judged:
        raise MatineeError(f"The split {split!r} hides no rating of 4 stars or more, so there is nothing to find.")
    if len(fitted.ratings) > people and not parts.tests_strangers:
        notes.append(f"Testing a sample of {people:,} of the {len(fitted.ratings):,} people.")
    refit = FittedSplit.of(fitted, parts, notes)
    selection = refit.fitted.cached(ItemFilter).select(options, refit.among)
    results = chosen.run(Runner(refit, options, selection, notes).run, notes)
    _, first = results[0]
    gains = metrics.self_information(splits.liked(fitted.ratings), len(fitted.films))[refit.rows]
    rows = [{"method": name, **_figures(refit, predictions, first, gains)} for name, predictions in results]
    note_if_few(judged, "people", notes)
    return Report(split, seed, n, judged, len(refit.hidden.films), rows, notes)


def _figures(split: FittedSplit, predictions: Predictions, first: Predictions, gains: Array) -> Figures:
    """Lists are measured over the people who have a liked film to find."""
    likes = splits.liked(split.hidden)
    judged = np.flatnonzero(likes.lengths)
    relevant = likes.take(judged)
    top = predictions.top[judged]
    accuracy = metrics.accuracy(top, relevant)
    first_accuracy = metrics.accuracy(first.top[judged], relevant)
    choices = len(split.fitted.films if split.among is None else split.among)
    return {
        **with_intervals(
            ndcg=metrics.mean_interval(accuracy["ndcg"]),
            lead=metrics.mean_interval(accuracy["ndcg"] - first_accuracy["ndcg"]),
            recall=metrics.mean_interval(accuracy["recall"]),
            precision=metrics.mean_interval(accuracy["precision"]),
            novelty=metrics.mean_interval(metrics.novelty(split.fitted, top)),
            diversity=metrics.mean_interval(metrics.diversity(split.fitted, top)),
            rmse=metrics.rmse(predictions.stars, split.hidden),
        ),
        "coverage": rounded(metrics.coverage(top, choices)),
        "fit_seconds": rounded(predictions.fit_seconds, 3),
        "list_seconds": rounded(predictions.list_seconds, 3),
        **with_intervals(discovery=metrics.mean_interval(metrics.discovery(top, relevant, gains))),
        "sameness": rounded(metrics.sameness(top)),
    }
