"""The SQL database of what people tell us: SQLite in the data folder, or PostgreSQL. Both run the same statements."""

import weakref
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import Any, TypeVar

from matinee.data.errors import MatineeError
from matinee.store.engines import PostgreSQL, SQLite
from matinee.store.location import location
from matinee.store.migrations import MIGRATIONS

Row = tuple[Any, ...]
T = TypeVar("T")
LONGEST_TEXT = 300  # of a title; PostgreSQL cannot index much more


class Session:
    """One connection. Statements take `?` for their values on either engine."""

    def __init__(self, engine: SQLite | PostgreSQL, connection: Any) -> None:
        self.engine = engine
        self.connection = connection

    def run(self, sql: str, *values: Any) -> list[Row]:
        cursor = self.connection.execute(sql.replace("?", self.engine.placeholder), values)
        return list(cursor.fetchall()) if cursor.description else []

    def many(self, sql: str, rows: Iterable[Sequence[Any]]) -> None:
        self.connection.cursor().executemany(sql.replace("?", self.engine.placeholder), rows)

    def version(self) -> int:
        """Of the schema; 0 while there is none."""
        if not self.run(self.engine.has_schema):
            return 0
        version: int = self.run("SELECT version FROM matinee_schema")[0][0]
        refuse_newer(version, "The profile database")
        return version

    def migrate(self, version: int | None = None) -> None:
        """Bring the schema up to a version, by default the latest."""
        for number in range(self.version(), version or len(MIGRATIONS)):
            for statement in MIGRATIONS[number]:
                self.run(statement)
            self.run("UPDATE matinee_schema SET version = ?", number + 1)


class Database:
    """Safe to share between threads. Nothing is opened before it is needed, and only writing creates anything."""

    def __init__(self, where: str | Path | None = None) -> None:
        """`where` is a PostgreSQL URL or the Path of a SQLite file; else MATINEE_DATABASE; else the data folder."""
        where = where or location()
        if isinstance(where, str) and not where.startswith(("postgresql://", "postgres://")):
            raise MatineeError("MATINEE_DATABASE must start with postgresql://. Unset it to use SQLite.")
        self.engine = PostgreSQL(where) if isinstance(where, str) else SQLite(where)
        self._up_to_date: weakref.WeakSet[Any] = weakref.WeakSet()  # connections that have seen the latest schema
        weakref.finalize(self, self.engine.close)

    def read(self, sql: str, *values: Any, quick: bool = False) -> list[Row]:
        """The rows of one statement; none while nothing has ever been written.

        A `quick` one is given up on soon, which is the only way to tell that a server has frozen.
        """
        if self.engine.identity() is None:
            return []

        def query(session: Session) -> list[Row] | None:
            """None if the schema is an older one."""
            with self.engine.hurried(session.connection) if quick else nullcontext():
                if session.connection not in self._up_to_date:
                    version = session.version()
                    if version < len(MIGRATIONS):
                        return None if version else []
                    self._up_to_date.add(session.connection)
                return session.run(sql, *values)

        with self._session(query) as (session, rows):
            if rows is not None:
                return rows
            if isinstance(self.engine, SQLite) and self.engine.is_read_only():
                copy = Session(self.engine, self.engine.copy_in_memory(session.connection))
                copy.migrate()
                return copy.run(sql, *values)
        with self.write() as session:  # which brings the schema up to date
            return session.run(sql, *values)

    @contextmanager
    def write(self) -> Iterator[Session]:
        """One transaction, which is on disk when the block ends, and leaves no trace if the block raises."""
        try:
            self.engine.create()
        except OSError as error:
            raise self.engine.explain(error) from None
        with self.engine.writers_turn, self._session(lambda session: session.run(self.engine.begin)) as (session, _):
            session.migrate()
            yield session
            session.run("COMMIT")

    def close(self) -> None:
        self.engine.close()

    @contextmanager
    def _session(self, first: Callable[[Session], T], retry: bool = True) -> Iterator[tuple[Session, T]]:
        """A session in which `first` has worked, and its result.

        A kept connection may be from before the server restarted. Then `first` is tried once more, on a new one.
        """
        try_again = False
        try:
            with self.engine.connection() as connection:
                session = Session(self.engine, connection)
                try:
                    result = first(session)
                except self.engine.error:
                    try_again = retry and self.engine.is_lost(connection)
                    raise
                yield session, result
        except self.engine.error as error:
            if not try_again:
                raise self.engine.explain(error) from None
        if try_again:
            with self._session(first, retry=False) as started:
                yield started


def insert(table: str, columns: Sequence[str]) -> str:
    return f"INSERT INTO {table} ({', '.join(columns)}) VALUES ({', '.join('?' * len(columns))})"


def storable(text: str) -> str:
    """Text that either engine can hold and index."""
    return text[:LONGEST_TEXT].replace("\0", "").encode(errors="replace").decode()


def refuse_newer(version: int, what: str) -> None:
    if version > len(MIGRATIONS):
        raise MatineeError(f"{what} is from a newer Matinee (schema {version}). Upgrade Matinee to use it.")
