"""A profile as CSV that `read_history` reads back."""

import csv
import io
from collections.abc import Iterable
from datetime import UTC, datetime

from matinee.data.entries import Entry
from matinee.data.titles import spreadsheet_safe
from matinee.store.profiles.tables import FIELDS, row_of

DATE_HEADINGS = {"time": "date", "rated": "rated"}


def as_csv(entries: Iterable[Entry]) -> str:
    out = io.StringIO()
    writer = csv.writer(out)
    writer.writerow(DATE_HEADINGS.get(field, field) for field in FIELDS)
    for entry in entries:
        cells = dict(zip(FIELDS, row_of(entry), strict=True))
        for field in DATE_HEADINGS:
            cells[field] = datetime.fromtimestamp(cells[field], UTC).isoformat() if cells[field] else ""
        writer.writerow(spreadsheet_safe(cell) if isinstance(cell, str) else cell for cell in cells.values())
    return out.getvalue()
