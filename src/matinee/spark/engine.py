"""The build's engine for ratings on a cluster."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

from pyspark.sql import SparkSession

from matinee import building
from matinee.data.arrays import Arrays
from matinee.data.dataset import Dataset
from matinee.data.errors import MatineeError
from matinee.models.fitted import Fitted
from matinee.models.partitions import PartitionedRatings
from matinee.models.popularity import Popularity
from matinee.spark import counting, people, reading, record
from matinee.store.changes import Changes
from matinee.store.live.populations import Numbering
from matinee.training.fitting import taught_by_everyone


class SparkEngine(building.Engine):
    """Its datasets hold no ratings but the sample's. The rest stay on the executors."""

    def __init__(self, session: SparkSession, options: building.BuildOptions) -> None:
        self.session = session
        self.options = options

    def read(self, sources: Sequence[Any], columns: Any) -> Dataset:
        dataset, self.blocks = reading.read(self.session, sources, columns)
        if self.options.sentiment and any(dataset.reviews.people):
            raise MatineeError("Spark cannot turn people's reviews into ratings. Leave out --sentiment, or Spark.")
        self.films_as_read = dataset.films
        self.record = record(sources, columns)
        return dataset

    def sample(self, dataset: Dataset) -> Dataset:
        return people.with_sample(dataset, self.blocks)

    def renamed(self, dataset: Dataset, numbering: Numbering) -> Dataset:
        self.blocks = people.renamed(self.blocks, numbering)
        return numbering.dataset(dataset)

    @contextmanager
    def partition(
        self, dataset: Dataset, changes: Changes | None, learnt: Arrays
    ) -> Iterator[tuple[Dataset, PartitionedRatings]]:
        blocks = people.renumbered(self.blocks, self.films_as_read, dataset.films)
        if changes and changes.exist():
            blocks = people.changed(blocks, changes, people.overlay_of(dataset.films, changes, learnt))
        with counting.Census(blocks, dataset.films) as census:
            dataset = building.by_fame(dataset, census.watched)
            ratings = census.partitioned(dataset.films)
            sample = people.in_order(ratings.sample)
            yield replace(dataset, ratings=sample, report=dataset.report + census.report), ratings

    def kept(self, fitted: Fitted) -> Arrays:
        is_sampled = len(fitted.ratings) < fitted.cached(Popularity).people
        return {**self.record, **taught_by_everyone(fitted)} if is_sampled else {}
