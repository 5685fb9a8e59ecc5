"""Films as columns of the ratings table, compared by one of five metrics."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from typing import Self

import numpy as np

from matinee.data.arrays import Array, Arrays, Sparse, starts_of
from matinee.data.errors import MatineeError
from matinee.data.options import Metric, SimilarOptions
from matinee.data.selection import Selection
from matinee.data.vectors import Vectors, Working
from matinee.kernels import co_ratings
from matinee.kernels.sparse import inverse_norms, product, transposed
from matinee.models.classic.common import headcount, ratings_for, recently_made, stars_or_liked, without_zeros
from matinee.models.fitted import Fitted
from matinee.models.methods import Ranked, SimilarMethod

FORMULAS = {"pearson": co_ratings.PEARSON, "euclidean": co_ratings.EUCLIDEAN, "jaccard": co_ratings.JACCARD}
WRITTEN = {"euclidean": "1 / (1 + √(|x|² + |y|² - 2 x·y))", "jaccard": "x·y / (|x|² + |y|² - x·y)"}
CHUNK = 2**15  # ratings that NumPy adds at a time, so that they stay in the cache
JIT_AFTER_TERMS = 100_000_000  # by when NumPy has lost about the time that Numba's import takes


class RatingColumns(SimilarMethod):
    """A rating's value is its stars, centred as the metric asks. One answer reads only those of the film's raters."""

    def __init__(self, fitted: Fitted, metric: Metric, co_rated: bool) -> None:
        self.ratings = fitted.ratings
        self.metric = metric
        self.co_rated = co_rated
        self.size = len(fitted.films)
        self.is_cosine = not co_rated and metric not in ("euclidean", "jaccard")
        self.dtype = np.float32 if self.is_cosine else np.float64  # the other formulas subtract large sums
        self.formula = FORMULAS.get(metric, co_ratings.COSINE)
        self.width = co_ratings.width(self.formula, co_rated)
        self.centres_people = metric == "adjusted-cosine"
        self.centres_films = metric == "pearson" and not co_rated
        self.fitted = fitted
        arrays = fitted.disk_cache(f"ratings-{metric}{'-co-rated' * co_rated}", self._fit)
        self.means = arrays["means"]
        self.scales = arrays["scales"]  # one over each film's norm
        self.squares = np.divide(1, self.scales**2, out=np.zeros(self.size), where=self.scales > 0)
        self._terms_added = 0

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

    def score(self, film: int) -> Array:
        sums = self._sums(film)
        if self.is_cosine:
            return self._cosines(sums[:, co_ratings.XY], self.scales[film], self.scales)
        with np.errstate(divide="ignore", invalid="ignore"):
            scores = co_ratings.similarity(self.formula, sums.T, self.squares[film], self.squares)
        is_defined = (sums[:, co_ratings.overlap_column(self.width)] != 0) & ~np.isnan(scores)
        return np.where(is_defined, scores, -np.inf).astype(np.float32)  # rounded, so that equal scores tie

    def rank_all(self, selection: Selection, n: int) -> Iterator[Ranked]:
        from matinee.kernels.co_rating_loops import nearest_by_formula

        if self.is_cosine:
            lists = self.nearest_by_cosine(n, selection.allowed)
        else:
            lists = nearest_by_formula(self.table, self.formula, self.width, self.squares, n, selection.allowed)
        return zip(*lists, strict=True)

    def nearest_by_cosine(self, k: int, allowed: Array | None = None) -> Ranked:
        """Films by their best `k`, and the cosines."""
        from matinee.kernels.nearest import nearest

        return nearest(self.table, self.size, k, allowed, self.scales)

    def cosine_blocks(self, blocks: list[Array], others: Array) -> Iterator[Array]:
        """For each block of films, its cosines with the others."""
        by_person = Sparse.from_scipy(self._columns(others).to_scipy(len(self.ratings)).T)
        for films in blocks:
            dots = product(self._columns(films), by_person, len(others))
            yield self._cosines(dots, self.scales[films, None], self.scales[others])

    def explain(self, film: int, others: Array) -> list[str]:
        is_rater = np.zeros(len(self.ratings), bool)
        is_rater[self._stars_by_film.row(film)[0]] = True
        counts = (int(is_rater[self._stars_by_film.row(other)[0]].sum()) for other in others)
        return [f"{headcount(count)} rated both" for count in counts]

    def vectors(self, films: Array) -> Vectors:
        return Vectors(self._columns(films), self.ratings.people.tolist())

    def working(self, film: int, other: int) -> Working:
        films = np.array([film, other])
        working = Working.of(self._co_rated_vectors(films) if self.co_rated else self.vectors(films))
        return replace(working, formula=WRITTEN.get(self.metric, working.formula))

    def _co_rated_vectors(self, films: Array) -> Vectors:
        """Two films' vectors over the people who rated both."""
        pair = self._columns(films)
        raters = np.intersect1d(pair.row(0)[0], pair.row(1)[0])
        is_shared = np.isin(pair.indices, raters)
        values = pair.data[is_shared]
        if self.metric == "pearson":
            owners = pair.owners()[is_shared]
            values = values - _means(values, owners, len(pair))[owners]
        shared = Sparse(np.arange(3) * len(raters), pair.indices[is_shared], values)
        return Vectors(shared, self.ratings.people.tolist())

    @staticmethod
    def _cosines(dots: Array, scales: Array, other_scales: Array) -> Array:
        dots *= scales * other_scales
        return without_zeros(dots)

    def _sums(self, film: int) -> Array:
        """Films by their sums with this one, as `co_ratings` lays them out."""
        column = self._columns(np.array([film]))
        starts = self.ratings.starts
        lengths = starts[column.indices + 1] - starts[column.indices]
        sums = np.zeros((self.size, self.width), self.dtype)
        self._terms_added += int(lengths.sum()) * self.width
        if self._terms_added > JIT_AFTER_TERMS:
            from matinee.kernels.co_rating_loops import add_raters

            add_raters(sums, column.indices, column.data, starts, self.ratings.films, self.table.data)
            return sums
        cuts = lengths.cumsum().searchsorted(np.arange(CHUNK, lengths.sum(), CHUNK))
        for chunk in np.split(np.arange(len(lengths)), cuts):
            if len(chunk):
                rows = self._rows(column.indices[chunk])
                co_ratings.add_terms(sums, rows.indices, column.data[chunk].repeat(lengths[chunk]), rows.data)
        return sums

    def _rows(self, people: Array) -> Sparse:
        """These people by films. Histories are long, so slices are quicker than an index of every rating."""
        starts = self.ratings.starts[people]
        stops = self.ratings.starts[people + 1]
        spans = list(map(slice, starts.tolist(), stops.tolist()))
        films = np.concatenate([self.ratings.films[span] for span in spans], dtype=np.intp)
        stars = np.concatenate([self.ratings.stars[span] for span in spans])
        values = self._values(stars, people.repeat(stops - starts), films, self.means)
        return Sparse(starts_of(stops - starts), films, values)

    def _columns(self, films: Array) -> Sparse:
        """These films by people."""
        stars = self._stars_by_film.take(films)
        return replace(stars, data=self._values(stars.data, stars.indices, films[stars.owners()], self.means))

    @cached_property
    def table(self) -> Sparse:
        """People by films."""
        ratings = self.ratings
        values = self._values(ratings.stars, ratings.owners(), ratings.films, self.means)
        if not self.centres_people:
            values = np.asarray(values, np.float32)  # loses nothing, and halves what the loops must fetch
        return Sparse(ratings.starts, ratings.films, values)

    @cached_property
    def _stars_by_film(self) -> Sparse:
        return self.fitted.cached(stars_by_film)

    def _values(self, stars: Array, people: Array, films: Array, means: Array) -> Array:
        if self.metric == "jaccard":
            return np.ones(len(stars), self.dtype)
        values = stars_or_liked(stars)
        if self.centres_people or self.centres_films:
            values = values - means[people if self.centres_people else films]
        return np.asarray(values, self.dtype)

    def _fit(self) -> Arrays:
        """The means that centre the stars, and the films' scales."""
        ratings = self.ratings
        people = ratings.owners()
        means = np.zeros(0)
        if self.centres_people:
            means = _means(stars_or_liked(ratings.stars), people, len(ratings))
        elif self.centres_films:
            means = _means(stars_or_liked(ratings.stars), ratings.films, self.size)
        values = self._values(ratings.stars, people, ratings.films, means)
        return {"means": means, "scales": inverse_norms(ratings.films, values, self.size)}


def stars_by_film(fitted: Fitted) -> Sparse:
    """Films by people. It takes as much disk as the ratings, so every metric shares it."""

    def fit() -> Arrays:
        by_person = fitted.ratings.matrix(stars_or_liked(fitted.ratings.stars))
        return transposed(by_person, len(fitted.films)).arrays()

    return Sparse(**fitted.disk_cache("by-film", fit))


def _means(values: Array, groups: Array, count: int) -> Array:
    means: Array = np.bincount(groups, values, count) / np.bincount(groups, minlength=count).clip(1)
    return means
