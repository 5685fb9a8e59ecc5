"""Film embeddings by truncated SVD of who watched, who liked, and who rated above or below the usual.

PureSVD (Cremonesi, Koren and Turrin 2010), with popular films and keen raters played down. The basis is found on the
sample by subspace iteration (Halko, Martinsson and Tropp 2011), and sharpened by one Nyström step over everyone.
"""

from functools import cached_property, partial
from typing import Any, ClassVar

import numpy as np

from matinee.data.arrays import Array, Arrays
from matinee.data.ratings import LIKED, Ratings
from matinee.data.splice import resized
from matinee.kernels.subspace import main_directions, whiten
from matinee.models.base import FilmUpdate, Model, Relation, Signal
from matinee.models.fitted import Fitted
from matinee.models.partitions import PartitionedRatings
from matinee.models.popularity import Popularity, residuals
from matinee.models.relations import Embeddings, Query, unit

OVERSAMPLING = 16  # more directions than are kept, which makes those more exact
USER_DAMPING = 0.4  # a person's row is divided by their number of ratings to this power
COUNT_SMOOTHING = 3  # added to a film's viewers before they are damped
PEOPLE_PER_DIRECTION = 20  # fewer people bear out fewer directions
GUESSED_DIMENSIONS = 64  # content says little about the weaker ones
CONFIDENT_RATINGS = 12  # with this many, a film's embedding is half believed


class SVD(Model):
    needs_ratings = True
    requires = (Popularity,)

    dimensions: ClassVar[int]
    knee: ClassVar[int]  # the direction from which weaker ones fade, as in EASE, instead of being cut off
    item_damping: ClassVar[float]  # a film's column is divided by its number of viewers to this power
    is_guessed: ClassVar[bool] = True  # for films with no ratings
    signals: ClassVar[tuple[Signal, Signal]]  # the cosine and the dot product

    @staticmethod
    def entries(block: Ratings, expected_stars: Array) -> tuple[Ratings, Array]:
        """The ratings that are in the matrix, and their values."""
        raise NotImplementedError

    @classmethod
    def fit(cls, fitted: Fitted, ratings: PartitionedRatings) -> Arrays:
        popularity = fitted.cached(Popularity)
        scales = ((popularity.watched + COUNT_SMOOTHING) ** -cls.item_damping).astype(np.float32)
        matrix_of = partial(_matrix, entries=cls.entries, scales=scales, expected_stars=popularity.expected_stars)
        if not len(ratings.sample.films):
            return {}
        sample = matrix_of(ratings.sample)
        if not sample.data.any():  # not count_nonzero, which would sort the ratings' own films in place
            return {}
        basis = main_directions(sample, cls.dimensions + OVERSAMPLING)
        gram_times_basis = ratings.map_reduce(partial(_gram_times, matrix_of=matrix_of, basis=basis))
        product = gram_times_basis["product"].astype(np.float32)
        roots = product @ whiten(basis.T @ product)[0]
        rotation, eigenvalues = whiten(roots.T @ roots)
        knee = min(cls.knee, len(ratings.sample) // PEOPLE_PER_DIRECTION, len(eigenvalues) - 1)
        fading = np.sqrt(eigenvalues / (eigenvalues + eigenvalues[knee])).astype(np.float32)
        unit_vectors, norms = unit(roots @ (rotation * fading)[:, : cls.dimensions])
        return {"unit_vectors": unit_vectors, "norms": np.stack([norms * scales, norms / scales], 1)}

    def extend(self, update: FilmUpdate) -> Arrays:
        return {name: resized(array, len(update.order)) for name, array in self.arrays.items()}

    def cold_start_targets(self, films: Array) -> Array:
        width = GUESSED_DIMENSIONS if self.is_guessed else 0
        targets: Array = self.arrays["unit_vectors"][films, :width] * self.arrays["norms"][films, 1:]
        return targets

    def with_guesses(self, films: Array, guesses: Array) -> Arrays:
        unit_vectors = self.arrays["unit_vectors"].copy()
        norms = self.arrays["norms"].copy()
        unit_vectors[films] = 0
        unit_vectors[films, : guesses.shape[1]], norms[films, 1] = unit(guesses)
        best_known = np.flatnonzero(self.fitted.cached(Popularity).watched)[: len(norms) // 10 + 1]
        norms[films, 0] = np.median(norms[best_known, 0])  # in a history, it counts as a well-known film would
        return {"unit_vectors": unit_vectors, "norms": norms}

    @cached_property
    def relations(self) -> list[Relation]:
        return [Relation(Embeddings(**self.arrays), self.signals)]

    def similarity(self, films: Array, others: Array) -> Array:
        cosines = Embeddings(self.arrays["unit_vectors"]).affinity(Query.each(films), others)
        similarity: Array = cosines[None, :, 0, 0].clip(0)
        return similarity

    def confidence(self, films: Array) -> Array:
        return self.fitted.cached(Popularity).confidence(films, CONFIDENT_RATINGS)


class WatchedSVD(SVD):
    name = "watched_svd"
    dimensions = 96
    knee = 60
    item_damping = 0.3
    signals = (
        Signal(
            "watched",
            similarity_weight=0.8,
            finds_similar=True,
            tie=0.5,
            phrase="watched by the same people",
            phrase_from=0.25,
        ),
        Signal("watched dot", retrieval_weight=1, prior_weight=0.3),
    )

    @staticmethod
    def entries(block: Ratings, expected_stars: Array) -> tuple[Ratings, Array]:
        return block, block.weights()


class LikedSVD(SVD):
    name = "liked_svd"
    dimensions = 48
    knee = 8
    item_damping = 0.2
    signals = (
        Signal("liked", similarity_weight=0.4, tie=0.7),
        Signal("liked dot"),
    )

    @staticmethod
    def entries(block: Ratings, expected_stars: Array) -> tuple[Ratings, Array]:
        liked = block.where(block.stars >= LIKED)
        return liked, liked.weights()


class OpinionSVD(SVD):
    name = "opinion_svd"
    dimensions = 32
    knee = 4
    item_damping = 0.25
    is_guessed = False
    signals = (
        Signal("opinion", weightings=("watched", "liked", "opinion", "last10"), needs_ratings=True),
        Signal("opinion dot", weightings=("watched", "liked", "opinion", "last10"), needs_ratings=True),
    )

    @staticmethod
    def entries(block: Ratings, expected_stars: Array) -> tuple[Ratings, Array]:
        return block, residuals(block, expected_stars)


def _matrix(block: Ratings, entries: Any, scales: Array, expected_stars: Array) -> Any:
    """People by films, damped on both sides."""
    block, values = entries(block, expected_stars)
    values *= scales[block.films]
    values *= (np.maximum(block.lengths, 1) ** -USER_DAMPING).astype(np.float32).repeat(block.lengths)
    return block.matrix(values).to_scipy(len(scales))


def _gram_times(block: Ratings, matrix_of: Any, basis: Array) -> Arrays:
    matrix = matrix_of(block)
    # In doubles, so that the sum hardly depends on how people are cut into partitions.
    return {"product": matrix.T @ (matrix @ basis).astype(float)}
