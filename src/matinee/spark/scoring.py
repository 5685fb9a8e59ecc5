"""Everyone's lists, made on the executors and written as Parquet."""

import os
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import lru_cache, partial
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
from pyspark import SparkFiles, StorageLevel
from pyspark.sql import SparkSession

from matinee.data.arrays import Array, add_prefix
from matinee.data.errors import MatineeError
from matinee.data.films import Films
from matinee.data.options import RecommendOptions
from matinee.data.picks import Picks
from matinee.data.progress import report
from matinee.data.ratings import Ratings
from matinee.data.selection import Selection
from matinee.models import partitions
from matinee.models.fitted import Fitted
from matinee.pipeline.lists import recommend_to_all
from matinee.spark import RECORD, is_url, people, reading, recorded
from matinee.spark.people import Block, Blocks
from matinee.spark.transit import address, lasting_folder, packed, unpacked
from matinee.store import arrays as files
from matinee.store.folder import token
from matinee.store.live import Live, View
from matinee.store.live.populations import as_in_library

SCHEMA = "user string, rank int, id {}, title string, year int, score float"
BATCH_ROWS = 2**16  # written at a time, roughly


def write_lists(
    spark: SparkSession,
    live: Live,
    view: View,
    sources: Sequence[Any],
    options: RecommendOptions,
    selection: Selection,
    output: str | os.PathLike[str],
) -> list[str]:
    if options.method != "hybrid":
        raise MatineeError(f"Spark runs only the default method. Leave out --method {options.method}, or Spark.")
    if options.show or options.offset:
        raise MatineeError("Spark writes whole lists with fixed columns. Leave out --show and --offset, or Spark.")
    place, mode = _destination(output)
    fitted = view.fitted
    if not len(fitted.ratings) and not sources:
        raise MatineeError("This library has no ratings, and so no people.")
    view.require_database()
    shipped = lasting_folder() / f"{token()}.arrays"
    files.write(shipped, {**fitted.arrays, **add_prefix("films", fitted.films.arrays())})
    spark.sparkContext.addFile(str(shipped))
    load = partial(_model, shipped.name)

    if sources or RECORD in fitted.arrays:
        blocks = _from_sources(spark, fitted, sources)
    else:
        size = max(spark.sparkContext.defaultParallelism, len(fitted.ratings.films) // partitions.BLOCK)
        cuts = np.linspace(0, len(fitted.ratings), size + 1).astype(int).tolist()
        parts = spark.sparkContext.parallelize(range(size), size)
        blocks = parts.map(lambda at: Block(load().ratings.between(cuts[at], cuts[at + 1]), Counter()))
    if live.may_have_changes:
        blocks = people.changed(blocks, live.changes, view.overlay)
    report("Listing people on Spark")
    try:
        counted = blocks.persist(StorageLevel.MEMORY_AND_DISK).map(lambda block: (len(block.people), block.faults))
        sizes, faults = zip(*counted.collect(), strict=True)
        score = partial(
            _lists,
            load=load,
            withdrawn=fitted.withdrawn,
            unwanted=live.unwanted(view),
            options=replace(options, among=None, exclude=None),
            selection=Selection(selection.allowed, selection.whole, reserve=selection.reserve),
        )
        cells = spark.createDataFrame(blocks.map(lambda block: (packed(block.people.arrays()),)), "block binary")
        id_type = "bigint" if _has_integer_ids(fitted.films) else "string"
        lists = cells.mapInArrow(score, SCHEMA.format(id_type))
        lists.write.parquet(place, mode)
    finally:
        blocks.unpersist()
    return [*people.remarks(sum(faults, Counter())), f"Wrote the lists of {sum(sizes):,} people to {output}"]


def _destination(output: str | os.PathLike[str]) -> tuple[str, str]:
    """Spark's address for it, and a mode that replaces nothing."""
    if is_url(output):
        return str(output), "error"
    path = Path(output).expanduser()
    if path.exists() and (not path.is_dir() or any(path.iterdir())):
        raise MatineeError(f"{path} is not an empty folder, and is left alone. Choose a new folder for the lists.")
    return address(path, to_read=False), "append"


def _from_sources(spark: SparkSession, fitted: Fitted, sources: Sequence[Any]) -> Blocks:
    places, options = recorded(fitted.arrays) if RECORD in fitted.arrays else ([], None)
    if not (sources or places):
        raise MatineeError(
            "This library was built from a data frame, and keeps only some of its people. "
            "Give the sources again, as in library.recommend_on_spark(folder, films, ratings)."
        )
    try:
        dataset, blocks = reading.read(spark, sources or places, options)
    except MatineeError as error:
        raise MatineeError(f"Everyone's ratings are read again from the library's sources. {error}") from error
    numbering = as_in_library(people.with_sample(dataset, blocks), fitted.arrays)
    return people.renumbered(people.renamed(blocks, numbering), dataset.films, fitted.films)


@lru_cache(1)
def _model(name: str) -> Fitted:
    """An executor's processes share one mapped copy."""
    return Fitted.load(files.read(Path(SparkFiles.get(name))))


def _lists(
    batches: Iterable[pa.RecordBatch],
    load: Any,
    withdrawn: Array,
    unwanted: dict[str, Array],
    options: RecommendOptions,
    selection: Selection,
) -> Iterator[pa.RecordBatch]:
    fitted = replace(load(), withdrawn=withdrawn)
    films = fitted.films
    ids = pa.array(films.text("id")).cast(pa.int64() if _has_integer_ids(films) else pa.string())
    years = pa.array(films.number("year"), from_pandas=True).cast(pa.int32())
    facts = pa.record_batch({"id": ids, "title": films.text("title"), "year": years})
    for cell in (cell for batch in batches for cell in batch["block"].to_pylist()):
        every = recommend_to_all(fitted, Ratings.load(unpacked(cell)), options, selection, unwanted)
        while lists := list(islice(every, BATCH_ROWS // options.n + 1)):
            yield _rows(lists, facts)


def _rows(lists: Sequence[Picks], facts: pa.RecordBatch) -> pa.RecordBatch:
    """In the order of SCHEMA."""
    lengths = [len(picks) for picks in lists]
    owners = np.arange(len(lists)).repeat(lengths)
    users = pa.array([picks.subject for picks in lists]).take(owners)
    ranks = np.concatenate([np.arange(1, length + 1, dtype=np.int32) for length in lengths])
    listed = facts.take(np.concatenate([picks.rows for picks in lists]))
    scores = np.concatenate([picks.scores for picks in lists], dtype=np.float32)
    return pa.record_batch([users, ranks, *listed.columns, scores], ["user", "rank", *facts.column_names, "score"])


def _has_integer_ids(films: Films) -> bool:
    return films.numeric_ids and all(map(str.isdecimal, films.text("id")))
