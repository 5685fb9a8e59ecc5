"""What the classic methods share."""

from collections.abc import Callable
from functools import lru_cache, partial
from typing import Any, TypeVar

import numpy as np

from matinee.data.arrays import Array
from matinee.data.errors import MatineeError
from matinee.data.progress import report
from matinee.data.ratings import LIKED, Ratings, Taste
from matinee.models.fitted import Fitted

T = TypeVar("T")
NEUTRAL = 2.0  # the stars at which a film neither draws nor repels


def recent_part(fitted: Fitted, make: Callable[..., T], *settings: Any) -> T:
    """Like `model.part`, but keeping only the last few: a server can be asked for endless settings."""
    made: T = fitted.cached(_last_few, make)(*settings)
    return made


def _last_few(fitted: Fitted, make: Callable[..., Any]) -> Callable[..., Any]:
    return lru_cache(4)(partial(make, fitted))


def ratings_for(method: str, fitted: Fitted) -> Ratings:
    if not len(fitted.ratings.films):
        raise MatineeError(
            f"The {method} method needs ratings, and this library has none. "
            "Build it with a ratings file, or leave out --method."
        )
    return fitted.ratings


def stars_or_liked(stars: Array) -> Array:
    """A watch without stars counts as liked."""
    return np.where(np.isnan(stars), np.float32(LIKED), stars)


def pull(stars: Array) -> Array:
    """How hard a film draws a person's picks towards itself: 1 if liked, below 0 if disliked."""
    return (stars_or_liked(stars) - NEUTRAL) / (LIKED - NEUTRAL)


def without_zeros(scores: Array) -> Array:
    """Films that score 0 have nothing in common, and get -inf so as not to be listed. In place."""
    np.putmask(scores, scores == 0, -np.inf)
    return scores


def headcount(count: int) -> str:
    return "1 person" if count == 1 else f"{count:,} people"


def because(fitted: Fitted, taste: Taste, closeness: Array) -> str:
    """Name the films that added most to a score, given how close each of the person's films is to the pick."""
    pulls = pull(taste.stars)
    shares = pulls * closeness
    order = np.argsort(-shares, kind="stable")[:2]
    if not len(order) or shares[order[0]] <= 0:
        return "nothing you have watched speaks for it"
    if pulls[order[0]] < 0:
        return f"unlike {fitted.films[taste.films[order[0]]].title}, which you disliked"
    best = order[(shares[order] > 0) & (pulls[order] > 0)]
    verb = "liked" if (taste.stars[best] >= LIKED).all() else "watched"
    return f"because you {verb} " + " and ".join(fitted.films[film].title for film in taste.films[best])


def nearest_by_blocks(scores: Callable[[Array], Array], k: int, allowed: Array) -> tuple[Array, Array]:
    """For what is not a cosine: score a block of films against all, and keep the best."""
    from matinee.kernels.dense import strongest
    from matinee.kernels.threads import in_parallel

    def best(rows: Array) -> tuple[Array, Array]:
        block = scores(rows)
        block[:, ~allowed] = -np.inf
        block[np.arange(len(rows)), rows] = -np.inf  # the films themselves
        return strongest(block, k)

    size, lists = len(allowed), []
    blocks = np.array_split(np.arange(size), min(size, 1 + size * size // 2**21))
    for found in in_parallel(best, blocks):
        lists.append(found)
        report("Finding similar films", len(lists) / len(blocks))
    return np.concatenate([films for films, _ in lists]), np.concatenate([values for _, values in lists])
