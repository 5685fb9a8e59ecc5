"""How good lists are. `top` is people by places, holding rows of the catalogue; -1 is an empty place."""

import numpy as np

from matinee.data.arrays import Array
from matinee.data.errors import MatineeError
from matinee.data.ratings import Ratings
from matinee.models.content import Content
from matinee.models.fitted import Fitted

MAX_PLACES = 1000
RESAMPLES = 1000
RESAMPLES_AT_ONCE = 100
DIVERSITY_FIELDS = ("genres", "director", "cast", "keywords", "plot")
COMMONEST_PER_PLACE = 2  # sameness counts the 20 commonest films, for lists of ten


def check_length(n: int) -> None:
    if n > MAX_PLACES:
        raise MatineeError(f"n must be from 1 to {MAX_PLACES:,}, not {n}.")


def accuracy(top: Array, relevant: Ratings) -> dict[str, Array]:
    """Each person's NDCG, recall and precision, where everyone has a film to find."""
    hits = _hits(top, relevant)
    discounts = _discounts(top.shape[1])
    ideal = discounts.cumsum()[relevant.lengths.clip(max=len(discounts)) - 1]
    return {"ndcg": hits @ discounts / ideal, "recall": hits.sum(1) / relevant.lengths, "precision": hits.mean(1)}


def self_information(likes: Ratings, film_count: int) -> Array:
    """For each film, -log2 of the share of people who like it: 1 for half of them, 10 for one in a thousand."""
    admirers = np.bincount(likes.films, minlength=film_count)
    shares = (admirers + 1) / np.count_nonzero(likes.lengths)
    bits: Array = -np.log2(shares.clip(max=1))
    return bits


def discovery(top: Array, relevant: Ratings, gains: Array) -> Array:
    """Each person's NDCG, where a hit is worth that film's `gains`."""
    discounts = _discounts(top.shape[1])
    ideal = np.zeros(len(top))
    for person in range(len(top)):
        best = np.sort(gains[relevant[person].films])[::-1][: len(discounts)]
        ideal[person] = best @ discounts[: len(best)]
    return _ratio((_hits(top, relevant) * gains[top]) @ discounts, ideal)


def sameness(top: Array) -> float:
    """The share of all places that go to the commonest films. It is 1 if everyone gets the same list."""
    counts = np.sort(np.bincount(top[top >= 0]))
    commonest = counts[-COMMONEST_PER_PLACE * top.shape[1] :]
    return float(commonest.sum() / top.size)


def coverage(top: Array, film_count: int) -> float:
    return len(np.unique(top[top >= 0])) / film_count


def novelty(fitted: Fitted, top: Array) -> Array:
    """Each list's mean surprise in bits: 1 for a film that half of the people watched, 10 for one in a thousand."""
    viewers = fitted.arrays["popularity.watched"][top]
    bits = np.log2((len(fitted.ratings) + 1) / (viewers + 1))
    is_filled = top >= 0
    return _ratio((bits * is_filled).sum(1), is_filled.sum(1))


def diversity(fitted: Fitted, top: Array) -> Array:
    """One less the mean cosine of each list's pairs of films, over their content. NaN where there is no content."""
    content = fitted.cached(Content)
    cosine_sums = np.zeros(len(top))
    pair_counts = np.zeros(len(top))
    for person, films in enumerate(top):
        terms = content.matrix(films[films >= 0], lambda field: field.name in DIVERSITY_FIELDS)
        is_weighted = terms.data > 0
        owners = terms.owners()[is_weighted]
        weights = terms.data[is_weighted]
        norms = np.sqrt(np.bincount(owners, weights**2))
        _, columns = np.unique(terms.indices[is_weighted], return_inverse=True)
        # The square of a sum of unit vectors is their number plus the cosines of all their ordered pairs.
        total = np.bincount(columns, weights / norms[owners])
        count = len(np.unique(owners))
        cosine_sums[person] = total @ total - count
        pair_counts[person] = count * (count - 1)
    return 1 - _ratio(cosine_sums, pair_counts)


def rmse(predicted: Array | None, hidden: Ratings) -> Array:
    """The error of the stars predicted for the hidden ratings, and its interval."""
    if predicted is None:
        return np.full(3, np.nan)
    has_stars = ~np.isnan(hidden.stars)
    squares = np.where(has_stars, np.square(predicted - hidden.stars), 0)
    return np.sqrt(interval(hidden.sums(squares), hidden.sums(has_stars)))


def mean_interval(values: Array) -> Array:
    """The mean of the values that are not NaN, and its interval."""
    return interval(np.nan_to_num(values), np.isfinite(values))


def interval(totals: Array, counts: Array) -> Array:
    """A ratio of sums over people, and its 95% bootstrap interval. Every call draws the same people."""
    if not counts.any() or not np.isfinite(totals).all():
        return np.full(3, np.nan)
    rng = np.random.default_rng(0)
    ratios = []
    for _ in range(RESAMPLES // RESAMPLES_AT_ONCE):
        drawn = rng.integers(len(totals), size=(RESAMPLES_AT_ONCE, len(totals)))
        ratios.append(_ratio(totals[drawn].sum(1), counts[drawn].sum(1)))
    return summarised(np.append(totals.sum() / counts.sum(), ratios))


def auc(scores: Array, judgements: Array) -> float:
    """Of any two cases that were judged differently, how often the scores put them in that order. A tie counts half.

    For two grades this is the area under the ROC curve. It is (1 + Somers' D) / 2, and D follows from Kendall's tau-b.
    """
    from scipy.stats import kendalltau

    judged_apart = _untied_pairs(judgements)
    scored_apart = _untied_pairs(scores)
    if not judged_apart:
        return np.nan
    if not scored_apart:
        return 0.5
    tau = kendalltau(scores, judgements, method="asymptotic" if len(scores) > 2 else "exact").statistic
    return float(1 + tau * np.sqrt(scored_apart / judged_apart)) / 2


def bootstrap_auc(scores: Array, judgements: Array) -> Array:
    """The AUC, followed by that of each resample. Every call draws the same cases."""
    rng = np.random.default_rng(0)
    resamples = (rng.integers(len(scores), size=len(scores)) for _ in range(RESAMPLES))
    return np.array([auc(scores, judgements), *(auc(scores[drawn], judgements[drawn]) for drawn in resamples)])


def summarised(figures: Array) -> Array:
    """From a figure followed by its resamples, to the figure and its 95% interval."""
    return np.array([figures[0], *np.nanpercentile(figures[1:], [2.5, 97.5])])


def _untied_pairs(values: Array) -> int:
    _, counts = np.unique(values, return_counts=True)
    return int(len(values) ** 2 - counts @ counts) // 2


def _hits(top: Array, relevant: Ratings) -> Array:
    # A person and a film are packed into one number, so that one look-up serves everyone.
    people = np.arange(len(top))[:, None]
    return np.isin(people << 32 | top, relevant.owners().astype(np.int64) << 32 | relevant.films)


def _discounts(places: int) -> Array:
    return 1 / np.log2(np.arange(places) + 2)


def _ratio(part: Array, whole: Array) -> Array:
    ratio: Array = part / np.where(whole > 0, whole, np.nan)
    return ratio
