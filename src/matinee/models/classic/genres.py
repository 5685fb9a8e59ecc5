"""Films with the same genres first; among equals, those rated most alike."""

from collections.abc import Iterator

import numpy as np

from matinee.data.arrays import Array
from matinee.data.errors import MatineeError
from matinee.data.options import SimilarOptions
from matinee.data.progress import track
from matinee.data.selection import Selection
from matinee.data.vectors import Vectors
from matinee.kernels.threads import in_parallel
from matinee.kernels.top import highest
from matinee.models import words
from matinee.models.classic.common import blocks_of
from matinee.models.classic.rating_columns import RatingColumns
from matinee.models.fitted import Fitted
from matinee.models.methods import Ranked, SimilarMethod

TIE_BREAK_WEIGHT = 1e-8  # of the rating cosine: too small to show, or to reorder unequal genre cosines


class GenreCosine(SimilarMethod):
    """Films share few sets of genres, so it is the sets that are compared."""

    def __init__(self, fitted: Fitted) -> None:
        if "genres" not in fitted.films:
            raise MatineeError("The genres method needs genres, and this library has none. Try --method tfidf.")
        self.films = fitted.films
        self.by_ratings = RatingColumns.create(fitted, SimilarOptions()) if len(fitted.ratings.films) else None
        self.is_rated = self.by_ratings.scales > 0 if self.by_ratings else np.zeros(len(self.films), bool)
        sets = words.numbering()
        self.set_of = np.array([sets[cell] for cell in fitted.films.text("genres")])
        self.genres = words.numbering()
        members = words.count_terms(sets, lambda cell: cell.lower().split("|") if cell else [], self.genres)
        self.unit_vectors = np.zeros((len(sets), len(self.genres)))  # sets by genres
        self.unit_vectors[members.owners(), members.indices] = 1
        self.unit_vectors /= np.linalg.norm(self.unit_vectors, axis=1, keepdims=True).clip(1)

    def score(self, film: int) -> Array:
        scores = self._set_cosines(self.set_of[film])[self.set_of]
        return _ties_broken(scores, self.by_ratings.score(film)) if self.by_ratings else scores

    def rank_all(self, selection: Selection, n: int) -> Iterator[Ranked]:
        """A set at a time. Each film is offered `n + 1` others, and is then taken out of its own list."""
        count = min(n + 1, len(self.films))
        others = np.zeros((len(self.films), count), np.int32)
        scores = np.full((len(self.films), count), -np.inf)
        allowed_sets = self.set_of[selection.rows]
        set_sizes = np.bincount(allowed_sets, minlength=len(self.unit_vectors))

        def fill(genre_set: int) -> None:
            set_cosines = self._set_cosines(genre_set)
            is_close = _closest_sets(set_cosines, set_sizes, count)
            candidates = selection.rows[is_close[allowed_sets]]
            films = np.flatnonzero(self.set_of == genre_set)
            cosines = set_cosines[self.set_of[candidates]]
            for block, (block_others, block_scores) in self._best(films, candidates, cosines, count):
                others[block, : block_others.shape[-1]] = block_others
                scores[block, : block_scores.shape[-1]] = block_scores

        list(in_parallel(fill, track("Finding similar films", range(len(self.unit_vectors)))))
        scores[others == np.arange(len(others))[:, None]] = -np.inf
        return zip(others, scores, strict=True)

    def explain(self, film: int, others: Array) -> list[str]:
        own = self.films[film].values("genres")
        reasons = []
        for other in others:
            theirs = [genre.lower() for genre in self.films[other].values("genres")]
            shared = ", ".join(genre for genre in own if genre.lower() in theirs)
            reasons.append(f"shared genres: {shared or 'none'}")
        return reasons

    def vectors(self, films: Array) -> Vectors:
        has_genre = self.unit_vectors[self.set_of[films]] > 0
        return Vectors(has_genre.astype(np.float32), list(self.genres))

    def _set_cosines(self, genre_set: int) -> Array:
        """Rounded, so that equal cosines tie; -inf where no genre is shared."""
        cosines = (self.unit_vectors @ self.unit_vectors[genre_set]).astype(np.float32)
        return np.where(cosines > 0, cosines, -np.inf).astype(np.float64)

    def _best(self, films: Array, candidates: Array, cosines: Array, count: int) -> Iterator[tuple[Array, Ranked]]:
        """Blocks of the films of one set, each with its best candidates. Those with no ratings share one list."""
        by_genres = highest(cosines, count)
        yield films, (candidates[by_genres], cosines[by_genres])
        rated_films = films[self.is_rated[films]]
        if not (self.by_ratings and len(rated_films) and len(candidates)):
            return
        could_win = self.is_rated[candidates]
        could_win[by_genres] = True
        candidates = candidates[could_win]
        cosines = cosines[could_win]
        blocks = blocks_of(rated_films, len(candidates))
        for block, rating_cosines in zip(blocks, self.by_ratings.cosine_blocks(blocks, candidates), strict=True):
            scores = _ties_broken(cosines, rating_cosines)
            best = highest(scores, count)
            yield block, (candidates[best], np.take_along_axis(scores, best, axis=1))


def _closest_sets(cosines: Array, sizes: Array, count: int) -> Array:
    """Marks the sets that share a genre, down to the cosine at which they hold `count` films."""
    order = np.argsort(-cosines)
    last = sizes[order].cumsum().searchsorted(count)
    floor = cosines[order.take(last, mode="clip")]
    is_close: Array = (cosines >= floor) & (cosines > 0)
    return is_close


def _ties_broken(genre_cosines: Array, rating_cosines: Array) -> Array:
    scores: Array = genre_cosines + TIE_BREAK_WEIGHT * rating_cosines.clip(0)
    return scores
