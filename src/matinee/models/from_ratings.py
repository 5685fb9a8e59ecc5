"""The table of signals that ratings teach."""

from collections.abc import Callable

from matinee.data.arrays import Array, Arrays, add_prefix
from matinee.data.films import Films
from matinee.kernels.threads import in_parallel
from matinee.models import ease, popularity, svd, transitions
from matinee.models.partitions import PartitionedRatings
from matinee.models.relations import HEAD


def head_size(watched: Array) -> int:
    """Films with a handful of ratings have no links worth keeping, unless the library is tiny."""
    return min(HEAD, max(int((watched >= 10).sum()), min(1000, int((watched > 0).sum()))))


def fit(films: Films, crowd: PartitionedRatings, head: int) -> Arrays:
    counted = popularity.fit(films, crowd)
    signals: list[tuple[str, Callable[[], Arrays]]] = [
        ("links", lambda: ease.fit(crowd, head)),
        ("links", lambda: transitions.fit(crowd, head, counted)),
        ("vectors", lambda: svd.fit("watched", crowd, counted)),
        ("vectors", lambda: svd.fit("liked", crowd, counted)),
        ("vectors", lambda: svd.fit("opinion", crowd, counted)),
    ]
    arrays = add_prefix("popularity", counted)
    for fitted in in_parallel(lambda signal: add_prefix(signal[0], signal[1]()), signals if head else []):
        arrays |= fitted
    return arrays
