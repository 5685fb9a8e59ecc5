"""Lists of films that have no header: a film on each line."""

import csv
import re

from matinee.data.errors import MatineeError
from matinee.sources.histories.services import EXPECTED, MAX_TITLE, Cells
from matinee.sources.tables.table import Table
from matinee.sources.tables.values import plain_ids

MOST_WORDS = 12  # of nearly any title
BULLET = re.compile(r"^(?:[-*•](?: \[[ xX]\])?|\d{1,4}[.)])\s+")
DETAILS = {
    "year": re.compile(r"(?:18|19|20)\d\d"),
    "watched_at": re.compile(r"\d{1,4}([-/.])\d\d?\1\d{1,4}.*"),
    "rating": re.compile(r"(?:\d\d?|100)(?:[.,]\d+)? ?(?:/ ?\d+|%|stars?)?|[★*½]+☆*"),
}
STARRED = re.compile(r"(.+?)\s+(?:[-–:] )?(\d\d?(?:[.,]\d)?/(?:5|10)|★+½?☆*)")


def rows_of(table: Table, bare_ids: bool) -> dict[int, Cells]:
    """By line number. With `bare_ids`, a list of nothing but numbers holds ids, not titles such as 1917."""
    rows = {}
    for at, line in enumerate(table.lines(), 1):
        if line and (cells := cells_of(line[: 2 * MAX_TITLE]))["title"]:
            rows[at] = cells
    titles = [cells["title"] for cells in rows.values()]
    if not are_titles(titles):
        raise MatineeError(f"{table.path} has no column of titles or ids. {EXPECTED}")
    ids = plain_ids(titles)
    if all(map(str.isdecimal, ids)):
        return {at: rows[at] | {"id": id, "title": ""} for at, id in zip(rows, ids, strict=True)} if bare_ids else rows
    for cells in rows.values():
        if cells["title"].startswith("id:"):
            cells["id"] = cells.pop("title")[3:]
        elif re.fullmatch(r"tt\d{7,}|\S*imdb\.com/\S+", cells["title"]):
            cells["imdb"] = cells.pop("title")
        elif bare_ids and not cells["title"].isdecimal():
            cells["id"] = cells["title"]  # a library's ids may be any text
    return rows


def cells_of(line: str) -> Cells:
    """A title, then in any order a year, a rating and a date. Other commas belong to the title."""
    line = BULLET.sub("", line.strip())
    separator = next((mark for mark in "\t;|" if mark in line), ",")
    cells = next(csv.reader([line], delimiter=separator)) if line.count('"') > 1 else line.split(separator)
    found = {}
    while len(cells) > 1:
        cell = cells[-1].strip()
        field = next((field for field, shape in DETAILS.items() if shape.fullmatch(cell)), None)
        if cell and (field is None or field in found):
            break
        found[field or ""] = cells.pop().strip()
    title = separator.join(cells).strip()
    if starred := STARRED.fullmatch(title):
        title, found["rating"] = starred.groups()
    return found | {"title": title}


def are_titles(lines: list[str]) -> bool:
    """Not so for prose, or for rows of cells that could not be understood."""
    cells = sum(bool(re.search(r",[^\s\d]|\D,\d|[\t;|]|\w@\w+\.\w", line)) for line in lines)
    prose = sum(len(line.split()) > MOST_WORDS or "-->" in line for line in lines)
    return 2 * cells < len(lines) and prose <= max(1, len(lines) // 5)
