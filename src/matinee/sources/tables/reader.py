"""Any file or data frame as DuckDB tables of text.

with opened([path]) as tables:
    for table in tables:
        table.path, table.columns, table.cells(table.columns), table.broken()
"""

import os
import re
from codecs import BOM_UTF16_BE, BOM_UTF16_LE
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import duckdb
import numpy as np

from matinee.data.errors import MatineeError
from matinee.sources.tables import files, grids, layout
from matinee.sources.tables.files import EXPECTED, File, unreadable
from matinee.sources.tables.layout import Layout
from matinee.sources.tables.sql import as_text, literal, pattern, quoted

STREAMED = 2**26  # bytes from which a file may be read where it lies, as UTF-8
OLD_EXCEL = b"\xd0\xcf\x11\xe0"
JSON = re.compile(r'\s*(\[\s*[\[\]{"]|\{\s*["}])')
PAGE = re.compile(r"\s*(<[!?h]|%PDF)")


def located(places: Sequence[object], noun: str = "row") -> str:
    """For example "rows 3, 8 and 20 more"."""
    more = f" and {len(places) - 5:,} more" if len(places) > 5 else ""
    return f"{noun}{'s' * (len(places) > 1)} {', '.join(map(str, places[:5]))}{more}"


@dataclass(frozen=True)
class Origin:
    """A file that is read where it lies, so that another engine can read it too."""

    path: Path
    layout: Layout | None  # None for Parquet
    temporary: bool  # unpacked, and gone once the tables are closed


@dataclass(frozen=True)
class Table:
    db: duckdb.DuckDBPyConnection
    view: str  # its name in SQL. Every column is text, and an empty cell is NULL
    path: str  # inside its folder or archive, with "/"; else the file's name
    columns: list[str]  # as `layout.plain` gives them; a nested JSON key is its whole path, as in `movieidsimdb`
    header: list[str]  # as written
    file: File | None = None
    skip: int = 1  # lines before the first row
    source: int = 0  # which of the sources it came from
    origin: Origin | None = None

    @property
    def folder(self) -> tuple[int, str]:
        return self.source, self.path.rpartition("/")[0]

    def query(self, sql: str, arrays: bool = False) -> Any:
        """The rows, or the columns as arrays."""
        with reading(self.db, self.path):
            result = self.db.execute(sql)
            return result.fetchnumpy() if arrays else result.fetchall()

    def cells(self, columns: Sequence[str]) -> list[list[str]]:
        """These columns, with cells stripped."""
        rows = self.query(f"SELECT {', '.join(map(quoted, columns))} FROM {self.view}")
        return [[row[at].strip() if row[at] else "" for row in rows] for at in range(len(columns))]

    def lines(self) -> list[str]:
        """The file as it was written, for lists that have no header."""
        return self.file.text().split("\n") if self.file else []

    def broken(self) -> list[int]:
        """The rows that could not be split into cells, counted from the top of the file. Ask after reading."""
        if not self.query(f"FROM duckdb_tables() WHERE table_name = '{self.view}_rejects'"):
            return []
        rejects = f"{self.view}_rejects JOIN {self.view}_scans USING (scan_id)"
        rows = self.query(f"SELECT DISTINCT line - skip_rows, error_type FROM {rejects} ORDER BY 1")
        for line, kind in rows:
            if "LINE SIZE" in kind:
                raise MatineeError(f"{self.path}: row {line + self.skip} is over the limit of 2 MB. Shorten it.")
        return sorted({line + self.skip for line, _ in rows})

    def row_numbers(self, places: Any) -> list[int]:
        """Where rows that were read lie in the file, which has its header and its broken rows too."""
        rows, broken = np.array(places, int) + self.skip + 1, np.array(self.broken(), int)
        broken_before = (broken - np.arange(len(broken))).searchsorted(rows, "right")
        return list((rows + broken_before).tolist())


@contextmanager
def reading(db: duckdb.DuckDBPyConnection, name: str) -> Iterator[None]:
    """DuckDB's errors, as ours."""
    try:
        yield
    except duckdb.Error as error:
        raise unreadable(name, error) from error
    except RuntimeError as error:
        if str(error) != "Query interrupted":  # what it makes of Ctrl-C
            raise
        db.interrupt()
        raise KeyboardInterrupt from None


@contextmanager
def opened(
    sources: Iterable[Any], skipped: list[str] | None = None, media: list[File] | None = None
) -> Iterator[list[Table]]:
    """The tables in paths and frames.

    Why a file in a folder or archive was passed over is added to `skipped`; subtitles, images and video to `media`.
    """
    settings: dict[str, Any] = {"autoinstall_known_extensions": False, "autoload_known_extensions": False}
    with (
        TemporaryDirectory(prefix="matinee-") as scratch,
        duckdb.connect(config=settings | {"temp_directory": str(Path(scratch, "spill"))}) as db,
    ):
        db.execute("SET enable_progress_bar = false")
        reader = Reader(db, Path(scratch), [] if skipped is None else skipped, media)
        yield [replace(table, source=at) for at, source in enumerate(sources) for table in reader.source(source)]


class Reader:
    def __init__(
        self, db: duckdb.DuckDBPyConnection, scratch: Path, skipped: list[str], media: list[File] | None
    ) -> None:
        self.db, self.scratch, self.skipped, self.media = db, scratch, skipped, media
        self.names = (f"t{number}" for number in count())

    def source(self, source: Any) -> list[Table]:
        if not isinstance(source, str | os.PathLike):
            return [self.frame(source)]
        path, tables, has_media = Path(source).expanduser(), [], False
        try:
            for file in files.files_in(path, self.scratch, self.media is not None):
                if self.media is not None and file.suffix in files.MEDIA:
                    self.media.append(file)
                    has_media = True
                    continue
                try:
                    tables += self.file(file)
                except MatineeError as error:
                    if file.chosen:
                        raise
                    self.skipped.append(str(error))
        except (*files.DAMAGED, ValueError) as error:
            raise unreadable(path.name, error) from error
        if not tables and not has_media:
            raise MatineeError(" ".join([f"There is no table in {path.name}.", *(self.skipped[:1] or [EXPECTED])]))
        return tables

    def frame(self, frame: Any) -> Table:
        if hasattr(type(frame), "lazy"):  # DuckDB would need PyArrow to take a Polars frame
            frame.lazy().collect().write_parquet(path := self.scratch / next(self.names))
            return self.parquet(path, "the data frame")
        if not hasattr(frame, "columns"):
            raise MatineeError(f"Expected a path, or a pandas or Polars frame, not {type(frame).__name__}.")
        if not len(frame.columns):
            raise MatineeError("The data frame is empty. Expected a table of films or ratings.")
        if any(getattr(getattr(frame, "index", None), "names", ())):  # pandas may keep the ids in its index
            frame = frame.reset_index(allow_duplicates=True)
        self.db.register(name := next(self.names), frame)
        return self.typed(name, "the data frame")

    def file(self, file: File) -> list[Table]:
        """Told by its content, whatever it is called."""
        size, head = file.checked_size(), file.read(2**16)
        if head.startswith(b"PAR1"):
            return [self.parquet(self.saved(file.whole()) if file.packing else file.path, file.name)]
        if head.startswith((files.ZIP, OLD_EXCEL)):
            return self.sheets(file)
        if head.count(b"\0") > 2 and not head.startswith((BOM_UTF16_LE, BOM_UTF16_BE)):
            raise MatineeError(f"{file.name} is not text in UTF-8, UTF-16 or Windows-1252. {EXPECTED}")
        known, unpacked = layout.known(head), size * (8 if file.packing else 1)
        json_or_utf16 = head[:1] in b"[{\xff\xfe"
        if unpacked > STREAMED and file.packing in ("", ".gz") and not json_or_utf16:
            found = known or layout.find(head.decode("utf-8-sig", "replace"))
            if head.isascii() or not found.quote or unpacked > files.MAX_WHOLE:
                return [self.delimited(file, file.path, found, streamed=True)]
        text = file.text(known.encoding if known else None)
        if JSON.match(text) or "json" in file.suffix:
            header, rows = grids.from_json(text, file.name)
            return [self.converted(file, rows, Layout(",", header))]
        if not text or text.isspace() or PAGE.match(text):
            raise MatineeError(f"{file.name} is empty, or not a table. {EXPECTED}")
        return [self.text(file, text, known or layout.find(text))]

    def saved(self, raw: bytes) -> Path:
        (path := self.scratch / next(self.names)).write_bytes(raw)
        return path

    def text(self, file: File, text: str, found: Layout) -> Table:
        body = "".join(text.split("\n", found.skip)[found.skip :])
        # Looking for open quotes is slow, so a large text is searched only if its quotes do not pair up.
        if found.quote and (len(body) < 2**22 or body.count('"') % 2):
            body = layout.with_quotes_closed(body, found.separator)
        return self.delimited(file, self.saved(body.encode(errors="replace")), found, streamed=False)

    def converted(self, file: File, text: str, found: Layout) -> Table:
        """The table's `lines` are those of the CSV that the file was turned into."""
        as_csv = File("", self.saved(text.encode(errors="replace")), file.chosen)
        return replace(self.text(file, text, found), file=as_csv)

    def sheets(self, file: File) -> list[Table]:
        sheets, tables = grids.from_workbook(file.whole(), file.name), []
        for name, text in sheets.items():
            sheet = file if len(sheets) == 1 else File(f"{file.name}/{name}", file.path, chosen=False)
            tables.append(self.converted(sheet, text, layout.find(text, ",")))
        return tables

    def delimited(self, file: File, path: Path, found: Layout, streamed: bool) -> Table:
        view, columns = next(self.names), unique(found.header)
        kinds = ", ".join(f"{literal(column)}: 'VARCHAR'" for column in columns)
        # Short rows can be filled out only on one thread.
        how = f"skip = {found.skip}" if streamed else "null_padding = true, parallel = false"
        with reading(self.db, file.name):
            self.db.execute(
                f"""CREATE VIEW {view} AS FROM read_csv({pattern(path)}, columns = {{{kinds}}}, {how},
                auto_detect = false, header = false, hive_partitioning = false, nullstr = ['', '\\N'],
                delim = {literal(found.separator)}, quote = {literal(found.quote)}, escape = {literal(found.quote)},
                compression = '{"gzip" if streamed and file.packing else "none"}', max_line_size = {files.MAX_ROW},
                store_rejects = true, rejects_table = '{view}_rejects', rejects_scan = '{view}_scans')"""
            )
        header, origin = [cell.strip() for cell in found.header], Origin(path, found, self.scratch in path.parents)
        return Table(self.db, view, file.name, columns, header, file, found.skip, origin=origin if streamed else None)

    def parquet(self, path: Path, name: str) -> Table:
        table = self.typed(f"read_parquet({pattern(path)}, hive_partitioning = false)", name)
        return replace(table, origin=Origin(path, None, self.scratch in path.parents))

    def typed(self, scan: str, name: str) -> Table:
        view = next(self.names)
        with reading(self.db, name):
            kinds = {row[0]: row[1] for row in self.db.execute(f"DESCRIBE FROM {scan}").fetchall()}
            columns = unique(list(kinds))
            cells = (
                f"{as_text(quoted(old), kinds[old])} AS {quoted(new)}" for old, new in zip(kinds, columns, strict=True)
            )
            self.db.execute(f"CREATE VIEW {view} AS SELECT {', '.join(cells)} FROM {scan}")
        return Table(self.db, view, name, columns, list(kinds), skip=0)


def unique(header: Sequence[str]) -> list[str]:
    columns: dict[str, None] = {}
    for at, heading in enumerate(header):
        name = layout.plain(heading)
        columns[name if name and name not in columns else f"{name}_{at}"] = None
    return list(columns)
