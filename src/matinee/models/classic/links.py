"""Methods that fit a table of how much each film speaks for others: item-knn, ease and graph."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from matinee.data.arrays import Array, Sparse
from matinee.data.progress import report
from matinee.data.ratings import Ratings, Taste
from matinee.kernels.sparse import from_lists, product
from matinee.models.classic import ratings
from matinee.models.classic.common import because, pull, ratings_for
from matinee.models.fitted import Fitted

NEIGHBOURS = 20
ENDS = 100  # of walks, kept for each film
ALPHA, BETA = 0.6, 0.4
HEAD = 16_000  # films that EASE covers: time grows with its cube
WEIGHTS = 300  # that EASE keeps for each film
SOLVING = "Solving for EASE's weights"


class Links:
    def __init__(self, fitted: Fitted, name: str, fit: Callable[[Fitted], Sparse]) -> None:
        ratings_for(name, fitted)
        self.fitted, self.table = fitted, Sparse(**fitted.kept(name, lambda: fit(fitted).arrays()))

    def score(self, people: Ratings) -> Array:
        return product(people.matrix(pull(people.stars)), self.table, len(self.table))

    def why(self, taste: Taste, film: int) -> str:
        theirs = self.table.take(taste.films)
        closeness = np.bincount(theirs.owners(), theirs.values * (theirs.columns == film), len(taste))
        return because(self.fitted, taste, closeness)


def item_knn(fitted: Fitted) -> Sparse:
    return from_lists(*ratings.alike(fitted).nearest(NEIGHBOURS, np.ones(len(fitted.films), bool)))


def graph(fitted: Fitted) -> Sparse:
    """RP3beta: walks from a film to a person to a film, with popular ends marked down."""
    from matinee.kernels.nearest import nearest

    watched, size = fitted.ratings, len(fitted.films)
    steps = watched.matrix((watched.lengths.clip(1) ** (-ALPHA / 2)).astype(np.float32).repeat(watched.lengths))
    degrees = np.bincount(watched.films, minlength=size).clip(1)
    films, walks = nearest(steps, size, ENDS, scales=degrees**-BETA)
    walks *= degrees[:, None] ** (BETA - ALPHA)  # the kernel marks down both ends alike
    return from_lists(films, walks)


def penalty(watched: Ratings) -> float:
    return float(min(1000, 30 * len(watched.films) ** 0.25))


def ease(fitted: Fitted) -> Sparse:
    """EASE over the most-rated films, keeping each film's largest weights of either sign."""
    from matinee.kernels.dense import ease_by_people, ease_weights, strongest
    from matinee.kernels.gram import as_dense, gram

    watched = fitted.ratings
    head = min(HEAD, int(watched.films.max()) + 1)
    l2 = penalty(watched)
    if len(watched) < head / 2:
        report(SOLVING)
        weights = ease_by_people(as_dense(watched.starts, watched.films, None, head), l2)
    else:
        pairs = gram(watched.starts, watched.films, None, head)
        report(SOLVING)
        weights = ease_weights(pairs, l2)
    table = from_lists(*strongest(weights, WEIGHTS, signed=False))
    return replace(table, starts=np.pad(table.starts, (0, len(fitted.films) - head), "edge"))
