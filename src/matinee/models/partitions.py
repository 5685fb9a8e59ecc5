"""Everyone's ratings as signals see them: a bounded sample at hand, and sums over all."""

import zlib
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import reduce
from typing import Self

import numpy as np

from matinee.data.arrays import Array, Arrays
from matinee.data.ratings import Ratings
from matinee.kernels.threads import in_parallel

SAMPLE = 8000  # people
BLOCK = 2**21  # ratings
Count = Callable[[Ratings], Arrays]


def add(total: Arrays, more: Arrays) -> Arrays:
    """Add in place, since counts can be large."""
    return {name: np.add(array, more[name], out=array) for name, array in total.items()}


def lots(people: Iterable[str]) -> Array:
    """A fixed random number for each person, so that the sample is the same however people are partitioned."""
    return np.array([zlib.crc32(name.encode()) for name in people], np.uint32)


@dataclass(frozen=True)
class PartitionedRatings:
    sample: Ratings
    # Sums a count over the people outside the sample, if any. Its flag says that the count runs its own threads.
    others: Callable[[Count, bool], Arrays] | None = None

    @classmethod
    def of(cls, ratings: Ratings) -> Self:
        drawn = lots(ratings.people).argsort(kind="stable")
        if len(ratings) <= SAMPLE:
            return cls(ratings.take(drawn))
        others = ratings.where(np.isin(np.arange(len(ratings)), drawn[SAMPLE:]).repeat(ratings.lengths))
        blocks = list(others.blocks(BLOCK))
        return cls(
            ratings.take(drawn[:SAMPLE]),
            lambda count, threaded: count(others) if threaded else reduce(add, in_parallel(count, blocks)),
        )

    def total(self, count: Count, threaded: bool = False) -> Arrays:
        total = count(self.sample)
        return add(self.others(count, threaded), total) if self.others else total

    def watched(self, films: int) -> Array:
        """How many people watched each film."""
        return self.total(lambda block: {"watched": np.bincount(block.films, minlength=films)})["watched"]
