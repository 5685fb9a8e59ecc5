"""How good lists are. `top` is people by places, holding rows of the catalogue; -1 is an empty place."""

import numpy as np

from matinee.data.arrays import Array
from matinee.data.ratings import Ratings
from matinee.models.content import Content
from matinee.models.fitted import Fitted

RESAMPLES = 1000
ALIKE_IN = ("genres", "director", "cast", "keywords", "plot")


def accuracy(top: Array, wanted: Ratings) -> dict[str, Array]:
    """Each person's NDCG, recall and precision, where everyone has a film to find."""
    people, n = np.arange(len(top))[:, None], top.shape[1]
    # A person and a film are packed into one number, so that one look-up serves everyone.
    hits = np.isin(people << 32 | top, wanted.owners().astype(np.int64) << 32 | wanted.films)
    discount = 1 / np.log2(np.arange(n) + 2)
    ideal = discount.cumsum()[wanted.lengths.clip(max=n) - 1]
    return {"ndcg": hits @ discount / ideal, "recall": hits.sum(1) / wanted.lengths, "precision": hits.mean(1)}


def novelty(fitted: Fitted, top: Array) -> Array:
    """Each list's mean surprise in bits: 1 for a film that half of the people watched, 10 for one in a thousand."""
    bits = np.log2((len(fitted.ratings) + 1) / (fitted.arrays["popularity.watched"][top] + 1))
    return _share((bits * (top >= 0)).sum(1), (top >= 0).sum(1))


def diversity(fitted: Fitted, top: Array) -> Array:
    """One less the mean cosine of each list's pairs of films, over their content. NaN where there is no content."""
    content, likeness, pairs = fitted.cached(Content), np.zeros(len(top)), np.zeros(len(top))
    for person, films in enumerate(top):
        terms = content.matrix(films[films >= 0], lambda field: field.name in ALIKE_IN)
        owners, columns, weights = (each[terms.data > 0] for each in (terms.owners(), terms.indices, terms.data))
        weights = weights / np.sqrt(np.bincount(owners, weights**2))[owners]
        # The square of a sum of unit vectors is their number plus the cosines of all their ordered pairs.
        total, count = np.bincount(np.unique(columns, return_inverse=True)[1], weights), len(np.unique(owners))
        likeness[person], pairs[person] = total @ total - count, count * (count - 1)
    return 1 - _share(likeness, pairs)


def rmse(predicted: Array | None, hidden: Ratings) -> Array:
    """The error of the stars predicted for the hidden ratings, and its interval."""
    if predicted is None:
        return np.full(3, np.nan)
    starred = ~np.isnan(hidden.stars)
    squares = np.where(starred, np.square(predicted - hidden.stars), 0)
    return np.sqrt(interval(hidden.sums(squares), hidden.sums(starred)))


def interval(totals: Array, counts: Array) -> Array:
    """A ratio of sums over people, and its 95% bootstrap interval. Every call draws the same people."""
    if not counts.any() or not np.isfinite(totals).all():
        return np.full(3, np.nan)
    rng = np.random.default_rng(0)
    draws = (rng.integers(len(totals), size=(100, len(totals))) for _ in range(RESAMPLES // 100))
    ratios = [_share(totals[drawn].sum(1), counts[drawn].sum(1)) for drawn in draws]
    return np.array([totals.sum() / counts.sum(), *np.nanpercentile(ratios, [2.5, 97.5])])


def _share(part: Array, whole: Array) -> Array:
    share: Array = part / np.where(whole > 0, whole, np.nan)
    return share
