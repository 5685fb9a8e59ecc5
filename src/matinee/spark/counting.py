"""A `Crowd` whose sample is on the driver, and whose others are counted on the executors."""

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
from matinee.spark.people import Block, Blocks, in_order, places_of, remarks

DENSE_WORK = 2**26  # ratings that are worth shuffling one more films-by-films matrix for
DENSE_BATCH = 8  # blocks that are counted into one such matrix at a time


class Tally(NamedTuple):
    watched: Array
    people: int
    lowest: Array  # of the lots, enough for the sample
    faults: Counter[str]


class Census:
    """Keeps the blocks on the executors for as long as it is entered."""

    def __init__(self, blocks: Blocks, films: Films) -> None:
        self.blocks, self.films = blocks, films

    def __enter__(self) -> Self:
        report("Sorting ratings on Spark")
        size, sample = len(self.films), partitions.SAMPLE

        def tally(block: Block) -> Tally:
            people, faults = block
            return Tally(np.bincount(people.films, minlength=size), len(people), np.sort(lots(people.people)), faults)

        def both(one: Tally, other: Tally) -> Tally:
            lowest = np.sort(np.append(one.lowest, other.lowest))[:sample]
            return Tally(one.watched + other.watched, one.people + other.people, lowest, one.faults + other.faults)

        tallies = self.blocks.persist(StorageLevel.MEMORY_AND_DISK).map(tally)
        self.watched, self.people, lowest, faults = _total(tallies, both)
        self.last_lot, self.report = int(lowest[:sample].max(initial=0)), remarks(faults)
        return self

    def __exit__(self, *_: object) -> None:
        self.blocks.unpersist()

    def partitioned(self, films: Films) -> PartitionedRatings:
        """For the same films in another order."""
        part = partial(_part, places=places_of(self.films, films), last_lot=self.last_lot)
        sample = in_order(_joined(self.blocks.map(partial(part, drawn=True)).collect()))
        sample = sample.take(lots(sample.people).argsort(kind="stable"))
        if len(sample) == self.people:
            return PartitionedRatings(sample)
        slots = self.blocks.context.defaultParallelism
        matrices = min(slots, math.ceil(self.watched.sum() / DENSE_WORK))

        def count_others(count: Count, threaded: bool) -> Arrays:
            tasks, batch = (matrices, DENSE_BATCH) if threaded else (slots, 1)
            others = self.blocks.coalesce(tasks).map(partial(part, drawn=False))
            summed: Arrays = _total(others.mapPartitions(partial(_count, count=count, batch=batch)), add)
            return summed

        return PartitionedRatings(sample, count_others, int(self.watched.sum()))


def _total(terms: "RDD[Any]", plus: Any) -> Any:
    """In a tree deep enough that the driver is sent only a few terms."""
    return terms.treeReduce(plus, depth=max(1, math.ceil(math.log(terms.getNumPartitions(), 3))))


def _part(block: Block, places: Array, last_lot: int, drawn: bool) -> Ratings:
    people = block.people.take(np.flatnonzero((lots(block.people.people) <= last_lot) == drawn))
    return people.renumbered(places)


def _count(blocks: Iterable[Ratings], count: Count, batch: int) -> list[Arrays]:
    """On an executor: one total for all of a task's blocks, or none if they are empty."""
    filled, total = filter(len, blocks), None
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
    return Ratings(names, starts_of(np.concatenate([block.lengths for block in blocks])), *columns)
