"""Connections to Postgres on which nothing waits for ever.

Every limit is a share of one timeout. They are ordered so that whoever waits for a lock outlasts a
frozen holder of it, and so that Postgres gives a statement up before its client does.
"""

import logging
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import psycopg
from psycopg.abc import RV, PQGen
from psycopg.pq import TransactionStatus
from sqlalchemy import Connection, Engine, create_engine, event, exc, make_url

from gaitway.errors import InvalidInputError, UnavailableError

log = logging.getLogger(__name__)

LONG_TIMEOUT_S = 3600
"""The timeout of a transaction that is declared long."""

_HEARTBEAT_SHARE = 0.1
_IDLE_SHARE = 0.5
_LOCK_SHARE = 0.8
_SILENCE_SHARE = 1.2

# A host that vanishes sends no reset, so both ends probe the connection.
_CLIENT_TCP = {
    "connect_timeout": "2",
    "tcp_user_timeout": "4000",
    "keepalives_idle": "2",
    "keepalives_interval": "1",
}
_SERVER_TCP = (
    "SET tcp_keepalives_idle = 4; SET tcp_keepalives_interval = 1;"
    "SET tcp_keepalives_count = 4; SET tcp_user_timeout = 30000"
)
# The default suits spinning disks, and has tables of thousands of rows scanned whole for a few ids.
_PLANNER = "SET random_page_cost = 1.1"


class _TimedConnection(psycopg.Connection[Any]):
    """Gives up on a silent server.

    A frozen Postgres enforces none of its timeouts, and its kernel still answers TCP's probes.
    """

    timeout_s: float

    def wait(self, gen: PQGen[RV], *arguments: Any, **options: Any) -> RV:
        try:
            return super().wait(self._until_silent(gen), *arguments, **options)
        except TimeoutError as error:
            self.close()
            raise psycopg.errors.ConnectionTimeout(str(error)) from None

    def _until_silent(self, exchange: PQGen[RV]) -> PQGen[RV]:
        """psycopg resumes this ten times a second, with whether the socket is ready."""
        limit_s, heard_s = self.timeout_s * _SILENCE_SHARE, time.monotonic()
        try:
            wanted = next(exchange)
            while True:
                if ready := (yield wanted):
                    heard_s = time.monotonic()
                elif time.monotonic() - heard_s > limit_s:
                    raise TimeoutError(f"Postgres has not answered for {limit_s:g} s.")
                wanted = exchange.send(ready)
        except StopIteration as end:
            result: RV = end.value
            return result


def open_engine(address: str, timeout_s: float, **pool: Any) -> Engine:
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
    url = url.set(drivername="postgresql+psycopg", query={**_CLIENT_TCP, **url.query})
    # In autocommit mode the driver opens no transaction itself, so a lone read is one round trip.
    engine = create_engine(
        url, connect_args={"autocommit": True, "client_encoding": "utf8"}, **pool
    )

    @event.listens_for(engine, "do_connect")
    def connect(_dialect: object, _record: object, arguments: Any, options: Any) -> object:
        driver = _TimedConnection.connect(*arguments, **options)
        driver.timeout_s = timeout_s
        idle = f"SET idle_in_transaction_session_timeout = {_ms(timeout_s * _IDLE_SHARE)}"
        driver.execute(f"{_SERVER_TCP}; {_PLANNER}; {idle}; {_set_timeouts('SESSION', timeout_s)}")
        return driver

    return engine


@contextmanager
def transaction(connection: Connection, begin: str, *, long: bool) -> Iterator[None]:
    """Runs the statement `begin`, and keeps the transaction alive while this process runs."""
    driver = connection.connection.driver_connection
    assert isinstance(driver, _TimedConnection)
    usual_s = driver.timeout_s
    connection.exec_driver_sql(
        f"{begin}; {_set_timeouts('LOCAL', LONG_TIMEOUT_S)}" if long else begin
    )
    driver.timeout_s = LONG_TIMEOUT_S if long else usual_s
    try:
        with _heartbeat(driver, usual_s * _HEARTBEAT_SHARE):
            yield
    finally:
        driver.timeout_s = usual_s
    # Postgres would answer a commit by rolling back, with no error.
    if driver.pgconn.transaction_status == TransactionStatus.INERROR:
        raise UnavailableError("The database has aborted this transaction.")


@contextmanager
def _heartbeat(driver: _TimedConnection, interval_s: float) -> Iterator[None]:
    """Sends empty statements, so that only a frozen process is ever idle in a transaction.

    Postgres can then release such a process's locks in seconds, and leave a long fit alone.
    """
    done = threading.Event()

    def beat() -> None:
        try:
            while not done.wait(interval_s):
                driver.execute("", prepare=False)
        except psycopg.Error as error:
            # The transaction's own thread will only learn that the connection is closed.
            log.warning("A transaction was lost.", extra={"cause": str(error).partition("\n")[0]})

    thread = threading.Thread(target=beat, name="heartbeat", daemon=True)
    thread.start()
    try:
        yield
    finally:
        done.set()
        thread.join()


def _set_timeouts(scope: str, timeout_s: float) -> str:
    return (
        f"SET {scope} statement_timeout = {_ms(timeout_s)};"
        f"SET {scope} lock_timeout = {_ms(timeout_s * _LOCK_SHARE)}"
    )


def _ms(seconds: float) -> int:
    return round(seconds * 1000)
