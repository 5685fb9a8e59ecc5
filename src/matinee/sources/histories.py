"""Exports and lists of films, as entries."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path
from typing import NamedTuple, get_args

from matinee.data.entries import Entry, Kind
from matinee.data.errors import MatineeError
from matinee.data.titles import as_before, split_year
from matinee.sources import histories_bare as bare
from matinee.sources import values
from matinee.sources.cells import imdb
from matinee.sources.histories_formats import HEADINGS, NETFLIX, PLAIN, PROFILE, RATING, SERVICES, Role, Service
from matinee.sources.tables import Table, located, opened

MAX_ROWS = 1_000_000
MAX_TITLE = 1000
EXPECTED = (
    "Expected an export of Letterboxd, IMDb, Trakt, Netflix, movielens.org or Criticker, "
    "a table with a Title column, or one title on each line."
)
SERIES = re.compile(r"s[eé]rie|[eé]pis[oó]d|folge|aflever|avsnitt|odcinek|show|season", re.IGNORECASE)
TOTAL = re.compile(r"(?:(?:grand )?total|sum|summe|average|avg|mean):?", re.IGNORECASE)
YES, NO = ("1", "true", "yes", "y", "x"), ("0", "false", "no")
Cells = dict[str, str]  # a row, by field


@dataclass(frozen=True)
class History:
    service: str  # for a plain list or a folder of films, its own name
    entries: list[Entry]  # one for each row; rows about one film agree on its stars, time and plays
    notes: list[str]  # what could not be read, and where


class Record(NamedTuple):
    entry: Entry
    viewed: int  # when the film was watched, where that is known apart from when the row was entered
    logged: bool


def read_history(path: str | PathLike[str], bare_ids: bool = False) -> History:
    """A file, folder or zip. With `bare_ids`, a list of nothing but numbers holds ids, not titles such as 1917."""
    path = Path(path).expanduser()
    if path.is_dir() and (shelf := bare.shelf(path)):
        return History(path.absolute().name, shelf, [])
    notes: list[str] = []
    with opened([path], notes) as tables:
        written = {service: [t for t in tables if service.wrote(set(t.columns))] for service in SERVICES}
        service = next((service for service in SERVICES if written[service]), PLAIN)
        own = written[service] or tables
        records = [
            record
            for table in own
            if (role := service.role(table, len(own) == 1))
            for record in records_of(table, service, role, notes, bare_ids)
        ]
    if not records:
        raise MatineeError(" ".join([f"There are no films in {path.name}.", *notes[:1], EXPECTED]))
    entries = agreed(records)
    name = path.absolute().name if service is PLAIN else service.name
    return History(name, with_episodes(entries) if service is NETFLIX else entries, notes)


def read_list(path: str | PathLike[str], prefer: Kind | None = None, notes: list[str] | None = None) -> list[Entry]:
    """The films that a file names; only those of the preferred kind, if it has any. Problems are added to `notes`."""
    history = read_history(path, bare_ids=True)
    if notes is not None:
        notes += history.notes
    return [entry for entry in history.entries if entry.kind == prefer] or history.entries


def rows_of(table: Table, service: Service, bare_ids: bool) -> tuple[dict[int, Cells], Sequence[int]]:
    """The rows that hold anything, by their place in the file, and the scales that their ratings may be on."""
    if table.query(f"SELECT count(*) FROM (FROM {table.view} LIMIT {MAX_ROWS + 1})")[0][0] > MAX_ROWS:
        raise MatineeError(f"{table.path} has more than the limit of {MAX_ROWS:,} rows for a history or list.")
    if not service.wrote(set(table.columns)):
        return bare_rows(table, bare_ids), service.scales
    columns = dict(zip(table.columns, table.cells(table.columns), strict=True))
    ranked = {"rank", "id", "score"} <= columns.keys()  # one of our own lists, whose scores are no ratings
    ratings = [found for name in columns if not ranked and (found := RATING.fullmatch(name))][:1]
    if ratings and len(set(columns.get("userid", ())) - {""}) > 1 and not bare_ids:
        raise MatineeError(
            f"{table.path} holds the ratings of many people. Give it to `matinee build`, then use --user."
        )
    headings = {field: names.split() for field, names in HEADINGS.items()} | {"rating": [r[0] for r in ratings]}
    if service not in (PLAIN, PROFILE):
        del headings["id"]  # the service's own
    sources = [(field, columns[name]) for field, names in headings.items() for name in names[::-1] if name in columns]
    first = 1 if table.path.lower().endswith((".json", ".jsonl")) else table.skip + 1
    rows = {
        at + first: {field: column[at] for field, column in sources if column[at]}
        for at, cells in enumerate(zip(*columns.values(), strict=True))
        if any(cells)
    }
    return rows, [int(ratings[0][1])] if ratings and ratings[0][1] else service.scales


def bare_rows(table: Table, bare_ids: bool) -> dict[int, Cells]:
    lines = enumerate(table.lines(), 1)
    rows = {at: cells for at, line in lines if (cells := bare.cells_of(line[: 2 * MAX_TITLE]))["title"]}
    titles = [cells["title"] for cells in rows.values()]
    headed = len(table.columns) > 1 and any(name == "year" or RATING.fullmatch(name) for name in table.columns)
    if headed or not bare.are_titles(titles):
        raise MatineeError(f"{table.path} has no column of titles or ids. {EXPECTED}")
    if all(map(str.isdecimal, titles)):
        return {at: cells | {"id": cells["title"], "title": ""} for at, cells in rows.items()} if bare_ids else rows
    for cells in rows.values():
        if cells["title"].startswith("id:"):
            cells["id"] = cells.pop("title")[3:]
        elif re.fullmatch(r"tt\d{7,}|\S*imdb\.com/\S+", cells["title"]):
            cells["imdb"] = cells.pop("title")
        elif bare_ids and not cells["title"].isdecimal():
            cells["id"] = cells["title"]  # a library's ids may be any text
    return rows


def records_of(table: Table, service: Service, role: Role, notes: list[str], bare_ids: bool) -> list[Record]:
    rows, scales = rows_of(table, service, bare_ids)
    rows = {at: row for at, row in rows.items() if not row.get("title", "").startswith("```")}

    def note(places: Sequence[int], problem: str) -> None:
        if places:
            notes.append(f"{table.path}, {located(places)}: {problem}.")

    def dates(field: str) -> list[int]:
        cells = [row.get(field, "") for row in rows.values()]
        try:
            times = values.dates(cells, table.path)
        except MatineeError as doubt:
            notes.append(f"{doubt} Until then they are left out.")
            return [0] * len(cells)
        unread = [at for at, cell, time in zip(rows, cells, times, strict=True) if not time and is_filled(cell)]
        note(unread, "the date could not be read, and is left out")
        return times

    last = max(rows, default=0)
    if rows and "rating" in rows[last] and TOTAL.fullmatch(rows[last].get("title", "")):
        del rows[last]  # it would change the scale of every rating
        note([last], "skipped, as it is a total")
    marks = [row.get("rating", "") for row in rows.values()]
    stars, scale = stars_of(marks, scales)
    if service is PLAIN and scale != scales[0]:
        notes.append(f'{table.path}: the ratings are read as out of {scale}. If not, head them "Rating out of 5".')
    unread = [at for at, mark, found in zip(rows, marks, stars, strict=True) if found is None and is_filled(mark)]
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
    title, year = split_year(as_before(" ".join(row.get("title", "").split())))
    if found := re.search(r"(?:18|19|20)\d\d", row.get("year", "").replace(",", "").replace(".", "")):
        year = int(found[0])
    tmdb = values.count(row.get("tmdb", ""))
    plays = values.count(row.get("plays", ""))
    kinds: dict[str | None, Kind] = {kind: kind for kind in get_args(Kind)}
    entry = Entry(
        title=title,
        year=year,
        original=as_before(row.get("original", "")),
        imdb=imdb(row.get("imdb", "").lower()),
        tmdb=str(int(tmdb)) if tmdb > 0 else "",
        id=as_before(row.get("id", "")),
        kind=kinds.get(row.get("kind")) or kinds.get(role if stars is None else None, "watched"),
        stars=stars,
        liked=role == "liked" or row.get("liked", "").lower() in YES,
        plays=int(min(plays, 255)) if plays > 1 else 1,
        television=bool(SERIES.search(row.get("type", "")) or row.get("television", "0").lower() not in NO),
        typed=service is PLAIN or row.get("typed") == "1",
    )
    return entry if (title or entry.imdb or entry.tmdb or entry.id) and len(title) <= MAX_TITLE else None


def is_filled(cell: str) -> bool:
    return cell.lower() not in values.BLANKS


def stars_of(cells: Sequence[str], scales: Sequence[int]) -> tuple[list[float | None], int]:
    """Ratings out of 5, and their scale: the smallest that holds nearly all, so that one slip does not move it."""
    marks = {cell: mark_of(cell) for cell in cells}
    plain = [mark for mark, top in map(marks.__getitem__, cells) if not top and mark >= 0]
    scale = next((top for top in scales if sum(mark > top for mark in plain) <= len(plain) // 20), scales[-1])
    shares = [mark / (top or scale) for mark, top in map(marks.__getitem__, cells)]
    return [max(0.5, round(5 * share, 3)) if 0 <= share <= 1 else None for share in shares], scale


def mark_of(cell: str) -> tuple[float, float]:
    """A rating and, where the cell says so as in "8/10" or "★★★½", what it is out of."""
    if cell and not cell.strip("★*½☆⭐\ufe0f"):
        return sum(map(cell.count, "★*⭐")) + cell.count("½") / 2, 5
    mark, _, top = re.sub(" ?stars?$", "/5", cell.lower()).replace("%", "/100").partition("/")
    return values.number(mark), 0 if math.isnan(out_of := values.number(top)) else out_of


def agreed(records: list[Record]) -> list[Entry]:
    """The current rating outranks one in a diary, and the day of watching outranks the day of entry."""
    films: dict[tuple[str, str], list[Record]] = {}
    for record in records:
        films.setdefault((record.entry.kind, record.entry.identity), []).append(record)
    settled = {}
    for film, group in films.items():
        group.sort(key=lambda r: (not (r.logged or r.viewed), r.viewed or r.entry.time))
        stars = next((r.entry.stars for r in reversed(group) if r.entry.stars is not None), None)
        viewed = max(r.viewed for r in group) or max(r.entry.time * r.logged for r in group)
        entered = min((r.entry.time for r in group if r.entry.time), default=0)
        plays = max(sum(r.logged for r in group), *(r.entry.plays for r in group))
        settled[film] = stars, viewed or entered, plays, any(r.entry.liked for r in group)
    return [
        replace(entry, stars=stars, time=time, plays=plays, liked=liked)
        for entry, _, _ in records
        for stars, time, plays, liked in [settled[entry.kind, entry.identity]]
    ]


def with_episodes(entries: list[Entry]) -> list[Entry]:
    """Netflix marks no episode as one: it has two colons, or shares what stands before its one colon with another."""
    shows = Counter(title.partition(":")[0] for title in {entry.title for entry in entries} if ":" in title)
    return [
        replace(entry, television=colons > 1 or (colons == 1 and shows[entry.title.partition(":")[0]] > 1))
        for entry in entries
        for colons in [entry.title.count(":")]
    ]
