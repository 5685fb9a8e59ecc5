"""JSON and workbooks, as CSV. One reader then serves them all."""

import csv
import io
import json
import re
import zipfile
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from matinee.data.errors import MatineeError
from matinee.sources.tables import files
from matinee.sources.tables.layout import plain

MAX_COLUMNS = 1000
FILLED = re.compile(r"\S")


def from_workbook(raw: bytes, name: str) -> dict[str, str]:
    """Each sheet that holds anything, by its name."""
    from python_calamine import CalamineError, CalamineWorkbook

    if raw.startswith(files.ZIP):
        files.check_archive(zipfile.ZipFile(io.BytesIO(raw)), name, len(raw))
    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(raw))
        sheets = (book.get_sheet_by_name(title, load_merged_cells=False) for title in book.sheet_names)
        return {sheet.name: as_csv(rows) for sheet in sheets if (rows := sheet.to_python())}
    except CalamineError as error:
        raise files.unreadable(name, error) from error


def from_json(text: str, name: str) -> tuple[list[str], str]:
    """A header and the rows, from a list of records, an object that wraps one, or a record on each line."""
    try:
        found = list(documents(text))
        if len(found) == 1 and isinstance(top := found[0], dict) and "title" not in map(plain, top):
            found = [max((value for value in top.values() if isinstance(value, list)), key=len, default=top)]
        items = [item for document in found for item in (document if isinstance(document, list) else [document])]
        records = [dict(flat(item)) if isinstance(item, dict) else {"title": item} for item in items]
    except (ValueError, RecursionError) as error:
        raise MatineeError(f"{name} is not valid JSON: {error}. Mend it, or export it again.") from error
    header = list(dict.fromkeys(key for record in records for key in record)) or ["title"]
    if len(header) > MAX_COLUMNS:
        raise MatineeError(f"{name} is not a table. Expected a JSON list with one object for each row.")
    return header, as_csv(map(record.get, header) for record in records)


def documents(text: str) -> Iterator[Any]:
    decoder, end = json.JSONDecoder(), 0
    while start := FILLED.search(text, end):
        document, end = decoder.raw_decode(text, start.start())
        yield document


def flat(record: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in record.items():
        if isinstance(value, dict):
            yield from flat(value, f"{prefix}{key}.")
        else:
            yield prefix + key, value


def as_csv(rows: Iterable[Iterable[Any]]) -> str:
    out = io.StringIO()
    csv.writer(out, lineterminator="\n").writerows(map(cell_text, row) for row in rows)
    return out.getvalue()


def cell_text(cell: Any) -> str:
    if isinstance(cell, list | dict):
        return json.dumps(cell, ensure_ascii=False)
    if isinstance(cell, float):
        return str(cell).removesuffix(".0")
    return "" if cell is None else str(cell).replace("\r", "")
