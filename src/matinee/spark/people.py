"""Partitions of people, and the changes that are made to them where they lie."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from types import SimpleNamespace
from typing import NamedTuple, TypeAlias, cast

import numpy as np
from pyspark import RDD

from matinee.data import names
from matinee.data.arrays import Arrays
from matinee.data.dataset import Dataset
from matinee.data.films import Films
from matinee.data.ratings import Ratings
from matinee.models.partitions import lots
from matinee.sources.catalogues import events
from matinee.store.changes import Changes
from matinee.store.live.catalogue import Overlay, dropped_of
from matinee.store.live.people import everyone
from matinee.store.live.populations import Numbering

LOST = "ratings were left out, as their films are withdrawn or not in the library"


class Block(NamedTuple):
    people: Ratings
    faults: Counter[str]  # how many ratings each remark is true of


Blocks: TypeAlias = "RDD[Block]"  # one in each partition, with all of its people's ratings


def renumbered(blocks: Blocks, old: Films, new: Films) -> Blocks:
    places = new.rows_of(old)

    def renumber(block: Block) -> Block:
        people = block.people.renumbered(places)
        known = people.films >= 0
        return Block(people.where(known), block.faults + Counter({LOST: int((~known).sum())}))

    return blocks.map(renumber)


def with_sample(dataset: Dataset, blocks: Blocks) -> Dataset:
    """With the ratings of the first partition's people."""
    return replace(dataset, ratings=blocks.first().people)


def renamed(blocks: Blocks, numbering: Numbering) -> Blocks:
    """With the ids that the people had in earlier builds."""
    if numbering.is_as_read:
        return blocks
    return blocks.map(lambda block: Block(numbering.people(block.people), block.faults))


def overlay_of(films: Films, changes: Changes, learnt: Arrays) -> Overlay:
    """As the library will have it, once it is built from these films."""
    return Overlay(names.Names(films, names.fit(films)), changes.films(), dropped_of(learnt))


def changed(blocks: Blocks, changes: Changes, overlay: Overlay) -> Blocks:
    """With the live ratings, and without the erased people."""
    live_ratings = changes.ratings()
    erased = changes.erased()
    if not live_ratings and not erased:
        return blocks
    raters = list({rating.person for rating in live_ratings})
    partitions = lots(raters) % blocks.getNumPartitions()
    homes = dict(zip(raters, partitions.tolist(), strict=True))  # for those whom no source has

    def holders(at: int, own: Iterable[Block]) -> Iterator[tuple[str, int]]:
        return ((name, at) for block in own for name in block.people.people if name in homes)

    if live_ratings:
        homes = homes | dict(blocks.mapPartitionsWithIndex(holders).collect())
    # Of the overlay, only these films' rows travel to the executors.
    rows = {rating.film: overlay.row(rating.film) for rating in live_ratings}
    shipped = cast(Overlay, SimpleNamespace(row=rows.get))

    def change(at: int, own: Iterable[Block]) -> Iterator[Block]:
        theirs = [rating for rating in live_ratings if homes[rating.person] == at]
        return (Block(everyone(people, theirs, erased, shipped), faults) for people, faults in own)

    return blocks.mapPartitionsWithIndex(change)


def in_order(people: Ratings) -> Ratings:
    """By id, as a local build has them."""
    ids = events.in_order(set(people.people))
    return people.take(np.array([people.people.find(id) for id in ids], int))


def remarks(faults: Counter[str]) -> list[str]:
    return [f"{count:,} {remark}." for remark, count in sorted(faults.items()) if count]
