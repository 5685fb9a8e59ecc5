"""Any file or data frame as DuckDB tables of text.

with opened([path]) as tables:
    for table in tables:
        table.path, table.columns, table.cells(table.columns), table.broken()
"""

import os
import re
import shutil
from codecs import BOM_UTF16_BE, BOM_UTF16_LE
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import duckdb

from matinee.data.errors import MatineeError
from matinee.sources.tables import files, grids, layout, workbooks
from matinee.sources.tables.files import EXPECTED, File, Select, unreadable
from matinee.sources.tables.layout import Layout
from matinee.sources.tables.limits import (
    CATALOGUE,
    MAX_COLUMNS,
    MAX_ROW_BYTES,
    MB,
    Budget,
    LimitError,
    Limits,
    too_big,
    too_many,
)
from matinee.sources.tables.sql import as_text, literal, pattern, quoted
from matinee.sources.tables.table import Origin, Table, reading

STREAMED = 64 * MB  # from this size, DuckDB may read a text without its rows being mended first
ALWAYS_MENDED = 4 * MB  # looking for open quotes is slow, so a larger text is searched only if its quotes do not pair
OLD_EXCEL = b"\xd0\xcf\x11\xe0"
PARQUET = b"PAR1"
JSON = re.compile(r'\s*(\[\s*[\[\]{"]|\{\s*["}])')
PAGE = re.compile(r"\s*(<[!?h]|%PDF)")
FENCE = re.compile(r"^```\w* *$", re.MULTILINE)  # around a table that was copied from a chat or a README
DATA_FRAME = "the data frame"


@contextmanager
def opened(
    sources: Iterable[Any],
    skipped: list[str] | None = None,
    media: list[File] | None = None,
    limits: Limits = CATALOGUE,
    select: Select = list,
) -> Iterator[list[Table]]:
    """The tables in paths and frames.

    Why a file in a folder or archive was passed over is added to `skipped`; subtitles, images and video to `media`.
    """
    with TemporaryDirectory(prefix="matinee-") as scratch:
        settings: dict[str, Any] = {
            "autoinstall_known_extensions": False,
            "autoload_known_extensions": False,
            "temp_directory": str(Path(scratch, "spill")),
        }
        if limits.query_bytes:
            settings |= {"memory_limit": f"{limits.query_bytes}B", "max_temp_directory_size": "0B", "threads": 1}
        with duckdb.connect(config=settings) as db:
            db.execute("SET enable_progress_bar = false")
            reader = Reader(db, Path(scratch), [] if skipped is None else skipped, media, limits, select)
            yield [replace(table, source=at) for at, source in enumerate(sources) for table in reader.source(source)]


@dataclass
class Reader:
    db: duckdb.DuckDBPyConnection
    scratch: Path
    skipped: list[str]
    media: list[File] | None
    limits: Limits
    select: Select
    names: Iterator[str] = field(default_factory=lambda: (f"t{number}" for number in count()))

    def source(self, source: Any) -> list[Table]:
        if not isinstance(source, str | os.PathLike):
            return [self.frame(source)]
        path = Path(source).expanduser()
        budget = Budget(path.name, self.limits.total_bytes)
        tables: list[Table] = []
        has_media = False
        try:
            for file in files.files_in(path, self.scratch, budget, self.media is not None, self.select):
                if self.media is not None and file.suffix in files.MEDIA:
                    self.media.append(file)
                    has_media = True
                    continue
                try:
                    tables += self.file(file, budget)
                except MatineeError as error:
                    if file.chosen or isinstance(error, LimitError):
                        raise
                    self.skipped.append(str(error))
        except files.DAMAGED as error:
            raise unreadable(path.name, error) from error
        if not tables and not has_media:
            cause = self.skipped[0] if self.skipped else EXPECTED
            raise MatineeError(f"There is no table in {path.name}. {cause}")
        return tables

    def frame(self, frame: Any) -> Table:
        if hasattr(type(frame), "lazy"):  # DuckDB would need PyArrow to take a Polars frame
            path = self.new_path()
            frame.lazy().collect().write_parquet(path)
            return self.parquet(File(DATA_FRAME, path))
        if not hasattr(frame, "columns"):
            raise MatineeError(f"Expected a path, or a pandas or Polars frame, not {type(frame).__name__}.")
        if not len(frame.columns):
            raise MatineeError("The data frame is empty. Expected a table of films or ratings.")
        if any(getattr(getattr(frame, "index", None), "names", ())):  # pandas may keep the ids in its index
            frame = frame.reset_index(allow_duplicates=True)
        name = next(self.names)
        self.db.register(name, frame)
        return self.typed(name, DATA_FRAME)

    def file(self, file: File, budget: Budget) -> list[Table]:
        """Its tables. A file is told by its content, whatever it is called."""
        size, telling_block = file.survey(budget)
        head = file.read(layout.HEAD_LENGTH)
        if head.startswith(PARQUET):
            return [self.parquet(file)]
        if head.startswith((files.ZIP, OLD_EXCEL)):
            return self.sheets(file, budget)
        is_binary = head.count(b"\0") > 2 and not head.startswith((BOM_UTF16_LE, BOM_UTF16_BE))
        encoding = None if is_binary else files.encoding_of(telling_block)
        if not encoding:
            raise MatineeError(f"{file.name} is not text in UTF-8, UTF-16 or Windows-1252. {EXPECTED}")
        with file.open_text(encoding) as stream:
            start = stream.read(layout.HEAD_LENGTH)
            fits_memory = size <= self.limits.whole_bytes
            if size > STREAMED and self.limits.streams and not JSON.match(start):
                found = layout.find(start)
                is_prose = found.quote and not start.isascii()  # a catalogue, which may have short rows to fill out
                if not (is_prose and fits_memory):
                    return [self.streamed(file, encoding, found)]
            if not fits_memory:
                raise too_big(file.name, self.limits.whole_bytes)
            return [self.whole(file, start + stream.read())]

    def new_path(self) -> Path:
        return self.scratch / next(self.names)

    def saved(self, text: str) -> Path:
        path = self.new_path()
        path.write_bytes(text.encode(errors="replace"))
        return path

    def unpacked(self, file: File) -> Path:
        if not file.packing:
            return file.path
        path = self.new_path()
        with file.open() as stream, path.open("wb") as out:
            shutil.copyfileobj(stream, out, MB)
        return path

    def streamed(self, file: File, encoding: str, found: Layout) -> Table:
        """A large text. DuckDB reads it where it lies if it can, and else from a copy in UTF-8."""
        text = file
        if encoding != "utf_8" or file.packing not in ("", ".gz"):
            text = File("", self.new_path())
            with file.open_text(encoding) as stream, text.path.open("w", encoding="utf-8", newline="") as out:
                shutil.copyfileobj(stream, out, MB)
        compression = "gzip" if text.packing else "none"
        table = self.delimited(file, text.path, found, f"skip = {found.skip}, compression = '{compression}'")
        return replace(table, text=text, origin=Origin(text.path, found, self.scratch in text.path.parents))

    def whole(self, file: File, text: str) -> Table:
        text = text.replace("\0", "")
        if text.count("\n") > self.limits.lines:
            raise too_many(file.name, self.limits.lines, "lines")
        if "```" in text:
            text = FENCE.sub("", text)
        if JSON.match(text) or "json" in file.suffix:
            header, rows = grids.from_json(text, file.name, self.limits)
            return self.mended(file, rows, Layout(",", header))
        if not text or text.isspace() or PAGE.match(text):
            raise MatineeError(f"{file.name} is empty, or not a table. {EXPECTED}")
        return self.mended(file, text, layout.find(text))

    def mended(self, file: File, text: str, found: Layout) -> Table:
        """A text in memory, with its open quotes closed and its short rows filled out."""
        body = "".join(text.split("\n", found.skip)[found.skip :])
        if found.quote and '"' in body and (len(body) < ALWAYS_MENDED or body.count('"') % 2):
            body = layout.with_quotes_closed(body, found.separator)
        how = "null_padding = true, parallel = false, compression = 'none'"  # rows are filled out only on one thread
        table = self.delimited(file, self.saved(body), found, how)
        return replace(table, text=File("", self.saved(text)))

    def sheets(self, file: File, budget: Budget) -> list[Table]:
        sheets = workbooks.sheets_of(self.unpacked(file), file.name, budget, self.limits)
        tables = []
        for name, text in sheets.items():
            sheet = file if len(sheets) == 1 else File(f"{file.name}/{name}", file.path, chosen=False)
            tables.append(self.mended(sheet, text, layout.find(text, ",")))
        return tables

    def delimited(self, file: File, path: Path, found: Layout, how: str) -> Table:
        view = next(self.names)
        columns = _column_names(found.header, file.name)
        types = ", ".join(f"{literal(column)}: 'VARCHAR'" for column in columns)
        with reading(self.db, file.name):
            self.db.execute(
                f"""CREATE VIEW {view} AS FROM read_csv({pattern(path)}, columns = {{{types}}}, {how},
                auto_detect = false, header = false, hive_partitioning = false, nullstr = ['', '\\N'],
                delim = {literal(found.separator)}, quote = {literal(found.quote)}, escape = {literal(found.quote)},
                max_line_size = {MAX_ROW_BYTES},
                store_rejects = true, rejects_table = '{view}_rejects', rejects_scan = '{view}_scans')"""
            )
        header = [cell.strip() for cell in found.header]
        return Table(self.db, view, file.name, columns, header, skip=found.skip, chosen=file.chosen)

    def parquet(self, file: File) -> Table:
        path = self.unpacked(file)
        table = self.typed(f"read_parquet({pattern(path)}, hive_partitioning = false)", file.name)
        return replace(table, origin=Origin(path, None, self.scratch in path.parents), chosen=file.chosen)

    def typed(self, scan: str, name: str) -> Table:
        """A table whose columns have types, as text."""
        view = next(self.names)
        with reading(self.db, name):
            types = {row[0]: row[1] for row in self.db.execute(f"DESCRIBE FROM {scan}").fetchall()}
            columns = _column_names(list(types), name)
            renamed = zip(types, columns, strict=True)
            cells = (f"{as_text(quoted(old), types[old])} AS {quoted(new)}" for old, new in renamed)
            self.db.execute(f"CREATE VIEW {view} AS SELECT {', '.join(cells)} FROM {scan}")
        return Table(self.db, view, name, columns, list(types), skip=0)


def _column_names(header: Sequence[str], table: str) -> list[str]:
    """Plain names. One that is missing or repeated takes its column's number, as in `_2`."""
    if len(header) > MAX_COLUMNS:
        raise MatineeError(f"{table} has more than the limit of {MAX_COLUMNS:,} columns. {EXPECTED}")
    columns: dict[str, None] = {}
    for at, heading in enumerate(header):
        name = layout.plain(heading)
        columns[name if name and name not in columns else f"{name}_{at}"] = None
    return list(columns)
