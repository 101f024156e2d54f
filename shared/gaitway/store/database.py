"""Connections and transactions, alike on SQLite and Postgres."""

import sqlite3
import threading
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from functools import partial
from pathlib import Path
from typing import Any

from sqlalchemy import (
    URL,
    Connection,
    Engine,
    Insert,
    Select,
    create_engine,
    event,
    exc,
    inspect,
    literal_column,
    make_url,
)

from gaitway.errors import InvalidInputError, NotFoundError, UnavailableError
from gaitway.settings import Settings
from gaitway.store.prepared import Prepared

SQLITE_FILE = "gaitway.db"
WRITE_WAIT_S = 20

# The drivers are told to open no transaction by themselves, so a lone read is one round trip.
_POOL = {
    "pool_size": 10,
    "max_overflow": 10,
    "pool_timeout": 5,
    "pool_use_lifo": True,
    "hide_parameters": True,
}
_NO_WAIT_FOR_DISK: Any = literal_column("set_config('synchronous_commit', 'off', true)")


class Database:
    """Every method raises `UnavailableError` while the server cannot be reached."""

    def __init__(self, settings: Settings) -> None:
        self.is_embedded = settings.database_url is None
        self._file = settings.data_dir / SQLITE_FILE
        self._engine = (
            _postgres(settings.database_url) if settings.database_url else _sqlite(self._file)
        )
        # SQLite's own lock is polled with growing sleeps, which starves the patient.
        self._sqlite_writer = threading.Lock()
        self._hasty: sqlite3.Connection | None = None
        self._prepared: dict[object, Prepared] = {}

    @contextmanager
    def read(self) -> Iterator[Connection]:
        """No transaction: each statement sees all that was committed before it."""
        try:
            with self._engine.connect() as connection:
                yield connection
        except (exc.OperationalError, exc.InterfaceError, exc.TimeoutError) as error:
            raise _unavailable(error) from None

    @contextmanager
    def snapshot(self) -> Iterator[Connection]:
        """Reads that all see one moment. Results may be streamed with `yield_per`."""
        with self.read() as connection:
            level = "" if self.is_embedded else " ISOLATION LEVEL REPEATABLE READ"
            connection.exec_driver_sql("BEGIN" + level)
            yield connection

    @contextmanager
    def write(self) -> Iterator[Connection]:
        """A transaction that is on disk when the block ends. Keep it short and never nest it."""
        with self._turn_to_write(), self.read() as connection:
            connection.exec_driver_sql("BEGIN IMMEDIATE" if self.is_embedded else "BEGIN")
            yield connection
            connection.commit()

    def look_up(self, query: Select[Any], values: Mapping[str, Any]) -> list[tuple[Any, ...]]:
        """As `read`, for a constant query of texts and numbers that must be quick."""
        with self._driver() as driver:
            return self._prepare(query, *values).run(driver, values)

    def jot(self, insert: Insert, values: Mapping[str, Any]) -> list[tuple[Any, ...]]:
        """Commits one row without waiting for the disk: a power cut may lose it, a crash not."""
        prepared = self._prepare(insert, *values)
        if not self.is_embedded:
            with self._driver() as driver:
                return prepared.run(driver, values)
        with self._turn_to_write():
            try:
                self._hasty = self._hasty or _open_sqlite(self._file, synchronous="NORMAL")
                return prepared.run(self._hasty, values)
            except sqlite3.OperationalError as error:
                raise _unavailable(error) from None

    def scrub(self, wait_s: float = 0.01) -> None:
        """Empties SQLite's write-ahead log, which holds copies of deleted rows.

        Readers prevent that, and writers stand still while it waits for them. So it soon gives up,
        and retention calls it again and again.
        """
        if self.is_embedded:
            with (
                self._turn_to_write(),
                closing(sqlite3.connect(self._file, timeout=wait_s)) as file,
            ):
                file.execute("PRAGMA wal_checkpoint(TRUNCATE)")

    def check(self) -> None:
        with self.read() as connection:
            connection.exec_driver_sql("SELECT 1")

    def close(self) -> None:
        self._engine.dispose()
        if self._hasty:
            self._hasty.close()
            self._hasty = None

    def _prepare(self, statement: Select[Any] | Insert, *names: str) -> Prepared:
        if statement not in self._prepared:
            final = statement
            if isinstance(final, Insert) and not self.is_embedded:
                final = final.returning(_NO_WAIT_FOR_DISK)
            self._prepared[statement] = Prepared(final, names, self._engine.dialect)
        return self._prepared[statement]

    @contextmanager
    def _driver(self) -> Iterator[Any]:
        module = self._engine.dialect.loaded_dbapi
        with self.read() as connection:
            try:
                yield connection.connection.driver_connection
            except (module.OperationalError, module.InterfaceError) as error:
                # If SQLAlchemy meets a lost connection itself, it drops all that are as old.
                connection.exec_driver_sql("SELECT 1")
                raise _unavailable(error) from None

    @contextmanager
    def _turn_to_write(self) -> Iterator[None]:
        if not self.is_embedded:
            yield
            return
        if not self._sqlite_writer.acquire(timeout=WRITE_WAIT_S):
            raise UnavailableError("The database is busy with a long write.")
        try:
            yield
        finally:
            self._sqlite_writer.release()


def _unavailable(error: Exception) -> UnavailableError:
    return UnavailableError(f"The database is not available: {cause_of(error)}")


def cause_of(error: Exception) -> str:
    """The driver's own first line. Later ones may quote a row."""
    return str(getattr(error, "orig", error)).partition("\n")[0]


def open_existing(settings: Settings) -> Database:
    """For commands that would otherwise mistake a mistyped folder for an empty store."""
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


def _sqlite(file: Path) -> Engine:
    file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    if not file.exists():
        file.touch(mode=0o600)
    opener = partial(_open_sqlite, file, synchronous="FULL")
    return create_engine(URL.create("sqlite", database=str(file)), creator=opener, **_POOL)


def _open_sqlite(file: Path, synchronous: str) -> sqlite3.Connection:
    connection = sqlite3.connect(
        file, timeout=WRITE_WAIT_S, isolation_level=None, check_same_thread=False
    )
    try:
        connection.executescript(
            f"PRAGMA journal_mode = WAL; PRAGMA synchronous = {synchronous};"
            "PRAGMA foreign_keys = ON; PRAGMA secure_delete = ON;"
        )
    except sqlite3.Error:
        connection.close()
        raise
    return connection


def _postgres(address: str) -> Engine:
    refusal = InvalidInputError(
        "GAITWAY_DATABASE_URL must look like postgresql://user:password@host:5432/database. "
        "Leave it unset to keep the data in a folder."
    )
    try:
        url = make_url(address)
    except (exc.ArgumentError, ValueError):
        raise refusal from None
    if url.get_backend_name() not in {"postgresql", "postgres"}:
        raise refusal
    # A host that vanishes sends no reset, so without these a request would hang for minutes.
    patience = {"connect_timeout": "2", "tcp_user_timeout": "4000", "keepalives_idle": "2"}
    query = {**patience, "keepalives_interval": "1", **url.query}
    engine = create_engine(
        url.set(drivername="postgresql+psycopg", query=query),
        connect_args={"autocommit": True, "client_encoding": "utf8"},
        **_POOL,
    )

    @event.listens_for(engine, "connect")
    def configure(connection: Any, _: object) -> None:
        """Or Postgres would keep a vanished replica's locks for two hours."""
        connection.execute(
            "SET tcp_keepalives_idle = 4; SET tcp_keepalives_interval = 1;"
            "SET tcp_keepalives_count = 4; SET tcp_user_timeout = 30000"
        )

    return engine
