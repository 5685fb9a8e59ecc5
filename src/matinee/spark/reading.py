"""Sources to a catalogue on the driver, and to partitions of people on the executors."""

import math
import shutil
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import reduce
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from pyspark.sql import Column, DataFrame, SparkSession
from pyspark.sql import functions as sql

from matinee.data.arrays import Array, Texts, add_prefix, strip_prefix
from matinee.data.dataset import Dataset
from matinee.data.errors import MatineeError
from matinee.data.ratings import Ratings
from matinee.data.reading import ReadOptions
from matinee.models import partitions
from matinee.sources import catalogue
from matinee.sources.catalogues import events, kinds
from matinee.sources.catalogues.ratings import ratings_of
from matinee.sources.tables import conduct, files
from matinee.sources.tables.columns import Fields, Roles
from matinee.sources.tables.headings import OF_A_PERSON, TIMES
from matinee.sources.tables.reader import opened
from matinee.sources.tables.scales import Scale, Tally
from matinee.sources.tables.sql import quoted
from matinee.sources.tables.table import SAMPLE_ROWS, Table
from matinee.spark import is_frame, is_url
from matinee.spark.people import Block, Blocks
from matinee.spark.transit import address, lasting_folder, packed, unpacked

MAX_RATING_CELLS = 10_000  # the commonest rating cells, which settle the scale
REPEATS = "repeats of a person and film were merged: the latest rating counts"
AROUND_ID = r"(?U)^\s+|([.,]0+)?\s*$"  # what the reader may take off an id: all its spellings must meet in a partition


@dataclass
class TablePlan:
    """What an executor must know to read its piece of a table as if it had seen the whole."""

    path: str
    size: int
    fields: Fields
    options: ReadOptions
    header: dict[str, str]  # the heading of each column that is read
    sample: dict[str, list[str]]  # the whole table's first rows
    scale: Scale | None
    rows: dict[str, int] = field(default_factory=dict)  # of the catalogue, by what the table calls the film
    prefix: str = ""  # of its people's ids

    def roles(self, piece: Table) -> Roles:
        table = replace(piece, path=self.path, columns=list(self.header), header=list(self.header.values()))
        renamed = ", ".join(f"{old} AS {quoted(new)}" for old, new in zip(piece.columns, table.columns, strict=True))
        table = replace(table, view=f"{piece.view}_named")
        table.query(f"CREATE VIEW {table.view} AS SELECT {renamed} FROM {piece.view}")
        return Roles(table, self.options, self.fields, sample=self.sample)


def read(
    spark: SparkSession, sources: Sequence[Any], reading: ReadOptions | Mapping[str, str] | None
) -> tuple[Dataset, Blocks]:
    """The dataset has no ratings: they are in the blocks."""
    given = catalogue.once_each(sources)
    engine = SparkEngine(spark, ReadOptions.of(reading))
    local = [engine.stand_in(at, source) for at, source in enumerate(given)]
    dataset = catalogue.read(local, reading, engine)
    total = sum(plan.size for plan in engine.plans)
    if not total:
        raise MatineeError("There are no ratings in these sources, and so no work for Spark. Leave out --engine.")
    partition_count = max(spark.sparkContext.defaultParallelism, math.ceil(total / partitions.BLOCK))
    rows = reduce(lambda ours, more: ours.unionByName(more, allowMissingColumns=True), engine.frames)
    plans = spark.sparkContext.broadcast(engine.plans)
    by_person = rows.repartition(partition_count, "person")
    cells = by_person.mapInArrow(lambda batches: _read(batches, plans.value), "block binary")
    blocks = cells.rdd.mapPartitions(lambda rows: [_block(next(iter(rows)).block)])
    return replace(dataset, sources=list(map(catalogue.name_of, given))), blocks


class SparkEngine(catalogue.Engine):
    def __init__(self, spark: SparkSession, options: ReadOptions) -> None:
        self.spark = spark
        self.options = options
        self.wholes: dict[int, tuple[str, DataFrame]] = {}  # by source, where the driver has only the first rows
        self.opened: dict[str, tuple[str, DataFrame]] = {}  # by the driver's view
        self.frames: list[DataFrame] = []
        self.plans: list[TablePlan] = []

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
        name = catalogue.name_of(source)
        first = frame.limit(SAMPLE_ROWS).toArrow()
        with opened([first]) as (table,):
            kind, roles = kinds.recognised(replace(table, path=name), self.options)
        if kind != "ratings":
            return frame.toArrow()
        if "review" in roles:
            raise MatineeError(f"Spark reads no reviews. Drop the column {roles.column('review')} from {name}.")
        self.wholes[at] = name, frame
        return first

    def tally(self, roles: Roles) -> Tally:
        _, frame = self._open(roles)
        cells = frame.groupBy(sql.trim(_cell(roles, "rating").cast("string"))).count()
        return {text: count for text, count in cells.orderBy(sql.desc("count")).take(MAX_RATING_CELLS) if text}

    def load(self, roles: Roles, report: list[str], scale: Scale | None) -> events.Events:
        """Only the films of a table of ratings come to the driver, with one row each."""
        table = roles.table
        path, frame = self._open(roles)
        user = _cell(roles, "user").cast("string")
        if dict(frame.dtypes)[_name(table, roles.column("user"))] not in ("int", "bigint"):
            frame = frame.where(~user.eqNullSafe(roles.heading("user")))  # a header among the rows
            user = sql.regexp_replace(user, AROUND_ID, "")
        if "account" in roles:
            user = sql.concat_ws("-", sql.trim(_cell(roles, "account").cast("string")), user)
        if "rating" in roles and not scale:
            scale = replace(roles.rating_column(), path=path).scale(self.tally(roles))
        naming = [roles.key, "year"] if roles.key == "title" and "year" in roles else [roles.key]
        found, size = self._films(roles, frame, naming)
        found.part.table = replace(table, path=path)

        # The ratings themselves stay with Spark, each table's in a column of its own.
        wanted = (*OF_A_PERSON, "type", *naming)
        fields = {name: columns[:1] for name, columns in roles.fields.items() if name in wanted and name != "review"}
        header = {column: table.heading(column) for [column] in fields.values()}
        row = sql.struct(*(_name(table, column) for column in header), sql.monotonically_increasing_id().alias("line"))
        self.frames.append(frame.select(user.alias("person"), row.alias(f"t{len(self.frames)}")))
        sample = {column: table.sample[column] for column in header}
        self.plans.append(TablePlan(path, size, fields, roles.reading, header, sample, scale))
        report.append(f"{path}: Spark read {size:,} rows.")
        report.append(replace(roles, table=found.part.table).described(scale))
        if not table.origin:
            report += table.skipped_as_broken()
        return replace(found, people=[""])

    def _films(self, roles: Roles, frame: DataFrame, naming: list[str]) -> tuple[events.Events, int]:
        """The table's films, read as a local build reads them, and its number of rows.

        Each film comes once for each different thing that its rows say happened, so the driver knows which films
        were only shown or listed, and asks about an unknown event before any executor meets it.
        """
        table = roles.table
        grouped = [*naming, *(name for name in (*conduct.FIELDS, "type") if name in roles)]
        keys = [_name(table, roles.column(name)) for name in grouped if name not in ("progress", "viewing")]
        fields = events.film_fields(roles) | {name: roles.fields[name] for name in grouped}
        others = {column for columns in fields.values() for column in columns if _name(table, column) not in keys}
        cells = {column: sql.min(_name(table, column)) for column in others}
        for name in ("progress", "viewing"):  # the furthest that anyone got
            if name in roles:
                text = _cell(roles, name).cast("string")
                cells[roles.column(name)] = sql.max_by(text, sql.regexp_extract(text, r"[\d.]+", 0).try_cast("double"))
        cells[roles.column("user")] = sql.lit("anyone")
        fields["user"] = roles.fields["user"]
        if "rating" in roles:  # a row with stars counts, whatever else it says
            cells[roles.column("rating")] = sql.when(sql.count(_cell(roles, "rating")) > 0, sql.lit("5"))
            fields["rating"] = roles.fields["rating"]
        named = (cell.alias(_name(table, column)) for column, cell in cells.items())
        films = frame.groupBy(*keys).agg(sql.count("*").alias("size"), *named).toArrow()
        size = sum(films["size"].to_pylist())
        films = films.drop_columns("size")
        columns = [table.columns[int(name[1:])] for name in films.column_names]
        header = {column: table.heading(column) for column in columns}
        plan = TablePlan(table.path, size, fields, roles.reading, header, table.sample, None)
        with opened([films]) as (listed,):
            return events.load(plan.roles(listed), [], Scale(5)), size

    def join(self, tables: Sequence[events.Events], rows: Sequence[Array], report: list[str]) -> Ratings:
        for plan, table, own in zip(self.plans, tables, rows, strict=True):
            plan.rows = dict(zip(table.names, own.tolist(), strict=True))
            plan.prefix = table.people[0]
        return Ratings.of([])

    def _open(self, roles: Roles) -> tuple[str, DataFrame]:
        """A table's name, and all its rows, in columns named by their number."""
        table = roles.table
        if table.view not in self.opened:
            path, frame = self.wholes.get(table.source) or (table.path, self._frame(table))
            self.opened[table.view] = path, frame.toDF(*(_name(table, column) for column in table.columns))
        return self.opened[table.view]

    def _frame(self, table: Table) -> DataFrame:
        origin = table.origin
        if not origin:  # the driver has had to read it whole, so it is small
            return self.spark.createDataFrame(table.db.sql(f"FROM {table.view}").to_arrow_table())
        path = origin.path
        if origin.temporary:
            suffix = table.text.packing if table.text else ""
            path = shutil.copyfile(path, lasting_folder() / f"ratings{suffix}")
        layout = origin.layout
        if not layout:
            return self.spark.read.parquet(address(path))
        names = [f"c{at}" for at in range(len(table.columns))]
        how = {"sep": layout.separator, "quote": layout.quote, "escape": layout.quote or "\0", "nullValue": "\\N"}
        reader = self.spark.read.options(**how, header=layout.skip > 0, columnNameOfCorruptRecord="broken")
        schema = ", ".join(f"{name} string" for name in [*names, "broken"])
        frame = reader.csv(address(path), schema)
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


def _name(table: Table, column: str) -> str:
    """In Spark, which reads dots and backticks in a name as syntax."""
    return f"c{table.columns.index(column)}"


def _cell(roles: Roles, name: str) -> Column:
    return sql.col(_name(roles.table, roles.column(name)))


def _read(batches: Iterable[pa.RecordBatch], plans: Sequence[TablePlan]) -> Iterator[pa.RecordBatch]:
    """On an executor: one partition's rows, through the reader that a local build uses."""
    batches = list(batches)
    tables = []
    rows = []
    faults = Counter[str]()
    for at, plan in enumerate(plans if batches else ()):
        column = pa.chunked_array(batch[f"t{at}"] for batch in batches)
        piece = pa.Table.from_struct_array(column.drop_null())
        with opened([piece.sort_by("line").drop_columns("line")]) as (table,):
            found = events.load(plan.roles(table), [], plan.scale)
        if unknown := set(found.names) - plan.rows.keys():
            raise MatineeError(f"{plan.path} changed while it was read: {min(unknown)!r} is new. Try again.")
        times = found.columns["times"]
        faults["rows without a person, a film, or a valid rating or viewing were skipped"] += len(piece) - len(times)
        if not plan.fields.keys().isdisjoint(TIMES):
            faults["ratings have no readable date"] += int((times == 0).sum())
        tables.append(replace(found, people=[plan.prefix + name for name in found.people]))
        film_rows = np.array([plan.rows[name] for name in found.names], np.int32)
        rows.append(film_rows)
        of_films = int((film_rows[found.columns["films"]] >= 0).sum())
        faults["ratings of series or of doubtful titles were skipped"] += len(times) - of_films
        faults[REPEATS] += of_films
    people = ratings_of(tables, rows, [])
    faults[REPEATS] -= len(people.films)
    counted = add_prefix("faults", Texts.of(faults).arrays()) | {"counts": np.array(list(faults.values()))}
    yield pa.record_batch({"block": [packed({**people.arrays(), **counted})]})


def _block(cell: bytes) -> Block:
    arrays = unpacked(cell)
    faults = zip(Texts(**strip_prefix("faults", arrays)), arrays["counts"].tolist(), strict=True)
    return Block(Ratings.load(arrays), Counter(dict(faults)))
