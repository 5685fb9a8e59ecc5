"""Every method behind one face: given the allowed films, it returns candidates and their scores."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from matinee.data.arrays import Array
from matinee.data.errors import NotFoundError
from matinee.data.options import RecommendOptions, SimilarOptions
from matinee.data.ratings import Ratings
from matinee.models import classic
from matinee.models.fitted import FilmMethod, Fitted, Indexed, PersonMethod
from matinee.pipeline.explain import Explainer
from matinee.pipeline.filters import Selection
from matinee.pipeline.hybrid import HybridRecommender
from matinee.pipeline.similar import SimilarItems

SIMILAR = ("hybrid", *classic.SIMILAR)
RECOMMEND = ("hybrid", *classic.RECOMMEND)


class ForFilms(Protocol):
    def rank(self, film: int, selection: Selection, n: int) -> tuple[Array, Array]: ...
    def rank_all(self, films: int, selection: Selection, n: int) -> Iterator[tuple[Array, Array]]: ...
    def between(self, films: Array, others: Array) -> Array: ...
    def explain(self, film: int, others: Array) -> list[str]: ...


class ForPeople(Protocol):
    def rank(self, people: Ratings, barred: Ratings, selection: Selection, n: int) -> tuple[Array, Array]: ...
    def explain(self, account: Explainer) -> list[str]: ...


@dataclass(frozen=True)
class EveryFilm:
    """A classic method, which scores the whole catalogue."""

    method: FilmMethod

    def rank(self, film: int, selection: Selection, n: int) -> tuple[Array, Array]:
        if isinstance(self.method, Indexed):
            return self.method.near(film, selection.allowed, n)
        others = selection.rows[selection.rows != film]
        return others, self.method.score(film)[others]

    def rank_all(self, films: int, selection: Selection, n: int) -> Iterator[tuple[Array, Array]]:
        return zip(*self.method.nearest(min(n, films), selection.allowed), strict=True)

    def between(self, films: Array, others: Array) -> Array:
        return np.nan_to_num([self.method.score(film)[others] for film in films.tolist()], neginf=0)

    def explain(self, film: int, others: Array) -> list[str]:
        return [self.method.why(film, other) for other in others.tolist()]


@dataclass(frozen=True)
class EveryFilmForPeople:
    method: PersonMethod

    def rank(self, people: Ratings, barred: Ratings, selection: Selection, n: int) -> tuple[Array, Array]:
        scores = np.where(selection.allowed, self.method.score(people), -np.inf)
        scores[barred.owners(), barred.films] = -np.inf
        return np.broadcast_to(np.arange(scores.shape[1]), scores.shape), scores

    def explain(self, account: Explainer) -> list[str]:
        return [self.method.why(account.taste, film) for film in account.films.tolist()]


def _check(method: str, known: Iterable[str], command: str) -> None:
    if method not in known:
        raise NotFoundError(f"{command} has no method {method!r}. Choose from {', '.join(known)}.")


def for_films(fitted: Fitted, options: SimilarOptions) -> ForFilms:
    _check(options.method, SIMILAR, "similar")
    if options.method == "hybrid":
        return fitted.cached(SimilarItems)
    return EveryFilm(classic.SIMILAR[options.method](fitted, options))


def for_people(fitted: Fitted, options: RecommendOptions) -> ForPeople:
    _check(options.method, RECOMMEND, "recommend")
    if options.method == "hybrid":
        return fitted.cached(HybridRecommender, options.recent)
    return EveryFilmForPeople(classic.RECOMMEND[options.method](fitted))
