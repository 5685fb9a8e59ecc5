"""Everyone's ratings as models see them: a bounded sample at hand, and sums over all."""

import zlib
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import reduce
from typing import Self

import numpy as np

from matinee.data.arrays import Array, Arrays
from matinee.data.ratings import Ratings
from matinee.kernels.threads import in_parallel

SAMPLE = 8000  # people, from whom is learnt whatever is not a sum
BLOCK = 2**21  # ratings in a partition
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
    size: int = 0  # how many ratings there are in all, if there are others

    @classmethod
    def of(cls, ratings: Ratings) -> Self:
        drawn = lots(ratings.people).argsort(kind="stable")
        if len(ratings) <= SAMPLE:
            return cls(ratings.take(drawn))
        is_other = np.isin(np.arange(len(ratings)), drawn[SAMPLE:])
        others = ratings.where(is_other.repeat(ratings.lengths))
        blocks = list(others.blocks(BLOCK))

        def count_others(count: Count, threaded: bool) -> Arrays:
            return count(others) if threaded else reduce(add, in_parallel(count, blocks))

        return cls(ratings.take(drawn[:SAMPLE]), count_others, len(ratings.films))

    def map_reduce(self, count: Count, threaded: bool = False) -> Arrays:
        """The sum of `count` over partitions of whole people, on threads or on Spark."""
        total = count(self.sample)
        return add(self.others(count, threaded), total) if self.others else total
