"""JSON, and any grid of cells, as CSV. One reader then serves them all."""

import csv
import io
import json
import re
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from matinee.data.errors import MatineeError
from matinee.sources.tables.layout import plain
from matinee.sources.tables.limits import MAX_COLUMNS, Limits, too_big, too_many

FILLED = re.compile(r"\S")
MAX_KEY_LENGTH = 1000  # of a nested key's whole path


def from_json(text: str, name: str, limits: Limits) -> tuple[list[str], str]:
    """A header and the rows, from a list of records, an object that wraps one, or a record on each line."""
    if sum(map(text.count, ",[{")) > limits.cells:  # each stands for a value that parsing would make
        raise too_many(name, limits.cells, "cells")
    try:
        records = [dict(_flat(item)) if isinstance(item, dict) else {"title": item} for item in _items(text)]
    except (ValueError, RecursionError) as error:
        raise MatineeError(f"{name} is not valid JSON: {error}. Mend it, or export it again.") from error
    header = list(dict.fromkeys(key for record in records for key in record)) or ["title"]
    if len(header) > MAX_COLUMNS:
        raise MatineeError(f"{name} is not a table. Expected a JSON list with one object for each row.")
    if len(header) * len(records) > limits.cells:
        raise too_many(name, limits.cells, "cells")
    return header, as_csv((map(record.get, header) for record in records), name, limits)


def _items(text: str) -> list[Any]:
    documents = list(_documents(text))
    if len(documents) == 1 and isinstance(documents[0], dict):
        wrapper = documents[0]
        lists = [value for value in wrapper.values() if isinstance(value, list)]
        if lists and "title" not in map(plain, wrapper):
            return max(lists, key=len)
    return [item for document in documents for item in (document if isinstance(document, list) else [document])]


def _documents(text: str) -> Iterator[Any]:
    decoder = json.JSONDecoder()
    end = 0
    while start := FILLED.search(text, end):
        document, end = decoder.raw_decode(text, start.start())
        yield document


def _flat(record: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in record.items():
        path = (prefix + key)[:MAX_KEY_LENGTH]
        if isinstance(value, dict):
            yield from _flat(value, f"{path}.")
        else:
            yield path, value


def as_csv(rows: Iterable[Iterable[Any]], name: str, limits: Limits) -> str:
    out = io.StringIO()
    writer = csv.writer(out, lineterminator="\n")
    for row in rows:
        writer.writerow(map(_cell_text, row))
        if out.tell() > limits.whole_bytes:
            raise too_big(name, limits.whole_bytes)
    return out.getvalue()


def _cell_text(cell: Any) -> str:
    if isinstance(cell, list | dict):
        return json.dumps(cell, ensure_ascii=False)
    if isinstance(cell, float):
        return str(cell).removesuffix(".0")
    return "" if cell is None else str(cell).replace("\r", "")
