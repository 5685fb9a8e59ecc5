"""Exports and lists of films, as entries."""

from collections import Counter
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal, cast

from matinee.data.entries import Entry, Kind
from matinee.data.errors import AmbiguousError, MatineeError
from matinee.data.home import Place
from matinee.data.reading import ReadOptions, ambiguous
from matinee.sources.histories import lines, services
from matinee.sources.histories.agreement import agreed, with_episodes
from matinee.sources.histories.records import Record, RecordReader, Rows, rows_of
from matinee.sources.histories.services import EXPECTED, PLAIN, SERVICES, Meaning, Service
from matinee.sources.histories.shelf import Shelved, broken_notes, shelf
from matinee.sources.tables import conduct, limits, questions
from matinee.sources.tables.columns import Roles, named_fields, roles_of
from matinee.sources.tables.reader import opened
from matinee.sources.tables.scales import is_rating
from matinee.sources.tables.sql import quoted
from matinee.sources.tables.table import Table, located

# What a file is read for. An import must know everything. A history that is used once has been called one by the
# user. Of a list, only the films matter.
Purpose = Literal["import", "history", "list"]
MAX_ROWS = 100_000  # of a history: a film a day, for nearly three centuries
MAX_LIST_ROWS = 1_000_000
PEOPLE_OFFERED = 50
# Fields that help to tell what a table is, and that a history has no other use for.
UNREAD = (
    *("genres", "director", "crew", "cast", "keywords", "tags", "overview", "tagline", "series", "certificate"),
    *("poster", "runtime", "votes", "review", "languages", "url", "account"),
)


@dataclass(frozen=True)
class History:
    service: str  # for a plain list or a folder of films, its own name
    entries: list[Entry]  # one for each row; rows about one film agree on its stars, time and plays
    notes: list[str]  # how its columns were read, what could not be read, and where

    @property
    def is_watchlist(self) -> bool:
        return all(entry.kind == "watchlist" for entry in self.entries)


def read_history(path: Place, reading: ReadOptions | None = None, purpose: Purpose = "import") -> History:
    """A file, folder or zip. Raises `AmbiguousError` where it can be read in several ways."""
    path = Path(path).expanduser()
    reading = reading or ReadOptions()
    if path.is_dir() and (shelved := shelf(path)):
        return _of_shelf(path.absolute().name, shelved, reading, purpose)
    notes: list[str] = []
    with opened([path], notes, limits=limits.HISTORY, select=services.worth_opening) as tables:
        named_fields(reading, tables, must_exist=purpose == "import")
        service, own = _recognised(tables, reading)
        records = HistoryReader(service, reading, purpose, notes).records(own)
    if not records:
        raise MatineeError(" ".join([f"There are no films in {path.name}.", *notes[:1], EXPECTED]))
    entries = agreed(records)
    if service.name == "Netflix":
        entries = with_episodes(entries)
    return History(path.absolute().name if service.name == PLAIN.name else service.name, entries, notes)


def _of_shelf(name: str, films: list[Shelved], reading: ReadOptions, purpose: Purpose) -> History:
    """With `.nfo` files, a history is what they say was played or rated. Without, it is every film."""
    notes = broken_notes(films)
    if purpose == "list" or reading.kind == "watchlist" or not any(film.nfo for film in films):
        kind = cast(Kind, reading.kind or "watched")
        return History(name, [replace(film.entry, kind=kind) for film in films], notes)
    if reading.kind:
        return History(name, [film.viewing or film.entry for film in films], notes)
    seen = [film.viewing for film in films if film.viewing]
    if not seen:
        raise MatineeError(
            f"The .nfo files in {name} mark none of its {len(films):,} films as played or rated. "
            "To take them all as seen, add --as watched."
        )
    return History(
        name, seen, [*notes, f"Its .nfo files mark {len(seen):,} of {len(films):,} films as played or rated."]
    )


def read_list(
    path: Place, prefer: Kind | None = None, notes: list[str] | None = None, reading: ReadOptions | None = None
) -> list[Entry]:
    """The films that a file names; only those of the preferred kind, if it has any. Problems are added to `notes`."""
    history = read_history(path, reading, "list")
    if notes is not None:
        notes += history.notes
    return [entry for entry in history.entries if entry.kind == prefer] or history.entries


def _recognised(tables: list[Table], reading: ReadOptions) -> tuple[Service, list[Roles]]:
    """The service that wrote these tables, and the roles in those that are worth reading."""
    for service in SERVICES:
        if own := [table for table in tables if service.wrote(set(table.columns))]:
            return service, [roles_of(table, reading, service.fields, is_history=True) for table in own]
    every = [roles_of(table, reading, is_history=True) for table in tables]
    return PLAIN, list(filter(questions.is_about_films, every)) or every


@dataclass
class HistoryReader:
    service: Service
    reading: ReadOptions
    purpose: Purpose
    notes: list[str]

    def records(self, tables: list[Roles]) -> list[Record]:
        is_alone = len(tables) == 1
        meanings = [(roles, self.service.meaning(roles.table, is_alone)) for roles in tables]
        wanted = [(roles, meaning) for roles, meaning in meanings if meaning]
        self._check_size([roles for roles, _ in wanted])
        rows = [self._rows(roles) for roles, _ in wanted]
        records = []
        for (roles, meaning), own in zip(wanted, self._of_one_person(rows), strict=True):
            settled = self._settled(roles, meaning, own, is_alone)
            reader = RecordReader(roles, self.service, settled, own, self.notes)
            records += reader.records()
            if own and self.service is PLAIN and self.purpose != "list":
                self._describe(reader)
        return records

    def _check_size(self, tables: list[Roles]) -> None:
        """Before any row is held. Parquet can keep any number of long cells in a few bytes."""
        most = MAX_LIST_ROWS if self.purpose == "list" else MAX_ROWS
        rows = 0
        size = 0
        for table in (roles.table for roles in tables):
            lengths = ", ".join(f"strlen({quoted(column)})" for column in table.columns)
            first = f"SELECT list_sum([{lengths}]) AS size FROM {table.view} WHERE size > 0 LIMIT {most + 1}"
            [(more_rows, more_size)] = table.query(f"SELECT count(*), coalesce(sum(size), 0) FROM ({first})")
            rows += more_rows
            size += more_size
            if rows > most:
                raise limits.too_many(table.path, most, "rows for a history or list")
            if size > limits.HISTORY.total_bytes:
                raise limits.too_big(table.path, limits.HISTORY.total_bytes)

    def _rows(self, roles: Roles) -> Rows:
        table = roles.table
        if self.service is PLAIN and not roles.key:
            self._check_is_headerless(roles)
            roles.fields.clear()
            return lines.rows_of(table, bare_ids=self.purpose == "list")
        if self.service is PLAIN:
            self._question(roles)
        if "imdb" not in roles and "url" in roles.unused and any("imdb.com/" in url for url in roles.filled("url")):
            roles.fields["imdb"] = ["url"]
        for name in UNREAD:
            roles.fields.pop(name, None)
        rows = rows_of(roles)
        if broken := table.broken():
            self.notes.append(f"{table.path}, {located(broken)}: skipped, as the cells do not fit the header.")
        return rows

    def _question(self, roles: Roles) -> None:
        if not questions.is_about_films(roles):
            raise questions.not_about_films(roles)
        if self.purpose != "list":
            questions.check_whose(roles)
            questions.check_opinions(roles)
            questions.check_own_rating(roles)
            return
        for name in ("rating", *conduct.FIELDS):
            if name not in ("event", "seen", "watchlist") or not _is_understood(roles, name):
                roles.fields.pop(name, None)

    @staticmethod
    def _check_is_headerless(roles: Roles) -> None:
        table = roles.table
        if len(table.columns) == 1 or not roles.has_any(("year", "rating")):
            return
        problem = f"{table.path} has no column of titles or ids."
        worded = [table.heading(column) for column in roles.unused if not all(map(is_rating, roles.filled(column)))]
        if not worded:
            raise MatineeError(f"{problem} {EXPECTED}")
        raise ambiguous(f"{problem} Which holds the titles?", "columns", {f"title={each}": each for each in worded})

    def _of_one_person(self, tables: list[Rows]) -> list[Rows]:
        """Only the rows of the person who was asked for, where the rows say whose they are."""
        people = Counter(row["user"] for rows in tables for row in rows.values() if "user" in row)
        whose = self.reading.whose
        if not people or (whose is None and (len(people) == 1 or self.purpose == "list")):
            return tables
        names = [name for name, _ in people.most_common(PEOPLE_OFFERED)]
        if whose is None:
            question = f"This history is of {len(people):,} people. Whose rows are wanted?"
            raise ambiguous(question, "whose", {name: name for name in names})
        if whose not in people:
            whose = next((name for name in people if name.casefold() == whose.strip().casefold()), None)
        if whose is None:
            raise MatineeError(f"Nobody is called {self.reading.whose!r} here. There are: {', '.join(names)[:500]}.")
        self.notes.append(f"Took the {people[whose]:,} rows of {whose}, of {people.total():,}.")
        return [{at: row for at, row in rows.items() if row.get("user", whose) == whose} for rows in tables]

    def _settled(self, roles: Roles, meaning: Meaning, rows: Rows, is_alone: bool) -> Meaning:
        """Whether a list is of films seen or still to be seen, where neither its name nor its rows say."""
        kind = cast(Meaning | None, self.reading.kind)
        if kind and is_alone and self.purpose == "import" and (kind, meaning) != ("watched", "log"):
            return kind
        if meaning != "unknown":
            return meaning
        rows_say = roles.has_any(("event", "seen", "watchlist")) or all("rating" in row for row in rows.values())
        may_be_wanted = self.purpose == "import" or services.WANTED.search(services.file_name(roles.table))
        if kind or rows_say or self.purpose == "list" or not may_be_wanted:
            return kind or "watched"
        question = f"Does {roles.table.path} list films that you have seen, or films that you want to see?"
        raise ambiguous(question, "kind", {"watched": "films I have seen", "watchlist": "films I want to see"})

    def _describe(self, reader: RecordReader) -> None:
        """Say how a table of the person's own was read, unless it is nothing but titles and years."""
        roles = reader.roles
        if roles.fields and (roles.unused or not roles.fields.keys() <= {"title", "year"}):
            self.notes.append(roles.described(reader.scale))
        elif reader.scale and reader.scale.top != 5:
            self.notes.append(f"{roles.table.path}: the ratings are read as {reader.scale}.")


def _is_understood(roles: Roles, name: str) -> bool:
    if name not in roles:
        return False
    try:
        conduct.events_of(roles, name, roles.table.cells([roles.column(name)])[0])
    except AmbiguousError:
        return False
    return True
