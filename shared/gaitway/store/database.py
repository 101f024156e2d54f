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
    create_engine,
    event,
    exc,
    inspect,
    make_url,
)

from gaitway.errors import InvalidInputError, NotFoundError, UnavailableError
from gaitway.settings import Settings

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

    @contextmanager
    def read(self) -> Iterator[Connection]:
        """No transaction: each statement sees all that was committed before it."""
        try:
            with self._engine.connect() as connection:
                yield connection
        except (exc.OperationalError, exc.InterfaceError, exc.TimeoutError) as error:
            raise _unavailable(error) from None

    @contextmanager
    def snapshot(self, *, long: bool = False) -> Iterator[Connection]:
        """Reads that all see one moment. Results may be streamed with `yield_per`."""
        with self.read() as connection:
            level = "" if self.is_embedded else " ISOLATION LEVEL REPEATABLE READ"
            connection.exec_driver_sql("BEGIN" + level)
            yield connection

    @contextmanager
    def write(self, *, long: bool = False, synced: bool = True) -> Iterator[Connection]:
        """A transaction that is committed when the block ends. Never nest one in another.

        synced: whether the commit waits for the disk. If not, a power cut may lose it.
        """
        with self._turn_to_write(), self.read() as connection:
            if self.is_embedded:
                connection.exec_driver_sql(f"PRAGMA synchronous = {'FULL' if synced else 'NORMAL'}")
                connection.exec_driver_sql("BEGIN IMMEDIATE")
            else:
                unsynced = "" if synced else "; SET LOCAL synchronous_commit = off"
                connection.exec_driver_sql("BEGIN" + unsynced)
            yield connection
            connection.commit()

    def jot(self, insert: Insert, values: Mapping[str, Any]) -> Any:
        with self.write(synced=False) as connection:
            connection.execute(insert, values)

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
    opener = partial(_open_sqlite, file)
    return create_engine(URL.create("sqlite", database=str(file)), creator=opener, **_POOL)


def _open_sqlite(file: Path) -> sqlite3.Connection:
    connection = sqlite3.connect(
        file, timeout=WRITE_WAIT_S, isolation_level=None, check_same_thread=False
    )
    try:
        connection.executescript(
            "PRAGMA journal_mode = WAL; PRAGMA foreign_keys = ON; PRAGMA secure_delete = ON;"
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
