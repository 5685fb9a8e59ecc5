"""An encoder turns something about a film into a direction, and the blend decides what that is worth.

What an encoder learnt or needs is stored under `encoders.NAME`, and what it gives the blend under `vectors.NAME`.
"""

from matinee.data.arrays import Array, Arrays, named, under
from matinee.data.films import Films
from matinee.signals import words
from matinee.signals.encoders import lsa


def fit(films: Films, arrays: Arrays) -> Arrays:
    """For films whose words are counted in `arrays`."""
    import scipy.linalg  # noqa: F401  (its BLAS must be loaded to be limited)
    from threadpoolctl import threadpool_limits

    with threadpool_limits(1):  # so that any machine gives the same library
        fitted = lsa.fit(under("words", arrays))
    if not fitted:
        return {}
    return named("encoders.lsa", fitted[0]) | {"vectors.lsa.directions": fitted[1]}


def vectors_for(films: Films, arrays: Arrays) -> dict[str, Array]:
    """For films that came after the build: their rows of each `vectors.NAME.directions` that an encoder gave."""
    return {"lsa": lsa.encode(words.fit(films), encoder)} if (encoder := under("encoders.lsa", arrays)) else {}
