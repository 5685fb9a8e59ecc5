"""What the classic methods share."""

from collections.abc import Callable, Iterator
from functools import lru_cache, partial
from typing import Any, TypeVar

import numpy as np

from matinee.data.arrays import Array, Arrays
from matinee.data.errors import MatineeError
from matinee.data.progress import report
from matinee.data.ratings import LIKED, Ratings, Taste
from matinee.data.reasons import Reason, main_causes
from matinee.models.fitted import Fitted
from matinee.models.methods import Ranked

T = TypeVar("T")
NEUTRAL = 2.0  # the stars at which a film neither draws nor repels
KEPT_SETTINGS = 4
BLOCK = 2**21  # pairs of films scored at a time


def recently_made(fitted: Fitted, make: Callable[..., T], *settings: Any) -> T:
    """Like `fitted.cached`, but keeping only the last few: a server can be asked for endless settings."""
    made: T = fitted.cached(_last_few, make)(*settings)
    return made


def _last_few(fitted: Fitted, make: Callable[..., Any]) -> Callable[..., Any]:
    return lru_cache(KEPT_SETTINGS)(partial(make, fitted))


def ratings_for(method: str, fitted: Fitted) -> Ratings:
    if not len(fitted.ratings.films):
        raise MatineeError(
            f"The {method} method needs ratings, and this library has none. "
            "Build it with a ratings file, or leave out --method."
        )
    return fitted.ratings


def learnt_from_ratings(method: str, fitted: Fitted, fit: Callable[[Fitted], Arrays]) -> Arrays:
    """Fitted on first use, to the library as it was built: films added since have no ratings to learn from."""
    ratings_for(method, fitted)
    built = fitted.built or fitted
    return built.disk_cache(method, partial(fit, built))


def stars_or_liked(stars: Array) -> Array:
    """A watch without stars counts as liked."""
    return np.where(np.isnan(stars), np.float32(LIKED), stars)


def preference(stars: Array) -> Array:
    """How hard a film draws a person's picks towards itself: 1 if liked, below 0 if disliked."""
    return (stars_or_liked(stars) - NEUTRAL) / (LIKED - NEUTRAL)


def without_zeros(scores: Array) -> Array:
    """Films that score 0 have nothing in common, and get -inf so as not to be listed. In place."""
    np.putmask(scores, scores == 0, -np.inf)
    return scores


def headcount(count: int) -> str:
    return "1 person" if count == 1 else f"{count:,} people"


def reasons_from(fitted: Fitted, taste: Taste, picks: Array, closeness: Array) -> list[Reason]:
    """Name the films that added most to each score. `closeness` is picks by the person's films."""
    preferences = preference(taste.stars)
    attributions = closeness * preferences
    reasons = []
    for pick, own, (places, liked) in zip(
        picks, attributions, main_causes(taste, attributions * (preferences > 0)), strict=True
    ):
        if not len(own) or own.max() <= 0:
            reasons.append(Reason("nothing you have watched speaks for it"))
        elif preferences[own.argmax()] < 0:
            reasons.append(Reason(f"unlike {fitted.films[taste.films[own.argmax()]].title}, which you disliked"))
        else:
            reasons.append(
                Reason.because(fitted.films[pick], [fitted.films[row] for row in taste.films[places]], liked)
            )
    return reasons


def nearest_by_blocks(scores: Callable[[Array], Array], k: int, allowed: Array) -> Iterator[Ranked]:
    """Every film's best `k`, for what is not a sparse cosine: score a block of films against all, and keep the best."""
    from matinee.kernels.dense import strongest
    from matinee.kernels.threads import in_parallel

    def best(rows: Array) -> Ranked:
        block = scores(rows)
        block[:, ~allowed] = -np.inf
        block[np.arange(len(rows)), rows] = -np.inf  # the films themselves
        return strongest(block, k)

    size = len(allowed)
    blocks = np.array_split(np.arange(size), min(size, 1 + size * size // BLOCK))
    for done, lists in enumerate(in_parallel(best, blocks), 1):
        report("Finding similar films", done / len(blocks))
        yield from zip(*lists, strict=True)
