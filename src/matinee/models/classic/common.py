"""What the classic methods share."""

from collections.abc import Callable
from functools import lru_cache, partial
from typing import Any, TypeVar

import numpy as np

from matinee.data.arrays import Array, Arrays
from matinee.data.errors import MatineeError
from matinee.data.ratings import LIKED, Ratings, Taste
from matinee.data.reasons import Reason, main_causes
from matinee.models.fitted import Fitted

T = TypeVar("T")
NEUTRAL_STARS = 2.0  # the stars at which a film neither draws nor repels
MAX_CACHED_SETTINGS = 4
BLOCK_PAIRS = 2**21


def recently_made(fitted: Fitted, make: Callable[..., T], *settings: Any) -> T:
    """Like `fitted.cached`, but keeping only the last few: a server can be asked for endless settings."""
    made: T = fitted.cached(_last_few, make)(*settings)
    return made


def _last_few(fitted: Fitted, make: Callable[..., Any]) -> Callable[..., Any]:
    return lru_cache(MAX_CACHED_SETTINGS)(partial(make, fitted))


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
    return (stars_or_liked(stars) - NEUTRAL_STARS) / (LIKED - NEUTRAL_STARS)


def without_zeros(scores: Array) -> Array:
    """Films that score 0 have nothing in common, and get -inf so as not to be listed. In place."""
    np.putmask(scores, scores == 0, -np.inf)
    return scores


def headcount(count: int) -> str:
    return "1 person" if count == 1 else f"{count:,} people"


def reasons_from(fitted: Fitted, taste: Taste, picks: Array, similarities: Array) -> list[Reason]:
    """Name the films that added most to each score. `similarities` is picks by the person's films."""
    preferences = preference(taste.stars)
    attributions = similarities * preferences
    causes = main_causes(taste, attributions * (preferences > 0))
    reasons = []
    for pick, shares, (places, liked) in zip(picks, attributions, causes, strict=True):
        if not len(shares) or shares.max() <= 0:
            reasons.append(Reason("nothing you have watched speaks for it"))
        elif preferences[shares.argmax()] < 0:
            disliked = fitted.films[taste.films[shares.argmax()]]
            reasons.append(Reason(f"unlike {disliked.title}, which you disliked"))
        else:
            films = [fitted.films[row] for row in taste.films[places]]
            reasons.append(Reason.because(fitted.films[pick], films, liked))
    return reasons


def blocks_of(films: Array, width: int) -> list[Array]:
    """Blocks that are small enough to score against `width` others at once."""
    return np.array_split(films, min(len(films), 1 + len(films) * width // BLOCK_PAIRS))
