"""Connections and transactions, alike on SQLite and Postgres."""

import logging
import sqlite3
import threading
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext

from prometheus_client import CollectorRegistry, Counter
from sqlalchemy import Connection, Engine, exc, inspect

from gaitway.errors import NotFoundError, NotReadyError, UnavailableError
from gaitway.settings import Settings
from gaitway.store import sqlite

log = logging.getLogger(__name__)

SQLITE_FILE = "gaitway.db"

_POOL = {
    "pool_size": 10,
    "max_overflow": 10,
    "pool_timeout": 5,
    "pool_use_lifo": True,
    "hide_parameters": True,
}
# By Postgres's SQLSTATE, SQLite's result code, or the type of an error that has neither.
_CAUSES = {
    "55P03": "lock",
    "57014": "statement",
    "53100": "disk",
    sqlite3.SQLITE_BUSY: "lock",
    sqlite3.SQLITE_FULL: "disk",
    sqlite3.SQLITE_IOERR: "disk",
    sqlite3.SQLITE_READONLY: "disk",
    "ConnectionTimeout": "silence",
    "TimeoutError": "pool",
}
# Writes fail for these causes while reads still work, so a test query would not show them.
_WRITE_FAULTS = {
    "lock": "a lock in the database is held for too long",
    "disk": "the database's disk is full or cannot be written",
}
_SLOW_SHARE = 0.2


class Database:
    """Every method raises `UnavailableError` if the database fails or takes too long.

    A transaction that is declared `long`, such as a backup's, may take an hour over one statement.
    """

    def __init__(self, settings: Settings, registry: CollectorRegistry | None = None) -> None:
        self.is_embedded = settings.database_url is None
        self._file = settings.data_dir / SQLITE_FILE
        self._timeout_s = settings.database_timeout_s
        self._engine = self._open_engine(settings.database_url)
        # SQLite's own lock is polled with growing sleeps, so the longest waiter would starve.
        self._sqlite_writer = threading.Lock()
        self._failed_at_s: dict[str, float] = {}
        self._failures = Counter(
            "gaitway_database_failures", "Failed uses of the store.", ["cause"], registry=registry
        )
        self._slow_writes = Counter(
            "gaitway_database_slow_writes", "Writes that were held up.", registry=registry
        )

    @contextmanager
    def read(self) -> Iterator[Connection]:
        """A connection with no transaction: each statement sees all that was committed before."""
        try:
            with self._engine.connect() as connection:
                yield connection
        except (exc.OperationalError, exc.InterfaceError, exc.TimeoutError) as error:
            raise self._unavailable(error) from None
        except exc.DBAPIError as error:
            if not error.connection_invalidated:
                raise
            raise self._unavailable(error) from None

    @contextmanager
    def snapshot(self, *, long: bool = False) -> Iterator[Connection]:
        """Reads that all see one moment. Results may be streamed with `yield_per`."""
        begin = "BEGIN" if self.is_embedded else "BEGIN ISOLATION LEVEL REPEATABLE READ"
        with self.read() as connection:
            with self._transaction(connection, begin, long):
                yield connection
            connection.commit()  # After a rollback, psycopg would drop its prepared statements.

    @contextmanager
    def write(self, *, long: bool = False, synced: bool = True) -> Iterator[Connection]:
        """A transaction that is committed when the block ends. Never nest one in another.

        synced: whether the commit waits for the disk. If not, a power cut may lose it.
        """
        started_s = time.monotonic()
        with self._turn_to_write(), self.read() as connection:
            if self.is_embedded:
                connection.exec_driver_sql(f"PRAGMA synchronous = {'FULL' if synced else 'NORMAL'}")
                begin = "BEGIN IMMEDIATE"
            else:
                begin = "BEGIN" if synced else "BEGIN; SET LOCAL synchronous_commit = off"
            with self._transaction(connection, begin, long):
                yield connection
            connection.commit()
        if not long and (took_s := time.monotonic() - started_s) > self._timeout_s * _SLOW_SHARE:
            self._slow_writes.inc()
            log.warning(
                "A write was slow. Another process may have held a lock.",
                extra={"seconds": round(took_s, 1)},
            )

    def scrub(self, wait_s: float = 0.01) -> None:
        """Empties SQLite's write-ahead log, which holds copies of deleted rows.

        Readers prevent that, and writers stand still while it waits for them. So it soon gives up,
        and retention calls it again and again.
        """
        if self.is_embedded:
            with self._turn_to_write():
                try:
                    sqlite.empty_log(self._file, wait_s)
                except sqlite3.OperationalError as error:
                    raise self._unavailable(error) from None

    def check(self) -> None:
        """Fails if the database does not answer, or if writes have been failing."""
        if self.is_embedded and sqlite.is_disk_full(self._file):
            raise NotReadyError(_WRITE_FAULTS["disk"])
        for cause, fault in _WRITE_FAULTS.items():
            # Longer than a job takes to try again and fail again, so that readiness does not flap.
            if time.monotonic() - self._failed_at_s.get(cause, -1e9) < self._timeout_s * 1.5:
                raise NotReadyError(fault)
        with self.read() as connection:
            connection.exec_driver_sql("SELECT 1")

    def close(self) -> None:
        self._engine.dispose()

    def _open_engine(self, url: str | None) -> Engine:
        if url is None:
            return sqlite.open_engine(self._file, self._timeout_s, **_POOL)
        from gaitway.store import postgres  # Its driver is slow to load.

        return postgres.open_engine(url, self._timeout_s, **_POOL)

    def _transaction(
        self, connection: Connection, begin: str, long: bool
    ) -> AbstractContextManager[None]:
        if self.is_embedded:
            connection.exec_driver_sql(begin)
            return nullcontext()
        from gaitway.store import postgres

        return postgres.transaction(connection, begin, long=long)

    @contextmanager
    def _turn_to_write(self) -> Iterator[None]:
        if not self.is_embedded:
            yield
            return
        if not self._sqlite_writer.acquire(timeout=self._timeout_s):
            self._note_failure("lock")
            raise UnavailableError("The database is busy with a long write.")
        try:
            yield
        finally:
            self._sqlite_writer.release()

    def _unavailable(self, error: Exception) -> UnavailableError:
        own = getattr(error, "orig", error)
        # SQLite's primary result code is the low byte of the extended one.
        code = getattr(own, "sqlstate", None) or getattr(own, "sqlite_errorcode", 0) & 0xFF
        self._note_failure(_CAUSES.get(code or type(own).__name__, "other"))
        return UnavailableError(f"The database is not available: {cause_of(error)}")

    def _note_failure(self, cause: str) -> None:
        self._failures.labels(cause).inc()
        self._failed_at_s[cause] = time.monotonic()


def cause_of(error: Exception) -> str:
    """The first line of the driver's message. Later lines may quote a row."""
    return str(getattr(error, "orig", error)).partition("\n")[0]


def open_existing(settings: Settings) -> Database:
    """Opens a store for a command that must not mistake a mistyped folder for an empty store."""
    if settings.database_url or (settings.data_dir / SQLITE_FILE).exists():
        database = Database(settings)
        with database.read() as connection:
            if inspect(connection).has_table("gallery_state"):
                return database
        database.close()
    place = "that database" if settings.database_url else settings.data_dir.resolve()
    raise NotFoundError(
        f"There is no Gaitway store in {place}. Name one with --data-dir or GAITWAY_DATABASE_URL."
    )
