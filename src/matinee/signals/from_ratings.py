"""The table of signals that ratings teach."""

from collections.abc import Callable

from matinee.data.arrays import Array, Arrays, named
from matinee.data.films import Films
from matinee.kernels.threads import in_parallel
from matinee.signals import ease, order, popularity, taste
from matinee.signals.crowd import Crowd
from matinee.signals.tables import HEAD


def head_size(watched: Array) -> int:
    """Films with a handful of ratings have no links worth keeping, unless the library is tiny."""
    return min(HEAD, max(int((watched >= 10).sum()), min(1000, int((watched > 0).sum()))))


def fit(films: Films, crowd: Crowd, head: int) -> Arrays:
    counted = popularity.fit(films, crowd)
    signals: list[tuple[str, Callable[[], Arrays]]] = [
        ("links", lambda: ease.fit(crowd, head)),
        ("links", lambda: order.fit(crowd, head, counted)),
        ("vectors", lambda: taste.fit("watched", crowd, counted)),
        ("vectors", lambda: taste.fit("liked", crowd, counted)),
        ("vectors", lambda: taste.fit("opinion", crowd, counted)),
    ]
    arrays = named("popularity", counted)
    for fitted in in_parallel(lambda signal: named(signal[0], signal[1]()), signals if head else []):
        arrays |= fitted
    return arrays
