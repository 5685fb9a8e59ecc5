"""The SQL database of what people tell us: SQLite in the data folder, or PostgreSQL. Both run the same statements."""

import re
import sqlite3
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from functools import partial
from pathlib import Path
from typing import Any

from matinee.data.errors import MatineeError, UnavailableError
from matinee.store.location import location
from matinee.store.migrations import MIGRATIONS

Row = tuple[Any, ...]
LOCK_TIMEOUT_S = 20  # seconds to wait for another writer
QUICK = 2  # seconds to wait for PostgreSQL to answer a trivial statement
LONGEST_TEXT = 300  # of a title; PostgreSQL cannot index much more
IDLE = 16  # connections kept open


class SQLite:
    """With a rollback journal, not WAL, so that reading writes nothing and deleted rows linger nowhere."""

    error: type[Exception] = sqlite3.Error
    mark = "?"
    begin = "BEGIN IMMEDIATE"
    has_schema = "SELECT 1 FROM sqlite_master WHERE name = 'matinee_schema'"

    def __init__(self, path: Path) -> None:
        self.path = path.absolute()

    def identity(self) -> int | None:
        """Changes when the file is replaced, and is None while there is none."""
        try:
            return self.path.stat().st_ino
        except OSError:
            return None

    def create(self) -> None:
        self.path.parent.mkdir(parents=True, exist_ok=True)
        with suppress(FileExistsError):
            self.path.touch(0o600, exist_ok=False)

    def connect(self) -> Any:
        uri = f"{self.path.as_uri()}?mode=rw"
        connection = sqlite3.connect(uri, LOCK_TIMEOUT_S, uri=True, isolation_level=None, check_same_thread=False)
        connection.executescript("PRAGMA synchronous = EXTRA; PRAGMA fullfsync = ON; PRAGMA secure_delete = ON")
        return connection

    def hurried(self, connection: Any) -> AbstractContextManager[None]:
        return nullcontext()  # a file does not freeze

    def explain(self, error: Exception) -> MatineeError:
        if isinstance(error, OSError) or re.search("locked|disk is full|I/O|readonly|unable to open", str(error)):
            return UnavailableError(
                f"Cannot use {self.path}: {getattr(error, 'strerror', error)}. Nothing was changed. "
                "Try again with free disk space, or set MATINEE_HOME to a folder you can write to."
            )
        return UnavailableError(
            f"{self.path} is damaged: {error}. Restore it from a backup, or move it away to start anew."
        )


class PostgreSQL:
    mark = "%s"
    # Writers take turns, as in SQLite, so that what a transaction has read stays true until it commits.
    begin = f"BEGIN; SET LOCAL lock_timeout = '{LOCK_TIMEOUT_S}s'; SELECT pg_advisory_xact_lock(1835103337)"
    # Not `to_regclass`, whose cache misses a table that another writer made while we waited for our turn.
    has_schema = """SELECT 1 FROM pg_tables
        WHERE tablename = 'matinee_schema' AND schemaname = ANY(current_schemas(false))"""

    def __init__(self, url: str) -> None:
        try:
            import psycopg
        except ImportError:
            raise MatineeError('PostgreSQL needs an extra. In the clone, run: pip install ".[postgres]"') from None
        self._url, self._driver = url, psycopg
        self.error: type[Exception] = psycopg.Error

    def identity(self) -> int | None:
        return 0

    def create(self) -> None:
        """The database is its administrator's to create."""

    def connect(self) -> Any:
        prompt = {"connect_timeout": 2, "tcp_user_timeout": 5000, "keepalives_idle": 2, "keepalives_interval": 1}
        settings: dict[str, Any] = prompt | self._driver.conninfo.conninfo_to_dict(self._url)
        settings["client_encoding"] = "utf8"
        return self._driver.connect(autocommit=True, **settings)

    @contextmanager
    def hurried(self, connection: Any) -> Iterator[None]:
        connection.wait = partial(connection.wait, timeout=QUICK)
        try:
            yield
        finally:
            del connection.wait

    def explain(self, error: Exception) -> MatineeError:
        # Before there is a connection, the driver's words may quote any part of the URL, the password included.
        if cause := getattr(getattr(error, "diag", None), "message_primary", None):
            return UnavailableError(f"PostgreSQL says: {cause}.")
        known = re.search("authentication failed|no password supplied|does not exist|too many|timeout", str(error))
        return UnavailableError(
            f"Cannot reach PostgreSQL{f' ({known[0]})' if known else ''}. Check that it is running, and that "
            "MATINEE_DATABASE reads postgresql://USER:PASSWORD@HOST/NAME with special characters percent-encoded."
        )


class Session:
    """One connection. Statements take `?` for their values on either engine."""

    def __init__(self, engine: SQLite | PostgreSQL) -> None:
        self.engine, self.identity, self.connection = engine, engine.identity(), engine.connect()
        self.current = False  # whether the schema is known to be this version's

    def run(self, sql: str, *values: Any) -> list[Row]:
        cursor = self.connection.execute(sql.replace("?", self.engine.mark), values or ())
        return list(cursor.fetchall()) if cursor.description else []

    def many(self, sql: str, rows: Iterable[Sequence[Any]]) -> None:
        self.connection.cursor().executemany(sql.replace("?", self.engine.mark), rows)

    def version(self) -> int:
        there = self.current or self.run(self.engine.has_schema)
        version: int = self.run("SELECT version FROM matinee_schema")[0][0] if there else 0
        refuse_newer(version, "The profile database")
        self.current = version == len(MIGRATIONS)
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
        self._idle: list[Session] = []
        where = where or location()
        if isinstance(where, str) and not where.startswith(("postgresql://", "postgres://")):
            raise MatineeError("MATINEE_DATABASE must start with postgresql://. Unset it to use SQLite.")
        self.engine = PostgreSQL(where) if isinstance(where, str) else SQLite(where)
        self._turn = threading.Lock()  # SQLite's own waiting is by sleeping, and can starve a thread

    def read(self, sql: str, *values: Any, quick: bool = False) -> list[Row]:
        """The rows of one statement; none while nothing has ever been written.

        A `quick` one is given up on soon, which is the only way to tell that a server has frozen.
        """
        if self.engine.identity() is None:
            return []

        def query(session: Session) -> list[Row] | None:
            if not session.current and not session.version():
                return []
            with self.engine.hurried(session.connection) if quick else nullcontext():
                return session.run(sql, *values) if session.current else None

        with self._session(query) as (_, rows):
            if rows is not None:
                return list(rows)
        with self.write() as session:  # the schema is older, and writing brings it up to date
            return session.run(sql, *values)

    @contextmanager
    def write(self) -> Iterator[Session]:
        """One transaction, which is on disk when the block ends, and leaves no trace if the block raises."""
        try:
            self.engine.create()
        except OSError as error:
            raise self.engine.explain(error) from None
        turn = self._turn if isinstance(self.engine, SQLite) else nullcontext()
        with turn, self._session(lambda session: session.run(self.engine.begin)) as (session, _):
            session.migrate()
            yield session
            session.run("COMMIT")

    def close(self) -> None:
        with suppress(IndexError):
            while True:
                self._idle.pop().connection.close()

    __del__ = close

    @contextmanager
    def _session(self, first: Callable[[Session], Any]) -> Iterator[tuple[Session, Any]]:
        """A connection on which `first` has worked, and its result. Closing it after an error rolls back."""
        session = None
        try:
            with suppress(IndexError):
                session = self._idle.pop()
            if session is not None:
                try:
                    if session.identity != self.engine.identity():
                        raise self.engine.error
                    result = first(session)
                except self.engine.error:  # kept from before a restart: try once on a new one
                    session.connection.close()
                    session = None
                    self.close()  # the others are no better
            if session is None:
                session = Session(self.engine)
                result = first(session)
            yield session, result
            if len(self._idle) < IDLE:
                self._idle.append(session)
                session = None
        except self.engine.error as error:
            raise self.engine.explain(error) from None
        finally:
            if session is not None:
                session.connection.close()


def insert(table: str, columns: Sequence[str]) -> str:
    return f"INSERT INTO {table} ({', '.join(columns)}) VALUES ({', '.join('?' * len(columns))})"


def storable(text: str) -> str:
    """Text that either engine can hold and index."""
    return text[:LONGEST_TEXT].replace("\0", "").encode(errors="replace").decode()


def refuse_newer(version: int, what: str) -> None:
    if version > len(MIGRATIONS):
        raise MatineeError(f"{what} is from a newer Matinee (schema {version}). Upgrade Matinee to use it.")
