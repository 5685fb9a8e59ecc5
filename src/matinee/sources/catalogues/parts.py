"""What one table says about films."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import Any

import numpy as np

from matinee.data import titles
from matinee.data.films import NUMBERS
from matinee.sources.catalogues.formats import PLAIN, Format
from matinee.sources.tables import cells
from matinee.sources.tables.columns import Fields
from matinee.sources.tables.reader import Table, located
from matinee.sources.tables.scales import scale_of
from matinee.sources.tables.sql import quoted
from matinee.sources.tables.values import is_blank, number, plain_ids

KEYS = ("id", "imdb", "tmdb", "title")  # what can name a film, the surest first
OUT_OF_TEN = ("voteaverage", "imdbrating", "imdbscore")
REPETITIVE = ("genres", "languages", "year", "runtime", "stars")  # fields whose cells are worth reading only once


@dataclass(eq=False)
class Part:
    table: Table
    columns: dict[str, list[Any]]
    space: str = ""  # the namespace of its ids
    rated: bool = False  # its films are those of a table of ratings
    aside: bool = False  # it speaks of films, but adds none unless no other table does
    model_written: bool = False
    rows: list[int] = field(default_factory=list)  # where each film is in the merged catalogue; -1 if refused

    def __len__(self) -> int:
        return len(next(iter(self.columns.values())))

    def __getitem__(self, name: str) -> list[Any]:
        return self.columns.get(name) or [None] * len(self)


def key_of(fields: Fields) -> str:
    return next(key for key in KEYS if key in fields)


def skipped(table: Table, rows: Sequence[int], why: str) -> list[str]:
    return [f"{table.path}: skipped {len(rows):,} {why} ({located(rows)})."] if len(rows) else []


def part_of(table: Table, fields: Fields, raw: dict[str, list[str]], format: Format = PLAIN) -> Part:
    """From the cells of the table's columns."""
    columns: dict[str, list[Any]] = {}
    for name, sources in fields.items():
        name = "stars" if name == "rating" else name
        read = cells.READERS.get(name, cells.text)
        read = cache(read) if name in REPETITIVE else read
        lists = [list(map(read, raw[source])) for source in sources]
        is_joined = len(lists) > 1 and name not in (*KEYS, *NUMBERS)
        columns[name] = [joined(row) for row in zip(*lists, strict=True)] if is_joined else lists[0]
    if "crew" in columns:
        columns["director"] = columns.pop("crew")
    if "stars" in columns:
        top = 10 if fields["rating"][0] in OUT_OF_TEN else scale_of(np.array(columns["stars"], float)) or 0
        columns["stars"] = [stars * 5 / top if stars and stars <= top else None for stars in columns["stars"]]
    if format.mend:
        format.mend(columns)
    part = Part(table, columns, format.space)
    if "title" in columns:
        split_titles(part, movielens=fields.get("id") == ["movieid"] and "crew" not in fields)
    settle_ids(part)
    return part


def joined(lists: Iterable[str]) -> str:
    return "|".join(dict.fromkeys(item for cell in lists for item in cell.split("|") if item))


def split_titles(part: Part, movielens: bool) -> None:
    """Brackets hold other titles only in MovieLens's spelling: elsewhere they belong to the title."""
    parsed = [
        titles.parse(raw) if movielens or titles.split_year(raw)[1] else (titles.natural(raw), None, [])
        for raw in part["title"]
    ]
    part.columns["year"] = [inner or year for (_, inner, _), year in zip(parsed, part["year"], strict=True)]
    part.columns["aka"] = [
        joined([*akas, aka]) if aka and aka != title else "|".join(akas)
        for (title, _, akas), aka in zip(parsed, part["aka"], strict=True)
    ]
    part.columns["title"] = [title for title, _, _ in parsed]


def settle_ids(part: Part) -> None:
    columns = part.columns
    if "id" in columns:
        columns["id"] = plain_ids(columns["id"])
        if any(columns["id"]) and all(re.fullmatch(r"tt\d{7,9}|", id) for id in columns["id"]):
            part.space = "imdb"
    elif space := next((key for key in ("imdb", "tmdb") if any(part[key])), ""):
        part.space, columns["id"] = space, columns[space]
    if part.space in ("imdb", "tmdb"):
        columns[part.space] = columns["id"] = list(map(cells.READERS[part.space], columns["id"]))


def films(table: Table, fields: Fields, format: Format, report: list[str]) -> Part:
    """A table with a row for each film."""
    unwanted = {"time", "plays", "user", "review"}
    if "director" in fields:
        unwanted.add("crew")
    fields = {name: sources for name, sources in fields.items() if name not in unwanted}
    names = list(dict.fromkeys(source for sources in fields.values() for source in sources))
    raw = dict(zip(names, table.cells(names), strict=True))
    part = part_of(table, fields, raw, format)
    header = tuple(table.header[table.columns.index(name)] for name in names)
    kinds = part.columns.pop("type", None) or [""] * len(part)
    named = part["title"] if "title" in fields else part["id"]
    keep: list[int] = []
    dropped: dict[str, list[int]] = {}
    seen: set[Any] = set()
    for at, (row, id) in enumerate(zip(zip(*raw.values(), strict=True), part["id"], strict=True)):
        if not any(row) or row == header:
            continue
        if not named[at]:
            why = "without a title" if "title" in fields else "without an id"
        elif kinds[at] and cells.is_television(kinds[at]):
            why = "of television"
        elif (id or row) in seen:
            why = "with a repeated id" if id else "repeated"
        else:
            seen.add(id or row)
            keep.append(at)
            continue
        dropped.setdefault(why, []).append(at)
    if len(keep) < len(part):
        part.columns = {name: [column[at] for at in keep] for name, column in part.columns.items()}
    report.append(f"{table.path}: read {len(keep):,} films.")
    report += skipped(table, table.broken(), "broken")
    for why, places in dropped.items():
        report += skipped(table, table.row_numbers(places), why)
    for name in (name for name in ("year", "runtime", "votes", "rating") if name in fields):
        values, written = part["stars" if name == "rating" else name], raw[fields[name][0]]
        odd = [at for at, value in zip(keep, values, strict=True) if value is None and said(written[at])]
        report += skipped(table, table.row_numbers(odd), f"unreadable {name} cells")
    return part


def said(cell: str) -> bool:
    return not is_blank(cell) and number(cell) != 0


def tags(table: Table, fields: Fields, report: list[str]) -> Part:
    """A table with a row for each time a film was tagged. A film's commonest tag comes first."""
    key = key_of(fields)
    film, tag = quoted(fields[key][0]), quoted(fields["tags"][0])
    rows = table.query(
        f"""SELECT film, string_agg(tag, '|' ORDER BY uses DESC, tag), sum(uses) FROM (
            SELECT trim({film}) AS film, min(trim({tag})) AS tag, count(*) AS uses FROM {table.view}
            WHERE trim({film}) != '' AND trim({tag}) != '' GROUP BY 1, lower(trim({tag}))
        ) GROUP BY film ORDER BY film"""
    )
    report.append(f"{table.path}: read {sum(row[2] for row in rows):,} tags of {len(rows):,} films.")
    report += skipped(table, table.broken(), "broken")
    part = part_of(table, {key: ["film"]}, {"film": [row[0] for row in rows]})
    part.columns["tags"] = [row[1] for row in rows]
    return part
