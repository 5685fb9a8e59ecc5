"""Films as columns of the ratings table, compared by one of five metrics."""

from dataclasses import replace
from functools import cached_property

import numpy as np

from matinee.data.arrays import Array, Sparse
from matinee.data.errors import MatineeError
from matinee.data.options import Metric
from matinee.kernels.sparse import inverse_norms, product, transposed
from matinee.models.classic.common import (
    headcount,
    nearest_by_blocks,
    ratings_for,
    recent_part,
    stars_or_liked,
    without_zeros,
)
from matinee.models.fitted import Fitted, not_kept


def alike(fitted: Fitted, metric: Metric = "cosine", co_rated: bool = False) -> "Columns":
    stars = ratings_for("ratings", fitted).stars
    if co_rated and metric == "jaccard":
        raise MatineeError("Among people who rated both films, jaccard is always 1. Leave out --co-rated.")
    # The first rating mostly spares a scan of them all.
    if metric in ("pearson", "adjusted-cosine") and np.isnan(stars[0]) and np.isnan(stars).all():
        raise MatineeError(
            f"The {metric} metric needs stars, and this library has only watches. Try cosine or jaccard."
        )
    return recent_part(fitted, Columns, metric, co_rated)


def centred(values: Array, groups: Array) -> Array:
    means = np.bincount(groups, values) / np.bincount(groups).clip(1)
    return np.asarray(values - means[groups])


class Columns:
    def __init__(self, fitted: Fitted, metric: Metric, co_rated: bool) -> None:
        self.metric, self.co_rated, self.size = metric, co_rated, len(fitted.films)
        self.is_cosine = not co_rated and metric not in ("euclidean", "jaccard")
        ratings, values = fitted.ratings, stars_or_liked(fitted.ratings.stars)
        if metric == "jaccard":
            values = np.ones_like(values)
        elif metric == "adjusted-cosine":
            values = centred(values, ratings.owners())
        elif metric == "pearson" and not co_rated:
            values = centred(values, ratings.films)
        # The other formulas subtract large sums, which needs doubles.
        self.table = Sparse(ratings.starts, ratings.films, np.asarray(values, np.float32 if self.is_cosine else float))
        # Each variant would take as much disk as the ratings, so only the usual one is kept there.
        self._kept = fitted.kept if self.is_cosine and metric == "cosine" else not_kept
        norms = self._kept("norms", lambda: {"scales": inverse_norms(ratings.films, self.table.values, self.size)})
        self.scales = norms["scales"]
        self.squares = np.divide(1, self.scales**2, out=np.zeros(self.size), where=self.scales > 0)
        self._powers = {1: self.table}

    @cached_property
    def by_film(self) -> Sparse:
        return Sparse(**self._kept("by-film", lambda: transposed(self.table, self.size).arrays()))

    def score(self, film: int) -> Array:
        return np.asarray(self.block(np.array([film]))[0])

    def nearest(self, k: int, allowed: Array) -> tuple[Array, Array]:
        if not self.is_cosine:
            return nearest_by_blocks(self.block, k, allowed)
        from matinee.kernels.nearest import nearest

        return nearest(self.table, self.size, k, allowed, self.scales)

    def why(self, film: int, other: int) -> str:
        raters = [self.by_film.row(row)[0] for row in (film, other)]
        return f"{headcount(int(np.isin(raters[0], raters[1], kind='table').sum()))} rated both"

    def block(self, films: Array) -> Array:
        """These films by all films."""
        mine = self.by_film.take(films)

        def total(p: int, q: int) -> Array:
            """The sum of x^p y^q over the people who rated both."""
            if q not in self._powers:
                self._powers[q] = replace(self.table, values=self.table.values**q)
            return product(replace(mine, values=mine.values**p), self._powers[q], self.size)

        xy = total(1, 1)
        if self.is_cosine:
            xy *= self.scales * self.scales[films, None]
            return without_zeros(xy)
        xx, yy = (total(2, 0), total(0, 2)) if self.co_rated else (self.squares[films, None], self.squares)
        both = xy if self.metric == "jaccard" else total(0, 0)
        with np.errstate(divide="ignore", invalid="ignore"):
            if self.metric == "pearson":  # about the means of those who rated both
                x, y = total(1, 0), total(0, 1)
                xy, xx, yy = xy - x * y / both, xx - x * x / both, yy - y * y / both
            if self.metric == "jaccard":
                scores = xy / (xx + yy - xy)
            elif self.metric == "euclidean":
                scores = 1 / (1 + np.sqrt((xx + yy - 2 * xy).round(8).clip(0)))
            else:
                scores = np.where((xx > 1e-8) & (yy > 1e-8), xy / np.sqrt(xx * yy), -np.inf)
        return np.where(both > 0, scores, -np.inf).astype(np.float32)  # rounded, so that equal scores tie
