"""What differs between SQLite and PostgreSQL: connecting, taking turns, and what their errors mean."""

import os
import re
import sqlite3
import threading
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from functools import partial
from pathlib import Path, PurePath
from typing import Any
from urllib.parse import quote

from matinee.data.errors import MatineeError, UnavailableError

LOCK_TIMEOUT_S = 20  # to wait for another writer
QUICK_TIMEOUT_S = 2  # for PostgreSQL to accept a connection, or to answer a trivial statement
POOL_TIMEOUT_S = 5  # to wait for a free connection
MAX_CONNECTIONS = 48  # one for each of a worker's threads; they are opened only as needed
WRITERS_LOCK = 1835103337  # the number of PostgreSQL's advisory lock; any would do
OWNER_ONLY = 0o600


def file_uri(path: PurePath) -> str:
    """SQLite refuses a host in a URI, so a Windows share is `file:////nas/films`, not `file://nas/films`."""
    name = quote(os.fsencode(path.as_posix()), safe="/:")
    return f"file://{name}" if name.startswith("/") else f"file:///{name}"


class _SQLiteConnection(sqlite3.Connection):
    identity: int | None = None  # of the file that it has open

    def __del__(self) -> None:
        self.close()  # its thread has ended


class SQLite:
    """With a rollback journal, not WAL, so that reading writes nothing and deleted rows linger nowhere."""

    error: type[Exception] = sqlite3.Error
    placeholder = "?"
    begin = "BEGIN IMMEDIATE"
    has_schema = "SELECT 1 FROM sqlite_master WHERE name = 'matinee_schema'"

    def __init__(self, path: Path) -> None:
        self.path = path.absolute()
        self._thread = threading.local()
        # SQLite's own waiting is by sleeping, and can starve a thread.
        self.writers_turn: AbstractContextManager[Any] = threading.Lock()

    def identity(self) -> int | None:
        """Changes when the file is replaced, and is None while there is none."""
        try:
            return self.path.stat().st_ino
        except OSError:
            return None

    def create(self) -> None:
        self.path.parent.mkdir(parents=True, exist_ok=True)
        with suppress(FileExistsError):
            self.path.touch(OWNER_ONLY, exist_ok=False)

    @contextmanager
    def connection(self) -> Iterator[Any]:
        """This thread's own. After an error it is closed, which rolls back."""
        connection = vars(self._thread).pop("connection", None)
        if connection is None or connection.identity != self.identity():
            connection = self._connect()
        try:
            yield connection
        except BaseException:
            connection.close()
            raise
        self._thread.connection = connection

    def _connect(self) -> _SQLiteConnection:
        identity = self.identity()
        connection = sqlite3.connect(
            f"{file_uri(self.path)}?mode=rw",
            LOCK_TIMEOUT_S,
            uri=True,
            isolation_level=None,
            check_same_thread=False,
            factory=_SQLiteConnection,
        )
        connection.identity = identity
        connection.executescript("PRAGMA synchronous = EXTRA; PRAGMA fullfsync = ON; PRAGMA secure_delete = ON")
        return connection

    def is_read_only(self) -> bool:
        return not (os.access(self.path, os.W_OK) and os.access(self.path.parent, os.W_OK))

    def copy_in_memory(self, connection: Any) -> Any:
        copy = sqlite3.connect(":memory:", isolation_level=None, factory=_SQLiteConnection)
        connection.backup(copy)
        return copy

    def is_lost(self, connection: Any) -> bool:
        return False

    def hurried(self, connection: Any) -> AbstractContextManager[None]:
        return nullcontext()  # a file does not freeze

    def close(self) -> None:
        self._thread = threading.local()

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
    placeholder = "%s"
    # Writers take turns, as in SQLite, so that what a transaction has read stays true until it commits.
    begin = f"BEGIN; SET LOCAL lock_timeout = '{LOCK_TIMEOUT_S}s'; SELECT pg_advisory_xact_lock({WRITERS_LOCK})"
    writers_turn: AbstractContextManager[Any] = nullcontext()
    # Not `to_regclass`, whose cache misses a table that another writer made while we waited for our turn.
    has_schema = """SELECT 1 FROM pg_tables
        WHERE tablename = 'matinee_schema' AND schemaname = ANY(current_schemas(false))"""

    def __init__(self, url: str) -> None:
        import logging

        try:
            import psycopg
            import psycopg_pool
        except ImportError:
            raise MatineeError('PostgreSQL needs an extra. In the clone, run: pip install ".[postgres]"') from None
        logging.getLogger("psycopg.pool").setLevel(logging.ERROR)  # its warnings repeat the errors that we raise
        self.error: type[Exception] = psycopg.Error
        self._driver = psycopg
        self._pools = psycopg_pool
        self._url = url
        self._pool: Any = None
        self._swapping = threading.Lock()

    def identity(self) -> int | None:
        return 0

    def create(self) -> None:
        """The database is its administrator's to create."""

    @contextmanager
    def connection(self) -> Iterator[Any]:
        """One from the pool. When one is lost the others are no better, so the pool is given up."""
        pool = self._pool or self._open_pool()
        try:
            connection = pool.getconn()
        except self.error:
            self._give_up(pool)
            raise
        try:
            yield connection
        except BaseException:
            if self.is_lost(connection):
                self._give_up(pool)
            raise
        finally:
            pool.putconn(connection)  # which rolls back what was not committed

    def _open_pool(self) -> Any:
        keepalives = {"tcp_user_timeout": 5000, "keepalives_idle": 2, "keepalives_interval": 1}
        settings: dict[str, Any] = {"connect_timeout": QUICK_TIMEOUT_S, **keepalives}
        settings |= self._driver.conninfo.conninfo_to_dict(self._url)
        settings |= {"client_encoding": "utf8", "autocommit": True}
        self._driver.connect(**settings).close()  # a pool would keep trying, and hide why it fails
        with self._swapping:
            if self._pool is None:
                self._pool = self._pools.ConnectionPool(
                    kwargs=settings, min_size=1, max_size=MAX_CONNECTIONS, timeout=POOL_TIMEOUT_S, open=True
                )
            return self._pool

    def _give_up(self, pool: Any) -> None:
        with self._swapping:
            if self._pool is pool:
                self._pool = None
        pool.close(timeout=0)

    def is_lost(self, connection: Any) -> bool:
        """Whether it is broken, or still waits for a server that has frozen."""
        status = self._driver.pq.TransactionStatus
        return connection.info.transaction_status in (status.UNKNOWN, status.ACTIVE)

    @contextmanager
    def hurried(self, connection: Any) -> Iterator[None]:
        connection.wait = partial(connection.wait, timeout=QUICK_TIMEOUT_S)
        try:
            yield
        finally:
            del connection.wait

    def close(self) -> None:
        if self._pool is not None:
            self._give_up(self._pool)

    def explain(self, error: Exception) -> MatineeError:
        # Before there is a connection, the driver's words may quote any part of the URL, the password included.
        diagnosis = getattr(error, "diag", None)
        if diagnosis and diagnosis.message_primary:
            return UnavailableError(f"PostgreSQL says: {diagnosis.message_primary}.")
        known = re.search("authentication failed|no password supplied|does not exist|too many|timeout", str(error))
        cause = f" ({known[0]})" if known else ""
        return UnavailableError(
            f"Cannot reach PostgreSQL{cause}. Check that it is running, and that "
            "MATINEE_DATABASE reads postgresql://USER:PASSWORD@HOST/NAME with special characters percent-encoded."
        )
