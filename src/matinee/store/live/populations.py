"""Keeping each person's id from build to build, though sources number their populations by the order they come in."""

from collections.abc import Collection, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from matinee.data.arrays import Arrays, Texts, from_json, to_json
from matinee.data.dataset import Dataset, Population, person_id
from matinee.data.ratings import Ratings
from matinee.store.folder import DamagedError, Folder

NUMBERS = "populations"  # a library's record of the number that each table's people have


@dataclass(frozen=True)
class Numbering:
    numbers: Sequence[int]  # for each population in the order of reading, the number that it is to have

    @property
    def is_as_read(self) -> bool:
        return list(self.numbers) == list(range(1, len(self.numbers) + 1))

    def id_of(self, name: str) -> str:
        place, id = _split(name, len(self.numbers))
        return person_id(self.numbers[place], id)

    def people(self, ratings: Ratings) -> Ratings:
        return ratings if self.is_as_read else replace(ratings, people=Texts.of(map(self.id_of, ratings.people)))

    def dataset(self, dataset: Dataset) -> Dataset:
        if self.is_as_read:
            return dataset
        writers = [name and self.id_of(name) for name in dataset.reviews.people]
        return replace(dataset, ratings=self.people(dataset.ratings), reviews=replace(dataset.reviews, people=writers))

    def record(self, populations: Sequence[Population]) -> Arrays:
        """What the next build needs to know."""
        numbered = zip(populations, self.numbers, strict=True)
        return {NUMBERS: to_json({table: number for each, number in numbered for table in each.tables})}


def as_read(dataset: Dataset) -> Numbering:
    return Numbering(range(1, len(dataset.populations) + 1))


def for_build(dataset: Dataset, target: Folder, lineage: str) -> Numbering:
    """As in the library whose live changes the build takes on or, failing that, which was built from these tables."""
    with suppress(DamagedError):
        folders = [(target, target.manifest()), *target.earlier()]
        folder = next((folder for folder, manifest in folders if manifest.lineage == lineage), target)
        manifest, arrays = folder.load()
        tables = {table for population in dataset.populations for table in population.tables}
        if manifest.lineage == lineage or not tables.isdisjoint(_numbers_in(arrays)):
            return as_in_library(dataset, arrays, manifest.sources)
    return as_read(dataset)


def _numbers_in(arrays: Arrays) -> dict[str, int]:
    return dict(from_json(arrays[NUMBERS])) if NUMBERS in arrays else {}


def as_in_library(dataset: Dataset, arrays: Arrays, old_sources: Sequence[str] = ()) -> Numbering:
    """A population keeps the number that one of its tables had; else that under which most of its ids were known.

    A new one takes the lowest number that no other has had. The dataset needs only some of its people's ratings.
    """
    populations = dataset.populations
    old_tables = _numbers_in(arrays)

    def seniority(place: int) -> int:
        source = populations[place].source
        return old_sources.index(source) if source in old_sources else len(old_sources)

    places = sorted(range(len(populations)), key=seniority)
    claims = [(place, old_tables[t]) for place in places for t in populations[place].tables if t in old_tables]
    numbers = _granted(claims, {})
    if len(numbers) < len(populations):
        highest = max([len(populations), len(old_sources), *old_tables.values()])
        old_people = set(Dataset.load(arrays).ratings.people)
        shared = _shared_ids(dataset.ratings.people, len(populations), highest, old_people)
        pairs = [(place, old) for place in places for old in range(1, highest + 1) if shared.get((place, old))]
        numbers = _granted(sorted(pairs, key=lambda pair: -shared[pair]), numbers)
    # Where nothing is recognised, as when a log has rolled over to all new people, the numbers start again from 1.
    taken = {*numbers.values(), *old_tables.values()} if numbers else set()
    for place in places:
        if place not in numbers:
            numbers[place] = min(set(range(1, len(taken) + 2)) - taken)
            taken.add(numbers[place])
    return Numbering([numbers[place] for place in range(len(populations))])


def _granted(claims: Iterable[tuple[int, int]], numbers: dict[int, int]) -> dict[int, int]:
    """Each population gets the first number that it claims and that is still free."""
    for place, wanted in claims:
        if place not in numbers and wanted not in numbers.values():
            numbers[place] = wanted
    return numbers


def _shared_ids(people: Iterable[str], size: int, highest: int, old: Collection[str]) -> dict[tuple[int, int], int]:
    """By a population's place and a number: how many of its people the old library has under that number."""
    shared: dict[tuple[int, int], int] = {}
    for name in people:
        place, id = _split(name, size)
        for candidate in range(1, highest + 1):
            if person_id(candidate, id) in old:
                shared[place, candidate] = shared.get((place, candidate), 0) + 1
    return shared


def _split(name: str, size: int) -> tuple[int, str]:
    """The place of a person's population among `size`, and the id that their source gives them."""
    prefix, colon, id = name.partition(":")
    if colon and prefix in map(str, range(2, size + 1)):
        return int(prefix) - 1, id
    return 0, name
