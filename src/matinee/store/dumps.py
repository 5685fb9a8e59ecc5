"""The whole database as JSON Lines, for backups and for moving between SQLite and PostgreSQL."""

import json
import os
from collections import defaultdict
from collections.abc import Iterable
from functools import partial
from pathlib import Path

from matinee.data.errors import MatineeError
from matinee.store.database import Database, Row, Session, insert, refuse_newer
from matinee.store.engines import OWNER_ONLY
from matinee.store.migrations import MIGRATIONS, tables

TRANSIENT = ("matinee_uploads", "matinee_tastes")  # no part of a backup: files that wait to be saved, and a cache
Batches = dict[tuple[str, tuple[str, ...]], list[Row]]  # rows by their table and columns


def dump(database: Database) -> list[str]:
    """A heading line, then a line for each row."""
    rows = []
    if database.read("SELECT version FROM matinee_schema"):
        with database.write() as session:  # for one moment's view of all tables
            for table in _lasting_tables():
                cursor = session.connection.execute(f"SELECT * FROM {table}")
                columns = [column[0] for column in cursor.description]
                rows += [{"table": table, "row": dict(zip(columns, row, strict=True))} for row in cursor]
    heading = {"matinee": len(MIGRATIONS), "rows": len(rows)}
    return [json.dumps(line) for line in [heading, *rows]]


def dump_to(database: Database, path: Path) -> int:
    """Write a dump to a new file that only its owner can read, and give the number of rows."""
    lines = dump(database)  # first, so that a failure leaves no file behind
    with open(path, "x", encoding="utf-8", opener=partial(os.open, mode=OWNER_ONLY)) as file:
        file.writelines(f"{line}\n" for line in lines)
    return len(lines) - 1


def load(database: Database, lines: Iterable[str]) -> int:
    """Fill an empty database from a dump of any version, wholly or not at all, and give the number of rows."""
    try:
        version, batches = _parsed(lines)
    except (ValueError, KeyError, TypeError, AttributeError):
        raise MatineeError("This is not a whole dump of a Matinee database. Export it again.") from None
    with database.write() as session:
        if any(session.run(f"SELECT 1 FROM {table} LIMIT 1") for table in _lasting_tables()):
            raise MatineeError("This database is not empty. Load the dump into a new one, so that nothing is lost.")
        if version < len(MIGRATIONS):
            _start_again(session, version)
        for (table, columns), rows in batches.items():
            session.many(insert(table, columns), rows)
        session.migrate()
    return sum(map(len, batches.values()))


def _lasting_tables() -> list[str]:
    return [table for table in tables(len(MIGRATIONS)) if table not in TRANSIENT]


def _parsed(lines: Iterable[str]) -> tuple[int, Batches]:
    heading, *records = (json.loads(line) for line in lines if line.strip())
    version = heading["matinee"]
    refuse_newer(version, "The dump")
    if version < 1 or heading["rows"] != len(records):
        raise ValueError
    known = tables(version)
    batches: Batches = defaultdict(list)
    for record in records:
        columns = tuple(record["row"])
        if record["table"] not in known or not all(map(str.isidentifier, columns)):
            raise ValueError
        batches[record["table"], columns].append(tuple(record["row"].values()))
    return version, batches


def _start_again(session: Session, version: int) -> None:
    """Replace the empty tables with those of an earlier schema."""
    for table in [*tables(len(MIGRATIONS)), "matinee_schema"]:
        session.run(f"DROP TABLE {table}")
    session.migrate(version)
