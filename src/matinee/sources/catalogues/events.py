"""A table of ratings, views or purchases, as arrays.

Clean columns are read at once by DuckDB. Any other has each of its distinct cells read in Python.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from matinee.data import opinions
from matinee.data.arrays import Array
from matinee.data.entries import MAX_PLAYS
from matinee.sources.catalogues.parts import Part, part_of
from matinee.sources.tables import cells, conduct, dates, values
from matinee.sources.tables.columns import Fields, Roles
from matinee.sources.tables.headings import OF_A_PERSON, TIMES
from matinee.sources.tables.scales import UNREADABLE, Scale, Tally
from matinee.sources.tables.sql import quoted
from matinee.sources.tables.table import Table

EMPTY = -1  # in an array: a cell with nothing in it
ODD = -2  # and one that DuckDB could not read
NOT_OF_FILMS = (*OF_A_PERSON, "average", "type", "episode", "tags", "votes")
SHIFT = 2_147_483_600  # taken off times, so that they fit signed 32 bits as the other columns do
WHOLE = "CASE WHEN try_cast({0} AS UINTEGER) < 2e7 AND try_cast({0} AS UINTEGER)::VARCHAR = {0} THEN {0}::INTEGER END"
SECONDS = """CASE WHEN try_cast({0} AS BIGINT) BETWEEN 100000000 AND 4000000000 OR {0} = '0' THEN {0}::BIGINT
    WHEN try_cast({0} AS BIGINT) BETWEEN 1e11 AND 4e12 THEN {0}::BIGINT // 1000
    WHEN try_cast({0} AS BIGINT) BETWEEN 1e17 AND 4e18 THEN {0}::BIGINT // 1000000000
    WHEN regexp_full_match({0}, '(19[7-9]|20\\d)\\d-\\d\\d-\\d\\d([T ][\\d:.]+(Z|[+]00(:00)?| UTC)?)?')
    THEN floor(epoch(try_cast({0} AS TIMESTAMP)))::BIGINT END"""
# SQL that reads a clean column in one pass, and the type that it gives.
QUICK = {
    "user": (WHOLE, "INTEGER"),
    "film": (WHOLE, "INTEGER"),
    "rating": ("CASE WHEN try_cast({0} AS FLOAT) BETWEEN 0 AND 1e6 THEN {0}::FLOAT END", "FLOAT"),
    "time": (f"({SECONDS}) - {SHIFT}", "INTEGER"),
    "plays": (WHOLE, "INTEGER"),
}
# Why a row without stars is skipped, by what it says.
NO_VIEWINGS: dict[opinions.Event, str] = {
    "abandoned": "of films that were abandoned",
    "watchlist": "of films that are still to be seen",
    "ignore": "of events that are no viewings",
}


@dataclass(eq=False)
class Events:
    part: Part  # the films
    people: list[str]
    columns: dict[str, Array]  # `people` and `films` are places in the two above
    names: list[str]  # the films, as the table calls them


def tally(roles: Roles) -> Tally:
    """How often each cell occurs among a table's ratings."""
    cell = f"trim({quoted(roles.column('rating'))})"
    return dict(roles.table.query(f"SELECT {cell}, count(*) FROM {roles.table.view} WHERE {cell} != '' GROUP BY 1"))


def load(roles: Roles, report: list[str], scale: Scale | None = None) -> Events:
    """Without a `scale`, the table's own ratings settle it."""
    table = roles.table
    log = Log(roles)
    people, person = log.identities("user")
    names, film = log.identities("film")
    is_unnamed = (person < 0) | (film < 0)
    stars = np.full(len(person), np.nan, np.float32)
    if "rating" in roles:
        stars, scale = log.stars(scale, ~is_unnamed)
    notes = table.skipped_as_broken()
    unnamed = np.flatnonzero(is_unnamed)
    is_blank = (person[unnamed] < 0) & (film[unnamed] < 0) & np.isnan(stars[unnamed])
    notes += table.skipped(unnamed[~is_blank], "without a person or a film")
    is_skipped = is_unnamed
    for why, is_bad in log.faults(stars).items():
        bad = np.flatnonzero(is_bad)
        notes += table.skipped(bad[~is_skipped[bad]], why)
        is_skipped[bad] = True
    columns = {"people": person, "films": film, "stars": stars, "times": log.times(notes), "plays": log.plays()}
    if is_skipped.any():
        columns = {name: array[~is_skipped] for name, array in columns.items()}
        people, columns["people"] = used(people, columns["people"])
        names, columns["films"] = used(names, columns["films"])
    report.append(f"{table.path}: read {len(columns['films']):,} ratings by {len(people):,} people.")
    report += [roles.described(scale), *notes]
    return Events(log.films(names), people, columns, names)


class Log:
    """A table of ratings, column by column. Each method gives an array with an item for each row."""

    def __init__(self, roles: Roles) -> None:
        self.roles = roles
        self.table = roles.table
        self.sql = _cell_expressions(roles)
        picks = []
        for name, cell in self.sql.items():
            read, kind = QUICK[name]
            value = f"CASE WHEN ({cell}) IS NULL THEN {EMPTY} ELSE coalesce({read.format(f'({cell})')}, {ODD}) END"
            picks.append(f"({value})::{kind} AS {quoted(name)}")
        self.quick = self.table.query_arrays(f"SELECT {', '.join(picks)} FROM {self.table.view}")
        self.size = len(self.quick["user"])

    def identities(self, name: str) -> tuple[list[str], Array]:
        """The different people or films, and which of them each row has."""
        numbers = self.quick.pop(name)
        if not (numbers == ODD).any():
            kept, codes = used(range(numbers.max(initial=0) + 1), numbers)
            return list(map(str, kept)), codes
        texts, codes = distinct(self.table, self.sql[name])
        texts = values.plain_ids(texts)
        field = self.roles.key if name == "film" else name
        missing = {"", "NULL", "N/A", "#N/A"} if field == "title" else values.NO_IDS
        names = in_order(set(texts) - missing - {self.roles.heading(field)})
        place = {each: at for at, each in enumerate(names)}
        return names, np.array([*(place.get(text, EMPTY) for text in texts), EMPTY], np.int32)[codes]

    def stars(self, scale: Scale | None, is_counted: Array) -> tuple[Array, Scale]:
        """The stars and their scale. Only the marked rows have a say in it, since a row of totals would change it."""
        scores = self.quick.pop("rating")
        column = self.roles.rating_column()
        if (scores == ODD).any():
            texts, codes = distinct(self.table, self.sql["rating"])
            counts = np.bincount(codes[is_counted & (codes >= 0)], minlength=len(texts)).tolist()
            scale = scale or column.scale(_summed(texts, counts))
            return np.array([*map(scale.read, texts), np.nan], np.float32)[codes], scale
        if not scale:
            marks, mark_counts = np.unique(scores if is_counted.all() else scores[is_counted], return_counts=True)
            is_given = marks != EMPTY
            scale = column.scale(_summed(list(map(str, marks[is_given])), mark_counts[is_given].tolist()))
        scores[scores == EMPTY] = np.nan
        return scale.stars(scores), scale

    def faults(self, stars: Array) -> dict[str, Array]:
        """The rows to skip, by why. Likes and dislikes are written into `stars` on the way."""
        faults = {"with no valid rating": stars == UNREADABLE}
        if "type" in self.roles:
            faults["of television and other media"] = self._read("type", lambda texts: map(cells.medium, texts)) != ""
        names = [name for name in conduct.FIELDS if name in self.roles]
        if not names:
            return faults
        events = np.maximum.reduce([self._events(name) for name in names])
        is_unrated = np.isnan(stars)
        for rank, event in enumerate(opinions.PRECEDENCE):
            if event in NO_VIEWINGS:
                faults[NO_VIEWINGS[event]] = is_unrated & (events == rank)
            elif event in opinions.EVENT_STARS:
                stars[is_unrated & (events == rank)] = opinions.EVENT_STARS[event]
        return faults

    def _events(self, name: str) -> Array:
        """As places in `opinions.PRECEDENCE`."""
        return self._read(
            name, lambda texts: map(opinions.PRECEDENCE.index, conduct.events_of(self.roles, name, texts))
        )

    def _read(self, name: str, read: Callable[[list[str]], Any]) -> Array:
        """A field, by reading each of its distinct cells once."""
        texts, codes = distinct(self.table, quoted(self.roles.column(name)))
        return np.array(list(read([*texts, ""])))[codes]

    def plays(self) -> Array:
        if "plays" not in self.sql:
            return np.ones(self.size, np.uint8)
        plays = self.quick.pop("plays")
        if (plays == ODD).any():
            plays = self._read("plays", lambda texts: (cells.votes(text) or 1 for text in texts))
        return np.asarray(plays.clip(1, MAX_PLAYS), np.uint8)

    def times(self, report: list[str]) -> Array:
        if "time" not in self.sql:
            return np.zeros(self.size, np.uint32)
        shifted = self.quick.pop("time")
        if not (shifted == ODD).any():
            is_empty = shifted == EMPTY
            times: Array = shifted.view(np.uint32)
            times += np.uint32(SHIFT)
            times[is_empty] = 0
            return times
        table = self.table
        texts, codes = distinct(table, self.sql["time"])
        found = dates.seconds(texts, table.path, self.roles.reading.dates)
        undated = (text for text, time in zip(texts, found, strict=True) if not time)
        if odd := [text for text in undated if text not in ("0", *table.header) and not values.is_blank(text)]:
            report.append(f"{table.path}: {len(odd):,} different cells such as {min(odd)[:40]!r} are not dates.")
        return np.array([*found, 0], np.uint32)[codes]

    def films(self, names: list[str]) -> Part:
        """The rated films, with whatever the rows say of them."""
        fields = film_fields(self.roles)
        columns = [column for columns in fields.values() for column in columns]
        raw = {columns[0]: names}
        if columns[1:]:
            film = self.sql["film"]
            facts = ", ".join(f"min({quoted(column)})" for column in columns)
            query = f"SELECT {film}, {facts} FROM {self.table.view} WHERE {film} NOTNULL GROUP BY 1 ORDER BY 1"
            rows = self.table.query(query)
            by_name = dict(zip(values.plain_ids([row[0].strip() for row in rows]), rows, strict=True))
            for at, column in enumerate(columns, 1):
                raw[column] = [(by_name[name][at] or "").strip() for name in names]
        part = part_of(self.table, fields, raw)
        part.rated = True
        return part


def film_fields(roles: Roles) -> Fields:
    """The fields of a table of ratings that speak of the film."""
    return {name: columns for name, columns in roles.fields.items() if name not in NOT_OF_FILMS}


def _cell_expressions(roles: Roles) -> dict[str, str]:
    """SQL for a row's person, film, rating, time and plays. Some are made of two columns."""

    def cell(name: str) -> str:
        return quoted(roles.column(name))

    sql = {name: cell(name) for name in ("user", "rating", "plays") if name in roles}
    sql["film"] = cell(roles.key)
    if "account" in roles:
        sql["user"] = f"trim({cell('account')}) || '-' || trim({cell('user')})"
    if roles.key == "title" and "year" in roles:
        sql["film"] += f" || chr(9) || coalesce({cell('year')}, '')"
    if times := [cell(name) for name in TIMES if name in roles]:
        sql["time"] = f"coalesce({', '.join(times)})" if times[1:] else times[0]
    if times and "clock" in roles:
        sql["time"] += f" || coalesce(' ' || {cell('clock')}, '')"
    return sql


def _summed(texts: Sequence[str], counts: Sequence[int]) -> Tally:
    summed: dict[str, int] = {}
    for text, count in zip(texts, counts, strict=True):
        if count:
            summed[text] = summed.get(text, 0) + count
    return summed


def distinct(table: Table, cell: str) -> tuple[list[str], Array]:
    """A column's different cells, and which of them each row has."""
    table.query(f"CREATE OR REPLACE TYPE cells AS ENUM (SELECT DISTINCT {cell} FROM {table.view} WHERE {cell} NOTNULL)")
    texts = [text.strip() for text in table.query("SELECT enum_range(NULL::cells)")[0][0] or []]
    codes = f"SELECT coalesce(enum_code(({cell})::cells)::INTEGER, {EMPTY}) AS code FROM {table.view}"
    return texts, table.query_arrays(codes)["code"]


def in_order(names: set[str]) -> list[str]:
    """Numbers by their size, then text."""
    return sorted(names, key=lambda name: (len(name) if name.isdecimal() else np.inf, name))


def used(names: Sequence[Any], codes: Array) -> tuple[list[Any], Array]:
    """Only the names that some row has, and the codes to match."""
    present = np.zeros(len(names) + 1, bool)
    present[codes] = True
    place = np.append(present[:-1].cumsum(dtype=np.int32) - 1, np.int32(EMPTY))
    return [names[at] for at in np.flatnonzero(present[:-1]).tolist()], place[codes]
