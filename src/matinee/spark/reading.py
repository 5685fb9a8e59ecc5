"""Sources to a catalogue on the driver, and to partitions of people on the executors."""

import math
import shutil
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import reduce
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from pyspark.sql import DataFrame, SparkSession
from pyspark.sql import functions as sql

from matinee.data.arrays import Array, Texts, add_prefix, strip_prefix
from matinee.data.dataset import Dataset
from matinee.data.errors import MatineeError
from matinee.data.ratings import Ratings
from matinee.models import partitions
from matinee.sources import catalogue
from matinee.sources.catalogues import events
from matinee.sources.catalogues.parts import key_of, skipped
from matinee.sources.tables import files
from matinee.sources.tables.columns import Fields, chosen
from matinee.sources.tables.reader import Table, opened
from matinee.spark import is_frame, is_url
from matinee.spark.people import Block, Blocks
from matinee.spark.transit import address, lasting_folder, packed, unpacked

MARKS = 10_000  # the commonest rating cells, which settle the scale
REPEATS = "repeats of a person and film were merged: the latest rating counts"
AROUND_ID = r"(?U)^\s+|([.,]0+)?\s*$"  # what the reader may take off an id: all its spellings must meet in a partition


@dataclass
class Reading:
    """What an executor must know to read its piece of a table as if it had seen the whole."""

    path: str
    size: int
    marks: dict[str, int]
    rows: dict[str, int]  # of the catalogue, by what the table calls the film
    prefix: str = ""  # of its people's ids


def read(spark: SparkSession, sources: Sequence[Any], columns: Mapping[str, str] | None) -> tuple[Dataset, Blocks]:
    """The dataset has no ratings: they are in the blocks."""
    given = catalogue.once_each(sources)
    reader = Reader(spark, columns or {})
    local = [reader.stand_in(at, source) for at, source in enumerate(given)]
    dataset = catalogue.read(local, columns, reader.load, reader.join)
    if not (total := sum(each.size for each in reader.readings)):
        raise MatineeError("There are no ratings in these sources, and so no work for Spark. Leave out --engine.")
    size = max(spark.sparkContext.defaultParallelism, math.ceil(total / partitions.BLOCK))
    rows = reduce(lambda ours, more: ours.unionByName(more, allowMissingColumns=True), reader.frames)
    readings = spark.sparkContext.broadcast(reader.readings)
    cells = rows.repartition(size, "person").mapInArrow(lambda rows: _read(rows, readings.value), "block binary")
    blocks = cells.rdd.mapPartitions(lambda rows: [_block(next(iter(rows)).block)])
    return replace(dataset, sources=list(map(catalogue.name_of, given))), blocks


class Reader:
    def __init__(self, spark: SparkSession, columns: Mapping[str, str]) -> None:
        self.spark, self.columns = spark, columns
        self.wholes: dict[int, tuple[str, DataFrame]] = {}  # by source, where the driver has only the first rows
        self.frames: list[DataFrame] = []
        self.readings: list[Reading] = []

    def stand_in(self, at: int, source: Any) -> Any:
        """What the driver opens for a source: of ratings that only Spark can read, the first rows."""
        if is_url(source):
            frame = self.spark.read.parquet(source)
        elif catalogue.is_path(source) and _is_one_table(Path(source).expanduser()):
            frame = self.spark.read.parquet(address(Path(source)))
        elif is_frame(source):
            frame = source
        else:
            return source
        with opened([first := frame.limit(100).toArrow()]) as (table,):
            fields, format = catalogue.recognised(table, chosen(self.columns, [table], all_tables=False))
        if catalogue.kind_of(fields, format) != "ratings":
            return frame.toArrow()
        if "review" in fields:
            raise MatineeError(
                f"Spark reads no reviews. Drop the column {fields['review'][0]} from {catalogue.name_of(source)}."
            )
        self.wholes[at] = catalogue.name_of(source), frame
        return first

    def load(self, table: Table, fields: Fields, report: list[str]) -> events.Events:
        """Only the films of a table of ratings come to the driver, with one row each."""
        path, frame = self.wholes.get(table.source) or (table.path, self._frame(table))
        names = {column: f"c{at}" for at, column in enumerate(table.columns)}
        frame, key = frame.toDF(*names.values()), key_of(fields)
        film = [key, "year"] if key == "title" and "year" in fields else [key]
        cell = {
            field: names[fields[field][0]] for field in ("user", "rating", "time", "plays", *film) if field in fields
        }
        user = sql.col(cell["user"]).cast("string")
        if dict(frame.dtypes)[cell["user"]] not in ("int", "bigint"):
            heading = table.header[table.columns.index(fields["user"][0])]
            frame = frame.where(~user.eqNullSafe(heading))  # a header among the rows
            user = sql.regexp_replace(user, AROUND_ID, "")

        # One row for each film, read as a local build reads ratings.
        facts = {field: [names[c] for c in fields[field]] for field in fields if field not in events.NOT_OF_FILMS}
        keys = [cell[field] for field in film]
        rest = [sql.min(c).alias(c) for columns in facts.values() for c in columns if c not in keys]
        films = frame.groupBy(*keys).agg(sql.count("*").alias("size"), sql.min(user).alias("user"), *rest).toArrow()
        marks = _marks(frame, cell["rating"]) if "rating" in cell else {}
        with opened([films]) as (listed,):
            found = events.load(replace(listed, path=path), facts | {"user": ["user"]}, [], marks)
        found.part.table = replace(table, path=path)

        # The ratings themselves stay with Spark, each table's in a column of its own.
        picked = [sql.col(column).alias(field) for field, column in cell.items()]
        row = sql.struct(*picked, sql.monotonically_increasing_id().alias("line"))
        self.frames.append(frame.select(user.alias("person"), row.alias(f"t{len(self.frames)}")))
        self.readings.append(Reading(path, sum(films["size"].to_pylist()), marks, {}))
        report.append(f"{path}: Spark read {self.readings[-1].size:,} rows.")
        if not table.origin:
            report += skipped(table, table.broken(), "broken")
        return replace(found, people=[""])

    def join(self, tables: Sequence[events.Events], rows: Sequence[Array], report: list[str]) -> Ratings:
        for reading, table, own in zip(self.readings, tables, rows, strict=True):
            reading.rows, reading.prefix = dict(zip(table.names, own.tolist(), strict=True)), table.people[0]
        return Ratings.of([])

    def _frame(self, table: Table) -> DataFrame:
        if not (origin := table.origin):  # the driver has had to read it whole, so it is small
            return self.spark.createDataFrame(table.db.sql(f"FROM {table.view}").to_arrow_table())
        path = origin.path
        if origin.temporary:
            path = shutil.copyfile(path, lasting_folder() / f"ratings{table.file.packing if table.file else ''}")
        if not (layout := origin.layout):
            return self.spark.read.parquet(address(path))
        names = [f"c{at}" for at in range(len(table.columns))]
        how = {"sep": layout.separator, "quote": layout.quote, "escape": layout.quote or "\0", "nullValue": "\\N"}
        reader = self.spark.read.options(**how, header=layout.skip > 0, columnNameOfCorruptRecord="broken")
        frame = reader.csv(address(path), ", ".join(f"{name} string" for name in [*names, "broken"]))
        return frame.select([sql.when(sql.isnull("broken"), sql.col(name)) for name in names])


def _is_one_table(path: Path) -> bool:
    """A folder of Parquet files with the same columns, as Spark and its like write them."""
    found = [file for file in path.rglob("[!._]*") if file.suffix.lower() in files.TABLES and file.is_file()]
    if not found or any(file.suffix.lower() != ".parquet" for file in found):
        return False
    if any("=" not in folder for file in found for folder in file.relative_to(path).parts[:-1]):
        return False
    try:
        return len({tuple(pq.read_schema(file).names) for file in found}) == 1
    except pa.ArrowException as error:
        raise MatineeError(f"Cannot read {path.name}: {str(error).rstrip('.')}. Write it again.") from error


def _marks(frame: DataFrame, column: str) -> dict[str, int]:
    """The rating cells, with their counts scaled down to about a million in all."""
    cells = frame.groupBy(sql.trim(sql.col(column).cast("string"))).count()
    counts = {text: count for text, count in cells.orderBy(sql.desc("count")).take(MARKS) if text}
    step = sum(counts.values()) // 10**6 + 1
    return {text: math.ceil(count / step) for text, count in counts.items()}


def _read(batches: Iterable[pa.RecordBatch], readings: Sequence[Reading]) -> Iterator[pa.RecordBatch]:
    """On an executor: one partition's rows, through the reader that a local build uses."""
    batches = list(batches)
    tables, rows, faults = [], [], Counter[str]()
    for at, reading in enumerate(readings if batches else ()):
        piece = pa.Table.from_struct_array(pa.chunked_array(batch[f"t{at}"] for batch in batches).drop_null())
        with opened([piece.sort_by("line").drop_columns("line")]) as (table,):
            fields = {field: [field] for field in table.columns}
            found = events.load(replace(table, path=reading.path), fields, [], reading.marks)
        if unknown := set(found.names) - reading.rows.keys():
            raise MatineeError(f"{reading.path} changed while it was read: {min(unknown)!r} is new. Try again.")
        times = found.columns["times"]
        faults["rows without a person, a film or a valid rating were skipped"] += len(piece) - len(times)
        if "time" in fields:
            faults["ratings have no readable date"] += int((times == 0).sum())
        faults[REPEATS] += len(times)
        tables.append(replace(found, people=[reading.prefix + name for name in found.people]))
        rows.append(np.array([reading.rows[name] for name in found.names], np.int32))
    people = events.ratings_of(tables, rows, [])
    faults[REPEATS] -= len(people.films)
    counted = add_prefix("faults", Texts.of(faults).arrays()) | {"counts": np.array(list(faults.values()))}
    yield pa.record_batch({"block": [packed({**people.arrays(), **counted})]})


def _block(cell: bytes) -> Block:
    arrays = unpacked(cell)
    faults = zip(Texts(**strip_prefix("faults", arrays)), arrays["counts"].tolist(), strict=True)
    return Block(Ratings.load(arrays), Counter(dict(faults)))
