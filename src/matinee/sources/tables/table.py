"""A table of text in DuckDB, whatever it was read from."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import duckdb
import numpy as np

from matinee.sources.tables.files import File, unreadable
from matinee.sources.tables.layout import Layout
from matinee.sources.tables.limits import MAX_ROW_BYTES, MB, LimitError
from matinee.sources.tables.sql import quoted

SAMPLE_ROWS = 1000  # the first rows, which show what each column holds
SAMPLE_CHARACTERS = 200  # of each of their cells
PLACES_NAMED = 5


def located(places: Sequence[object], noun: str = "row") -> str:
    """For example "rows 3, 8 and 20 more"."""
    named = ", ".join(map(str, places[:PLACES_NAMED]))
    more = f" and {len(places) - PLACES_NAMED:,} more" if len(places) > PLACES_NAMED else ""
    plural = "s" if len(places) > 1 else ""
    return f"{noun}{plural} {named}{more}"


@dataclass(frozen=True)
class Origin:
    """A file that DuckDB streams, so that another engine can read it too."""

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
    text: File | None = None  # its text in UTF-8, unless it is Parquet or a data frame
    skip: int = 1  # lines before the first row
    source: int = 0  # which of the sources it came from
    origin: Origin | None = None
    chosen: bool = True  # named by the user, not merely found

    @property
    def folder(self) -> tuple[int, str]:
        return self.source, self.path.rpartition("/")[0]

    def heading(self, column: str) -> str:
        """A column's name as the file spells it."""
        return self.header[self.columns.index(column)] or column

    def query(self, sql: str) -> list[tuple[Any, ...]]:
        with reading(self.db, self.path):
            return self.db.execute(sql).fetchall()

    def query_arrays(self, sql: str) -> dict[str, Any]:
        with reading(self.db, self.path):
            return dict(self.db.execute(sql).fetchnumpy())

    def cells(self, columns: Sequence[str]) -> list[list[str]]:
        """These columns, with cells stripped."""
        rows = self.query(f"SELECT {', '.join(map(quoted, columns))} FROM {self.view}")
        return [[row[at].strip() if row[at] else "" for row in rows] for at in range(len(columns))]

    @cached_property
    def sample(self) -> dict[str, list[str]]:
        """The first rows, by column, without any repeat of the header."""
        starts = ", ".join(f"left(trim({quoted(column)}), {SAMPLE_CHARACTERS})" for column in self.columns)
        rows = self.query(f"SELECT {starts} FROM (FROM {self.view} LIMIT {SAMPLE_ROWS})")
        rows = [row for row in rows if any(row) and list(row) != self.header]
        return {column: [row[at] or "" for row in rows] for at, column in enumerate(self.columns)}

    def lines(self) -> list[str]:
        """The file as it was written, for lists that have no header."""
        if not self.text:
            return []
        with self.text.open_text("utf_8") as stream:
            return stream.read().split("\n")

    def broken(self) -> list[int]:
        """The rows that could not be split into cells, counted from the top of the file. Ask after reading."""
        if not self.query(f"FROM duckdb_tables() WHERE table_name = '{self.view}_rejects'"):
            return []
        if not self.query(f"FROM {self.view}_rejects LIMIT 1"):  # far quicker than the join
            return []
        rejects = f"{self.view}_rejects JOIN {self.view}_scans USING (scan_id)"
        rows = self.query(f"SELECT DISTINCT line - skip_rows, error_type FROM {rejects} ORDER BY 1")
        for line, kind in rows:
            if "LINE SIZE" in kind:
                limit = f"the limit of {MAX_ROW_BYTES // MB} MB"
                raise LimitError(f"{self.path}: row {line + self.skip} is over {limit}. Shorten it.")
        return sorted({line + self.skip for line, _ in rows})

    def row_numbers(self, places: Any) -> list[int]:
        """Where rows that were read lie in the file, which has its header and its broken rows too."""
        rows = np.array(places, int) + self.skip + 1
        broken = np.array(self.broken(), int)
        broken_before = (broken - np.arange(len(broken))).searchsorted(rows, "right")
        return list((rows + broken_before).tolist())

    def skipped(self, places: Any, why: str) -> list[str]:
        """The report's line on the rows at these places, if there are any."""
        return self._skipped(self.row_numbers(places), why) if len(places) else []

    def skipped_as_broken(self) -> list[str]:
        rows = self.broken()
        return self._skipped(rows, "broken") if rows else []

    def _skipped(self, rows: Sequence[int], why: str) -> list[str]:
        return [f"{self.path}: skipped {len(rows):,} {why} ({located(rows)})."]


@contextmanager
def reading(db: duckdb.DuckDBPyConnection, name: str) -> Iterator[None]:
    """DuckDB's errors, as ours."""
    try:
        yield
    except duckdb.OutOfMemoryException as error:
        raise LimitError(f"{name} needs more memory than there is for it. Split it, or keep less in it.") from error
    except duckdb.Error as error:
        raise unreadable(name, error) from error
    except RuntimeError as error:
        if str(error) != "Query interrupted":  # what it makes of Ctrl-C
            raise
        db.interrupt()
        raise KeyboardInterrupt from None
