"""Films as columns of the ratings table, compared by one of five metrics."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property, partial
from typing import Self

import numpy as np

from matinee.data.arrays import Array, Sparse
from matinee.data.errors import MatineeError
from matinee.data.options import Metric, SimilarOptions
from matinee.data.ratings import Ratings
from matinee.data.selection import Selection
from matinee.data.vectors import Vectors, Working
from matinee.kernels.sparse import inverse_norms, product, transposed
from matinee.models.classic.common import (
    headcount,
    nearest_by_blocks,
    ratings_for,
    recently_made,
    stars_or_liked,
    without_zeros,
)
from matinee.models.fitted import Fitted, no_disk_cache
from matinee.models.methods import Ranked, SimilarMethod

FORMULAS = {"euclidean": "1 / (1 + √(|x|² + |y|² - 2 x·y))", "jaccard": "x·y / (|x|² + |y|² - x·y)"}


class RatingColumns(SimilarMethod):
    def __init__(self, fitted: Fitted, metric: Metric, co_rated: bool) -> None:
        ratings = fitted.ratings
        self.people = ratings.people
        self.metric = metric
        self.co_rated = co_rated
        self.size = len(fitted.films)
        self.is_cosine = not co_rated and metric not in ("euclidean", "jaccard")
        # The other formulas subtract large sums, which needs doubles.
        values = np.asarray(_values(ratings, metric, co_rated), np.float32 if self.is_cosine else float)
        self.table = Sparse(ratings.starts, ratings.films, values)
        # Each variant would take as much disk as the ratings, so only the usual one is kept there.
        self._disk_cache = fitted.disk_cache if self.is_cosine and metric == "cosine" else no_disk_cache
        norms = self._disk_cache("norms", lambda: {"scales": inverse_norms(ratings.films, values, self.size)})
        self.scales = norms["scales"]
        self.squares = np.divide(1, self.scales**2, out=np.zeros(self.size), where=self.scales > 0)
        self._powers = {1: self.table}

    @classmethod
    def create(cls, fitted: Fitted, options: SimilarOptions) -> Self:
        stars = ratings_for("ratings", fitted).stars
        if options.co_rated and options.metric == "jaccard":
            raise MatineeError("Among people who rated both films, jaccard is always 1. Leave out --co-rated.")
        # The first rating mostly spares a scan of them all.
        if options.metric in ("pearson", "adjusted-cosine") and np.isnan(stars[0]) and np.isnan(stars).all():
            raise MatineeError(
                f"The {options.metric} metric needs stars, and this library has only watches. Try cosine or jaccard."
            )
        return recently_made(fitted, cls, options.metric, options.co_rated)

    @cached_property
    def by_film(self) -> Sparse:
        return Sparse(**self._disk_cache("by-film", lambda: transposed(self.table, self.size).arrays()))

    def score(self, film: int) -> Array:
        return np.asarray(self.block(np.array([film]))[0])

    def rank_all(self, selection: Selection, n: int) -> Iterator[Ranked]:
        if self.is_cosine:
            return zip(*self.nearest_by_cosine(n, selection.allowed), strict=True)
        return nearest_by_blocks(self.block, n, selection.allowed)

    def nearest_by_cosine(self, k: int, allowed: Array | None = None) -> Ranked:
        """Films by their best `k`, and the cosines."""
        from matinee.kernels.nearest import nearest

        return nearest(self.table, self.size, k, allowed, self.scales)

    def explain(self, film: int, others: Array) -> list[str]:
        rated = np.zeros(len(self.table), bool)
        rated[self.by_film.row(film)[0]] = True
        return [f"{headcount(int(rated[self.by_film.row(other)[0]].sum()))} rated both" for other in others]

    def vectors(self, films: Array) -> Vectors:
        return Vectors(self.by_film.take(films), self.people.tolist())

    def working(self, film: int, other: int) -> Working:
        pair = self._co_ratings(film, other) if self.co_rated else self.vectors(np.array([film, other]))
        working = Working.of(pair)
        return replace(working, formula=FORMULAS.get(self.metric, working.formula))

    def _co_ratings(self, film: int, other: int) -> Vectors:
        """Two films' vectors over the people who rated both."""
        pair = self.by_film.take(np.array([film, other]))
        raters = np.intersect1d(pair.row(0)[0], pair.row(1)[0])
        is_shared = np.isin(pair.indices, raters)
        values = pair.data[is_shared]
        if self.metric == "pearson":
            values = _centred(values, pair.owners()[is_shared])
        return Vectors(Sparse(np.arange(3) * len(raters), pair.indices[is_shared], values), self.people.tolist())

    def block(self, films: Array) -> Array:
        """These films by all films."""
        total = partial(self._total, self.by_film.take(films))
        xy = total(1, 1)
        if self.is_cosine:
            xy *= self.scales * self.scales[films, None]
            return without_zeros(xy)
        xx = total(2, 0) if self.co_rated else self.squares[films, None]
        yy = total(0, 2) if self.co_rated else self.squares
        both = xy if self.metric == "jaccard" else total(0, 0)
        with np.errstate(divide="ignore", invalid="ignore"):
            if self.metric == "pearson":  # about the means of those who rated both
                x = total(1, 0)
                y = total(0, 1)
                xy = xy - x * y / both
                xx = xx - x * x / both
                yy = yy - y * y / both
            if self.metric == "jaccard":
                scores = xy / (xx + yy - xy)
            elif self.metric == "euclidean":
                scores = 1 / (1 + np.sqrt((xx + yy - 2 * xy).round(8).clip(0)))
            else:
                scores = np.where((xx > 1e-8) & (yy > 1e-8), xy / np.sqrt(xx * yy), -np.inf)
        return np.where(both > 0, scores, -np.inf).astype(np.float32)  # rounded, so that equal scores tie

    def _total(self, columns: Sparse, p: int, q: int) -> Array:
        """For some films' columns x and every film's y: the sum of x^p y^q over the people who rated both."""
        if q not in self._powers:
            self._powers[q] = replace(self.table, data=self.table.data**q)
        return product(replace(columns, data=columns.data**p), self._powers[q], self.size)


def _values(ratings: Ratings, metric: Metric, co_rated: bool) -> Array:
    stars = stars_or_liked(ratings.stars)
    if metric == "jaccard":
        return np.ones_like(stars)
    if metric == "adjusted-cosine":
        return _centred(stars, ratings.owners())
    if metric == "pearson" and not co_rated:
        return _centred(stars, ratings.films)
    return stars


def _centred(values: Array, groups: Array) -> Array:
    means = np.bincount(groups, values) / np.bincount(groups).clip(1)
    return np.asarray(values - means[groups])
