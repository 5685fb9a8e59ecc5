"""A table of ratings, views or purchases, as arrays; and such arrays as `Ratings`."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any
from unicodedata import normalize

import numpy as np

from matinee.data.arrays import Array, Texts, starts_of
from matinee.data.progress import track
from matinee.data.ratings import ENTRIES, Ratings
from matinee.sources.catalogues.parts import Part, key_of, part_of, skipped
from matinee.sources.tables import cells, scales, values
from matinee.sources.tables.columns import Fields
from matinee.sources.tables.reader import Table
from matinee.sources.tables.scales import EMPTY, ODD
from matinee.sources.tables.sql import quoted

BLOCK = 2**11  # people sorted at a time
NOT_OF_FILMS = ("user", "rating", "time", "plays", "type", "review", "tags", "votes")
SHIFT = 2_147_483_600  # taken off times, so that they fit signed 32 bits as the other columns do
WHOLE = "CASE WHEN try_cast({0} AS UINTEGER) < 2e7 AND try_cast({0} AS UINTEGER)::VARCHAR = {0} THEN {0}::INTEGER END"
SECONDS = """CASE WHEN try_cast({0} AS BIGINT) BETWEEN 100000000 AND 4000000000 OR {0} = '0' THEN {0}::BIGINT
    WHEN try_cast({0} AS BIGINT) BETWEEN 1e11 AND 4e12 THEN {0}::BIGINT // 1000
    WHEN try_cast({0} AS BIGINT) BETWEEN 1e17 AND 4e18 THEN {0}::BIGINT // 1000000000
    WHEN regexp_full_match({0}, '(19[7-9]|20\\d)\\d-\\d\\d-\\d\\d([T ][\\d:.]+(Z|[+]00)?)?')
    THEN floor(epoch(try_cast({0} AS TIMESTAMP)))::BIGINT END"""
# SQL that reads a clean column in one pass, and the type that it gives. A cell that it cannot take is `ODD`.
QUICK = {
    "user": (WHOLE, "INTEGER"),
    "film": (WHOLE, "INTEGER"),
    "rating": ("CASE WHEN try_cast({0} AS FLOAT) BETWEEN 0 AND 1e6 THEN {0}::FLOAT END", "FLOAT"),
    "time": (f"({SECONDS}) - {SHIFT}", "INTEGER"),
    "plays": (WHOLE, "INTEGER"),
}


@dataclass(eq=False)
class Events:
    part: Part  # the films
    people: list[str]
    columns: dict[str, Array]  # `people` and `films` are places in the two above
    names: list[str]  # the films, as the table calls them


def load(table: Table, fields: Fields, report: list[str], whole: Mapping[str, int] | None = None) -> Events:
    """Clean columns are read at once by DuckDB; any other has each distinct cell read in Python.

    For a piece of a larger table, `whole` counts that table's rating cells, so that all pieces find one scale.
    """
    key = key_of(fields)
    sql = {name: quoted(fields[name][0]) for name in QUICK if name in fields} | {"film": quoted(fields[key][0])}
    if key == "title" and "year" in fields:
        sql["film"] += f" || chr(9) || coalesce({quoted(fields['year'][0])}, '')"
    picks = (
        f"(CASE WHEN ({cell}) IS NULL THEN {EMPTY} ELSE coalesce({QUICK[name][0].format(f'({cell})')}, {ODD}) END)"
        f"::{QUICK[name][1]} AS {quoted(name)}"
        for name, cell in sql.items()
    )
    quick = table.query(f"SELECT {', '.join(picks)} FROM {table.view}", arrays=True)
    size = len(quick["user"])

    def column(name: str, read: Callable[[list[str]], Any]) -> Array:
        if not (quick[name] == ODD).any():
            return np.asarray(quick[name])
        texts, codes = distinct(table, sql[name])
        return np.append(np.array(read(texts), quick[name].dtype), quick[name].dtype.type(EMPTY))[codes]

    people, person = identities(table, sql["user"], quick.pop("user"))
    names, film = identities(table, sql["film"], quick.pop("film"))
    stars = np.full(size, EMPTY, np.float32)
    if "rating" in sql:
        stars = column("rating", lambda texts: scales.scores([*texts, *(whole or ())])[: len(texts)])
    unnamed = (person < 0) | (film < 0)
    lost = unnamed & ((person >= 0) | (film >= 0) | (stars != EMPTY))
    stars[unnamed] = EMPTY
    all_scores = np.repeat(scales.scores(list(whole)), list(whole.values())) if whole else None
    unreadable = scales.in_fives(stars, table.path, all_scores)
    plays = np.ones(size, np.uint8)
    if "plays" in sql:
        plays[:] = column("plays", lambda texts: [min(cells.votes(text) or 1, 255) for text in texts]).clip(1, 255)
    times = np.zeros(size, np.uint32)
    if "time" in sql:
        times = seconds(table, sql["time"], quick.pop("time"), report)
    columns = {"people": person, "films": film, "stars": stars, "times": times, "plays": plays}
    notes = skipped(table, table.broken(), "broken")
    notes += skipped(table, table.row_numbers(np.flatnonzero(lost)), "without a person or a film")
    notes += skipped(table, table.row_numbers(np.flatnonzero(unreadable)), "with no valid rating")
    if (bad := unnamed | unreadable).any():
        columns = {name: array[~bad] for name, array in columns.items()}
        people, columns["people"] = used(people, columns["people"])
        names, columns["films"] = used(names, columns["films"])
    report += [f"{table.path}: read {len(columns['films']):,} ratings by {len(people):,} people.", *notes]
    return Events(films_of(table, fields, sql["film"], names), people, columns, names)


def distinct(table: Table, cell: str) -> tuple[list[str], Array]:
    """A column's different cells, and which of them each row has. The header, if it comes again, is empty."""
    table.query(f"CREATE OR REPLACE TYPE cells AS ENUM (SELECT DISTINCT {cell} FROM {table.view} WHERE {cell} NOTNULL)")
    texts = [text.strip() for text in table.query("SELECT enum_range(NULL::cells)")[0][0] or []]
    codes = f"SELECT coalesce(enum_code(({cell})::cells)::INTEGER, {EMPTY}) AS code FROM {table.view}"
    return texts, table.query(codes, arrays=True)["code"]


def in_order(names: set[str]) -> list[str]:
    """Numbers by their size, then text."""
    return sorted(names, key=lambda name: (len(name) if name.isdecimal() else 1e9, name))


def identities(table: Table, cell: str, numbers: Array) -> tuple[list[str], Array]:
    """A column's different ids, and which of them each row has. `numbers` is its quick reading."""
    if not (numbers == ODD).any():
        kept, codes = used(range(numbers.max(initial=0) + 1), numbers)
        return list(map(str, kept)), codes
    texts, codes = distinct(table, cell)
    headings = [heading for heading, name in zip(table.header, table.columns, strict=True) if quoted(name) == cell]
    texts = values.plain_ids(texts)
    names = in_order(set(texts) - {"", *headings})
    place = {name: at for at, name in enumerate(names)}
    return names, np.array([*(place.get(text, EMPTY) for text in texts), EMPTY], np.int32)[codes]


def used(names: Sequence[Any], codes: Array) -> tuple[list[Any], Array]:
    """Only the names that some row has, and the codes to match."""
    present = np.zeros(len(names) + 1, bool)
    present[codes] = True
    place = np.append(present[:-1].cumsum(dtype=np.int32) - 1, np.int32(EMPTY))
    return [names[at] for at in np.flatnonzero(present[:-1]).tolist()], place[codes]


def seconds(table: Table, cell: str, shifted: Array, report: list[str]) -> Array:
    if not (shifted == ODD).any():
        empty = shifted == EMPTY
        times = shifted.view(np.uint32)
        times += np.uint32(SHIFT)
        times[empty] = 0
        return times
    texts, codes = distinct(table, cell)
    found = values.dates(texts, table.path)
    undated = (text for text, time in zip(texts, found, strict=True) if not time)
    if odd := [text for text in undated if text not in ("0", *table.header) and not values.is_blank(text)]:
        report.append(f"{table.path}: {len(odd):,} different cells such as {min(odd)[:40]!r} are not dates.")
    return np.array([*found, 0], np.uint32)[codes]


def films_of(table: Table, fields: Fields, cell: str, names: list[str]) -> Part:
    """The rated films, with whatever the rows say of them."""
    fields = {name: columns for name, columns in fields.items() if name not in NOT_OF_FILMS}
    columns = [column for columns in fields.values() for column in columns]
    raw = {columns[0]: names}
    if columns[1:]:
        facts = ", ".join(f"min({quoted(column)})" for column in columns)
        rows = table.query(f"SELECT {cell}, {facts} FROM {table.view} WHERE {cell} NOTNULL GROUP BY 1 ORDER BY 1")
        by_name = dict(zip(values.plain_ids([row[0].strip() for row in rows]), rows, strict=True))
        raw = {c: [(by_name[name][at] or "").strip() for name in names] for at, c in enumerate(columns, 1)}
    part = part_of(table, fields, raw)
    part.rated = True
    return part


def ratings_of(tables: Sequence[Events], rows: Sequence[Array], report: list[str]) -> Ratings:
    """`rows` gives, for each table's films, their rows in the catalogue. The tables' arrays are used up."""
    people = in_order({name for events in tables for name in events.people})
    place = {name: at for at, name in enumerate(people)}
    if alike := len(people) - len({normalize("NFKC", name).casefold() for name in people}):
        report.append(f"{alike:,} people's ids differ from another's only in case or spelling. They were kept apart.")
    if shared := sum(len(events.people) for events in tables) - len(people):
        report.append(f"Took {shared:,} people to be the same as in another table, as their ids are equal.")
    for events, films in zip(tables, rows, strict=True):
        events.columns["people"] = np.array([place[name] for name in events.people], np.int32)[events.columns["people"]]
        events.columns["films"] = films.astype(np.int32)[events.columns["films"]]
    columns = {
        name: np.concatenate([np.empty(0, kind), *(events.columns.pop(name) for events in tables)])
        for name, kind in ({"people": np.int32} | ENTRIES).items()
    }
    if (columns["people"][1:] < columns["people"][:-1]).any():
        order = columns["people"].argsort(kind="stable")
        for name in columns:
            columns[name] = columns[name][order]
    size, done = len(columns["people"]), 0
    edges = columns["people"].searchsorted(np.arange(0, len(people) + BLOCK, BLOCK, dtype=np.int32))
    for at in track("Sorting ratings", range(len(edges) - 1)):
        block = {name: column[edges[at] : edges[at + 1]] for name, column in columns.items()}
        block = by_person(once_each(by_person(block, "films")), "times")
        for name, column in block.items():
            columns[name][done : done + len(column)] = column
        done += len(block["films"])
    if done < size:
        report.append(f"Merged {size - done:,} repeats of a person and film: the latest rating counts.")
    starts = columns["people"][:done].searchsorted(np.arange(len(people) + 1, dtype=np.int32)).astype(np.int64)
    return Ratings(Texts.of(people), starts, *(columns[name][:done] for name in ENTRIES))


def by_person(block: dict[str, Array], name: str) -> dict[str, Array]:
    """Each person's rows in the order of one column, keeping the order of ties."""
    person = (block["people"] % BLOCK).astype(np.int64)
    first = starts_of(np.bincount(person))[person]
    place = np.arange(len(person)) - first
    if place.max(initial=0) < 2**20:  # sorting packed numbers is several times quicker than finding an order
        packed = (person << 52) | (block[name].astype(np.int64) << 20) | place
        order = first + (np.sort(packed) & (2**20 - 1))
    else:
        order = np.lexsort((block[name], person))
    return {name: column[order] for name, column in block.items()}


def once_each(block: dict[str, Array]) -> dict[str, Array]:
    """From rows in order of person and film: the latest stars count, and events without stars add up as plays."""
    again = (np.diff(block["people"]) == 0) & (np.diff(block["films"]) == 0)
    if not again.any():
        return block
    pair, firsts = np.append(0, (~again).cumsum()), np.flatnonzero(np.append(True, ~again))
    order = np.lexsort((block["times"], pair))
    stars, times, plays = (block[name][order] for name in ("stars", "times", "plays"))
    starless = np.isnan(stars)
    # An event at the very time of the one before it is a copy, and no second play.
    copy = np.append(False, again & (times[1:] == times[:-1]) & (times[1:] > 0) & starless[:-1])
    views = np.add.reduceat(np.where(starless & ~copy, plays, 0), firsts, dtype=np.int64)
    latest = np.maximum.reduceat(np.where(starless, -1, np.arange(len(stars))), firsts)
    return {
        "people": block["people"][firsts],
        "films": block["films"][firsts],
        "stars": np.append(stars, np.float32(np.nan))[latest],
        "times": np.maximum.reduceat(times, firsts),
        "plays": np.maximum(views, np.maximum.reduceat(plays, firsts)).clip(1, 255).astype(np.uint8),
    }
