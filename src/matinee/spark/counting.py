"""`PartitionedRatings` whose sample is on the driver, and whose other people are counted on the executors."""

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import partial
from itertools import islice
from typing import Any, NamedTuple, Self

import numpy as np
from pyspark import RDD, StorageLevel

from matinee.data.arrays import Array, Arrays, Texts, starts_of
from matinee.data.films import Films
from matinee.data.progress import report
from matinee.data.ratings import ENTRIES, Ratings
from matinee.kernels.threads import blas_on_one_thread
from matinee.models import partitions
from matinee.models.partitions import Count, PartitionedRatings, add, lots
from matinee.spark.people import Block, Blocks, in_order, remarks

DENSE_WORK = 2**26  # ratings that are worth shuffling one more films-by-films matrix for
FAN_IN = 3  # terms that one step of a tree adds up
DENSE_BATCH = 8  # blocks that are counted into one such matrix at a time


class Tally(NamedTuple):
    watched: Array
    people: int
    lowest: Array  # of the lots, enough for the sample
    faults: Counter[str]


class Census:
    """Keeps the blocks on the executors for as long as it is entered."""

    def __init__(self, blocks: Blocks, films: Films) -> None:
        self.blocks = blocks
        self.films = films

    def __enter__(self) -> Self:
        report("Sorting ratings on Spark")
        film_count = len(self.films)
        sample_size = partitions.SAMPLE

        def tally(block: Block) -> Tally:
            people, faults = block
            watched = np.bincount(people.films, minlength=film_count)
            return Tally(watched, len(people), np.sort(lots(people.people)), faults)

        def merge(one: Tally, other: Tally) -> Tally:
            lowest = np.sort(np.append(one.lowest, other.lowest))[:sample_size]
            return Tally(one.watched + other.watched, one.people + other.people, lowest, one.faults + other.faults)

        tallies = self.blocks.persist(StorageLevel.MEMORY_AND_DISK).map(tally)
        total = _tree_reduce(tallies, merge)
        self.watched = total.watched
        self.people = total.people
        self.last_lot = int(total.lowest[:sample_size].max(initial=0))
        self.report = remarks(total.faults)
        return self

    def __exit__(self, *_: object) -> None:
        self.blocks.unpersist()

    def partitioned(self, films: Films) -> PartitionedRatings:
        """For the same films in another order."""
        part = partial(_part, places=films.rows_of(self.films), last_lot=self.last_lot)
        drawn = self.blocks.map(partial(part, drawn=True)).collect()
        sample = in_order(_joined(drawn))
        sample = sample.take(lots(sample.people).argsort(kind="stable"))
        if len(sample) == self.people:
            return PartitionedRatings(sample)
        slots = self.blocks.context.defaultParallelism
        matrices = min(slots, math.ceil(self.watched.sum() / DENSE_WORK))

        def count_others(count: Count, threaded: bool) -> Arrays:
            tasks = matrices if threaded else slots
            batch = DENSE_BATCH if threaded else 1
            others = self.blocks.coalesce(tasks).map(partial(part, drawn=False))
            counts = others.mapPartitions(partial(_count, count=count, batch=batch))
            summed: Arrays = _tree_reduce(counts, add)
            return summed

        return PartitionedRatings(sample, count_others, int(self.watched.sum()))


def _tree_reduce(terms: "RDD[Any]", plus: Any) -> Any:
    """In a tree deep enough that the driver is sent only a few terms."""
    depth = math.ceil(math.log(terms.getNumPartitions(), FAN_IN))
    return terms.treeReduce(plus, depth=max(1, depth))


def _part(block: Block, places: Array, last_lot: int, drawn: bool) -> Ratings:
    """The people of the sample, or the others."""
    is_drawn = lots(block.people.people) <= last_lot
    people = block.people.take(np.flatnonzero(is_drawn == drawn))
    return people.renumbered(places)


def _count(blocks: Iterable[Ratings], count: Count, batch: int) -> list[Arrays]:
    """On an executor: one total for all of a task's blocks, or none if they are empty."""
    filled = filter(len, blocks)
    total = None
    with blas_on_one_thread():
        while some := list(islice(filled, batch)):
            counts = count(_joined(some))
            total = add(total, counts) if total else counts
    return [total] if total else []


def _joined(blocks: Sequence[Ratings]) -> Ratings:
    if len(blocks) == 1:
        return blocks[0]
    names = Texts.of(name for block in blocks for name in block.people)
    columns = (np.concatenate([getattr(block, column) for block in blocks]) for column in ENTRIES)
    lengths = np.concatenate([block.lengths for block in blocks])
    return Ratings(names, starts_of(lengths), *columns)
