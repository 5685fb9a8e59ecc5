"""One table of a history, row by row."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple, get_args

from matinee.data.entries import Entry, Kind
from matinee.data.errors import MatineeError
from matinee.data.titles import as_before, split_year
from matinee.sources.histories import lines
from matinee.sources.histories.services import HEADINGS, MAX_TITLE, PLAIN, PROFILE, RATING, Cells, Role, Service
from matinee.sources.tables import cells, values
from matinee.sources.tables.reader import Table, located
from matinee.sources.tables.scales import own_stars
from matinee.sources.tables.values import is_blank

MAX_ROWS = 1_000_000
KINDS: dict[str | None, Kind] = {kind: kind for kind in get_args(Kind)}
TOTAL = re.compile(r"(?:(?:grand )?total|sum|summe|average|avg|mean):?", re.IGNORECASE)
YES, NO = ("1", "true", "yes", "y", "x"), ("0", "false", "no")


class Record(NamedTuple):
    entry: Entry
    viewed: int  # when the film was watched, where that is known apart from when the row was entered
    logged: bool  # the row is one viewing


def rows_of(table: Table, service: Service, bare_ids: bool) -> tuple[dict[int, Cells], Sequence[int]]:
    """The rows that hold anything, by their place in the file, and the scales that their ratings may be on."""
    if table.query(f"SELECT count(*) FROM (FROM {table.view} LIMIT {MAX_ROWS + 1})")[0][0] > MAX_ROWS:
        raise MatineeError(f"{table.path} has more than the limit of {MAX_ROWS:,} rows for a history or list.")
    if not service.wrote(set(table.columns)):
        return lines.rows_of(table, bare_ids), service.scales
    columns = dict(zip(table.columns, table.cells(table.columns), strict=True))
    ranked = {"rank", "id", "score"} <= columns.keys()  # one of our own lists, whose scores are no ratings
    rating = None if ranked else next(filter(None, map(RATING.fullmatch, columns)), None)
    if rating and len(set(columns.get("userid", ())) - {""}) > 1 and not bare_ids:
        raise MatineeError(
            f"{table.path} holds the ratings of many people. Give it to `matinee build`, then use --user."
        )
    headings = {field: names.split() for field, names in HEADINGS.items()} | {"rating": [rating[0]] if rating else []}
    if service not in (PLAIN, PROFILE):
        del headings["id"]  # the service's own
    for name in columns.keys() & headings.get("id", ()):
        columns[name] = values.plain_ids(columns[name])
    # Backwards, so that a field's first heading is written last, and wins.
    sources = [(field, columns[name]) for field, names in headings.items() for name in names[::-1] if name in columns]
    filled = [at for at, row in enumerate(zip(*columns.values(), strict=True)) if any(row)]
    rows = {
        number: {field: column[at] for field, column in sources if column[at]}
        for at, number in zip(filled, table.row_numbers(filled), strict=True)
    }
    return rows, [int(rating[1])] if rating and rating[1] else service.scales


def records_of(table: Table, service: Service, role: Role, notes: list[str], bare_ids: bool) -> list[Record]:
    rows, scales = rows_of(table, service, bare_ids)

    def note(places: Sequence[int], problem: str) -> None:
        if places:
            notes.append(f"{table.path}, {located(places)}: {problem}.")

    def dates(field: str) -> list[int]:
        written = [row.get(field, "") for row in rows.values()]
        try:
            times = values.dates(written, table.path)
        except MatineeError as doubt:
            notes.append(f"{doubt} Until then they are left out.")
            return [0] * len(written)
        unread = [at for at, cell, time in zip(rows, written, times, strict=True) if not time and not is_blank(cell)]
        note(unread, "the date could not be read, and is left out")
        return times

    last = max(rows, default=0)
    if rows and "rating" in rows[last] and TOTAL.fullmatch(rows[last].get("title", "")):
        del rows[last]  # it would change the scale of every rating
        note([last], "skipped, as it is a total")
    marks = [row.get("rating", "") for row in rows.values()]
    stars, scale = own_stars(marks, scales)
    if service is PLAIN and scale != scales[0]:
        notes.append(f'{table.path}: the ratings are read as out of {scale}. If not, head them "Rating out of 5".')
    unread = [at for at, mark, found in zip(rows, marks, stars, strict=True) if found is None and not is_blank(mark)]
    note(unread, "the rating is not on the scale of the others, so the film counts as watched only")
    records, nameless = [], []
    for (at, row), rating, viewed, entered in zip(rows.items(), stars, dates("watched"), dates("entered"), strict=True):
        if (entry := entry_of(row, service, role, rating)) is None:
            nameless.append(at)
        else:
            records.append(Record(replace(entry, time=entered, file=table.path, row=at), viewed, role == "log"))
    note(nameless, f"skipped, for lack of an id or a title of at most {MAX_TITLE:,} characters")
    note(table.broken() if service.wrote(set(table.columns)) else [], "skipped, as the cells do not fit the header")
    return records


def entry_of(row: Cells, service: Service, role: Role, stars: float | None) -> Entry | None:
    title, year = split_year(as_before(cells.one_line(row.get("title", ""))))
    plays = values.count(row.get("plays", ""))
    kind = KINDS.get(role, "watched") if stars is None else "watched"  # a rated film has been seen
    entry = Entry(
        title=title,
        year=cells.year(row.get("year", "")) or year,
        original=as_before(row.get("original", "")),
        imdb=cells.imdb(row.get("imdb", "")),
        tmdb=cells.tmdb(row.get("tmdb", "")),
        id=as_before(row.get("id", "")),
        kind=KINDS.get(row.get("kind"), kind),
        stars=stars,
        liked=role == "liked" or row.get("liked", "").lower() in YES,
        plays=int(min(plays, 255)) if plays > 1 else 1,
        television=cells.is_television(row.get("type", "")) or row.get("television", "0").lower() not in NO,
        typed=service is PLAIN or row.get("typed") == "1",
    )
    return entry if (title or entry.imdb or entry.tmdb or entry.id) and len(title) <= MAX_TITLE else None
