"""Methods of `similar`, against pairs that were judged, or against what held-out people liked together."""

from collections.abc import Iterable
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from matinee.data.arrays import Array
from matinee.data.errors import MatineeError
from matinee.data.home import Place
from matinee.data.options import FOR_A_PAIR, SimilarOptions
from matinee.data.progress import track
from matinee.data.ratings import Ratings, Taste
from matinee.evaluation import metrics, splits
from matinee.evaluation.methods import Given, Methods
from matinee.evaluation.refit import FittedSplit
from matinee.evaluation.report import Figures, SimilarReport, note_if_few, rounded, with_intervals
from matinee.kernels.top import highest
from matinee.models.fitted import Fitted
from matinee.pipeline import lists
from matinee.pipeline.filters import ItemFilter
from matinee.pipeline.methods import similar_method

OPTIONS = ("n", "variety", "obscurity", *(name for name in FOR_A_PAIR if name != "method"))
MAX_QUERIES = 600
MIN_ADMIRERS = 10  # among the held-out people, for a film to be asked about
MIN_SHARED_ADMIRERS = 3
MAX_RELEVANT = 50  # for each film
SHRINKAGE = 5  # added to the expected number of shared admirers, so that rare films do not win by chance


def evaluate_similar(
    fitted: Fitted,
    methods: Given | Iterable[Given] = (),
    *,
    pairs: Place | None = None,
    seed: int = 0,
    people: int = splits.MAX_PEOPLE,
    **options: Any,
) -> SimilarReport:
    """A method is a name, a function or "FILE.py:FUNCTION". `options` are those of `similar` that are in `OPTIONS`."""
    if unknown := options.keys() - set(OPTIONS):
        raise TypeError(f"evaluate_similar has no option {min(unknown)!r}.")
    asked = SimilarOptions(**options)
    metrics.check_length(asked.n)
    chosen = Methods.of_similar(methods)
    notes: list[str] = []
    if pairs is None:
        cases, rows = _against_ratings(fitted, chosen, asked, seed, people, notes)
    else:
        cases, rows = _against_pairs(fitted, chosen, asked, pairs, notes)
    note_if_few(cases, "films" if pairs is None else "pairs", notes)
    return SimilarReport("ratings" if pairs is None else "pairs", seed, asked.n, cases, rows, notes)


def _against_pairs(
    fitted: Fitted, chosen: Methods, options: SimilarOptions, path: Place, notes: list[str]
) -> tuple[int, list[dict[str, Any]]]:
    pairs, judgements = _judged_pairs(fitted, path, notes)

    def run(name: str, method: Any) -> Array:
        scorer = similar_method(fitted, replace(options, method=method))
        scores = [scorer.compare(film, other)[0] for film, other in track(f"Scoring with {name}", pairs)]
        return metrics.bootstrap_auc(np.array(scores), judgements)

    results = chosen.run(run, notes)
    _, first = results[0]
    rows = []
    for name, aucs in results:
        figures = with_intervals(auc=metrics.summarised(aucs), lead=metrics.summarised(aucs - first))
        rows.append({"method": name, **figures})
    return len(pairs), rows


def _judged_pairs(fitted: Fitted, path: Place, notes: list[str]) -> tuple[list[tuple[int, int]], Array]:
    """The rows of the pairs that this library has, and their judgements."""
    from matinee.sources.tables.pairs import read_judged_pairs

    ids = fitted.films.texts["id"]
    listed = read_judged_pairs(path, lambda id: ids.find(id) is not None, notes)
    pairs = []
    judgements = []
    for first, second, judgement in listed:
        film = ids.find(first)
        other = ids.find(second)
        if film is not None and other is not None:
            pairs.append((film, other))
            judgements.append(judgement)
    if not pairs:
        raise MatineeError(f"No row of {path} names two films of this library. Its first two columns must be ids.")
    if len(set(judgements)) == 1:
        raise MatineeError(f"Every usable pair in {path} has the same judgement. Add pairs that are alike and unalike.")
    if missing := len(listed) - len(pairs):
        notes.append(f"Left out {missing:,} of the {len(listed):,} pairs: an id is not in this library.")
    return pairs, np.array(judgements)


def _against_ratings(
    whole: Fitted, chosen: Methods, options: SimilarOptions, seed: int, max_people: int, notes: list[str]
) -> tuple[int, list[dict[str, Any]]]:
    if not len(whole.ratings.films):
        raise MatineeError("This library has no ratings to judge by. Give a file of judged pairs with --pairs.")
    split = splits.hold_out_half(whole.films, whole.ratings, seed, max_people)
    queries, relevant = co_liked(splits.liked(split.hidden), len(whole.films), np.random.default_rng(seed))
    if not len(queries):
        raise MatineeError(
            f"Too few ratings to judge by: a film needs {MIN_ADMIRERS} admirers among the held-out half of the people. "
            "Give a file of judged pairs with --pairs."
        )
    refit = FittedSplit.of(whole, split, notes)
    new_rows = refit.rows.argsort()[split.rows]
    results = chosen.run(partial(_lists, refit.fitted, new_rows[queries], options), notes)
    _, first = results[0]
    relevant = relevant.renumbered(new_rows)
    rows = [{"method": name, **_figures(refit.fitted, top, first, relevant)} for name, top in results]
    return len(queries), rows


def co_liked(likes: Ratings, film_count: int, rng: np.random.Generator) -> tuple[Array, Ratings]:
    """Films drawn by the root of their admirers, and for each those that share the most admirers beyond chance."""
    by_film = likes.matrix().to_scipy(film_count).T.tocsr()
    admirers = np.diff(by_film.indptr)
    candidates = np.flatnonzero(admirers >= MIN_ADMIRERS)
    if len(candidates) > MAX_QUERIES:
        chances = np.sqrt(admirers[candidates])
        candidates = rng.choice(candidates, MAX_QUERIES, replace=False, p=chances / chances.sum())
    queries = []
    relevant = []
    for film in candidates.tolist():
        their_likes = likes.take(by_film[[film]].indices).films
        shared = np.bincount(their_likes, minlength=film_count)
        expected = len(their_likes) * admirers / len(likes.films)
        excess = (shared - expected) / np.sqrt(expected + SHRINKAGE)
        excess[shared < MIN_SHARED_ADMIRERS] = 0
        excess[film] = 0
        best = highest(excess, MAX_RELEVANT)
        if len(best := best[excess[best] > 0]):
            queries.append(film)
            relevant.append(Taste.of("", best))
    return np.array(queries, int), Ratings.of(relevant)


def _lists(fitted: Fitted, queries: Array, options: SimilarOptions, name: str, method: Any) -> Array:
    """Queries by places."""
    options = replace(options, method=method)
    selection = fitted.cached(ItemFilter).select(options)
    top = np.full((len(queries), options.n), -1)
    for places, film in zip(top, track(f"Listing with {name}", queries.tolist()), strict=True):
        rows = lists.similar(fitted, film, options, selection).rows
        places[: len(rows)] = rows
    return top


def _figures(fitted: Fitted, top: Array, first: Array, relevant: Ratings) -> Figures:
    accuracy = metrics.accuracy(top, relevant)
    first_accuracy = metrics.accuracy(first, relevant)
    return {
        **with_intervals(
            ndcg=metrics.mean_interval(accuracy["ndcg"]),
            lead=metrics.mean_interval(accuracy["ndcg"] - first_accuracy["ndcg"]),
            precision=metrics.mean_interval(accuracy["precision"]),
            novelty=metrics.mean_interval(metrics.novelty(fitted, top)),
        ),
        "sameness": rounded(metrics.sameness(top)),
        "coverage": rounded(metrics.coverage(top, len(fitted.films))),
    }
