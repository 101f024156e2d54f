"""No wait for the database lasts for ever, and long work is left alone."""

import ctypes
import resource
import signal
import sqlite3
import subprocess
import sys
import time
from contextlib import closing

import psycopg
import pytest
from sqlalchemy import text

from gaitway.errors import UnavailableError
from gaitway.store import postgres, sqlite, state
from gaitway.store.database import SQLITE_FILE, Database
from gaitway.store.locks import Lock, hold
from gaitway.store.migrations import migrate
from tests.servers import Gaitway, Postgres, environment, metric, serving, wait_for
from tests.site import enroll, ok, open_site, pass_by, upload_of

HOLD_THE_SUBJECTS_LOCK = """
from gaitway.settings import Settings
from gaitway.store.database import Database
from gaitway.store.locks import Lock, hold
with Database(Settings()).write(long=True) as connection:
    hold(connection, Lock.SUBJECTS)
    print("held", flush=True)
    input()
"""


def impatient(settings, timeout_s=1):
    return settings.model_copy(update={"database_timeout_s": timeout_s})


@pytest.fixture
def stalls_allowed(monkeypatch):
    """With a timeout of 1 s, a busy machine's stall of 0.4 s would pass for a frozen process."""
    monkeypatch.setattr(postgres, "_IDLE_SHARE", 60)


def unready(http):
    return wait_for(lambda: (a := http.get("/readyz")).status_code == 503 and a.json()["detail"])


@pytest.mark.usefixtures("stalls_allowed")
def test_only_a_long_transaction_may_take_long_over_a_statement(postgres_settings):
    with closing(Database(impatient(postgres_settings))) as database:
        migrate(database)
        with database.write(long=True) as connection:
            connection.execute(text("SELECT pg_sleep(1.4)"))
            state.advance(connection)
        with database.read() as reader:
            assert state.read(reader).revision == 1
        with pytest.raises(UnavailableError, match="statement timeout"), database.read() as reader:
            reader.execute(text("SELECT pg_sleep(60)"))


def test_postgres_keeps_its_prepared_statements_between_snapshots(postgres_settings):
    with closing(Database(postgres_settings)) as database:
        for _ in range(10):
            with database.snapshot() as snapshot:
                prepared = snapshot.scalar(text("SELECT count(*) FROM pg_prepared_statements"))
    assert prepared > 0


def test_a_transaction_outlives_any_pause_of_a_process_that_runs(postgres_settings):
    """As a fit or the building of an index does, between two reads of its snapshot."""
    with closing(Database(impatient(postgres_settings, 4))) as database:
        migrate(database)
        with database.snapshot() as snapshot, database.write() as writer:
            rows = snapshot.execute(
                text("SELECT generate_series(1, 5)"), execution_options={"yield_per": 2}
            )
            assert next(rows) == (1,)
            state.advance(writer)
            time.sleep(2.6)
            assert len(list(rows)) == 4
        with database.read() as connection:
            assert state.read(connection).revision == 1


def test_a_process_that_stalled_loses_its_whole_transaction_and_logs_why(postgres_settings, caplog):
    def write_and_stall(database):
        with database.write(long=True) as connection:
            state.advance(connection)
            ctypes.PyDLL(None).usleep(900_000)  # This holds the interpreter's lock.
            wait_for(lambda: [line for line in caplog.records if line.name == postgres.__name__])

    with closing(Database(postgres_settings)) as usual:
        migrate(usual)
        with closing(Database(impatient(postgres_settings))) as db, pytest.raises(UnavailableError):
            write_and_stall(db)
        with usual.read() as connection:
            assert state.read(connection).revision == 0
    assert any(line.cause for line in caplog.records if line.msg == "A transaction was lost.")


def test_a_lock_that_is_held_shows_until_its_holder_freezes_and_loses_it(postgres_settings, caplog):
    variables = environment(database_url=postgres_settings.database_url, database_timeout_s=3)
    with open_site(impatient(postgres_settings, 3)) as site:
        enroll(site, "ada", 1)
        with subprocess.Popen(
            [sys.executable, "-c", HOLD_THE_SUBJECTS_LOCK],
            env=variables,
            text=True,
            **dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE),
        ) as replica:
            try:
                assert replica.stdout.readline() == "held\n"
                assert ok(site.delete("/subjects/ada"), 503)["code"] == "unavailable"
                assert "lock" in unready(site)
                assert metric(site, 'gaitway_database_failures_total{cause="lock"}') >= 1
                wait_for(lambda: "lock timeout" in caplog.text)

                replica.send_signal(signal.SIGSTOP)
                wait_for(lambda: site.delete("/subjects/ada").status_code == 204, "the erasure")
                assert metric(site, "gaitway_database_slow_writes_total") >= 1
                assert pass_by(site, 2)["verdict"] == "unknown"
                wait_for(lambda: site.get("/readyz").is_success)
            finally:
                replica.send_signal(signal.SIGCONT)
            assert "UnavailableError" in replica.communicate("\n")[1]


@pytest.mark.usefixtures("stalls_allowed")
def test_a_long_transaction_waits_its_turn_for_a_lock(postgres_settings):
    """As a replica does while another migrates the store."""
    with (
        closing(Database(impatient(postgres_settings))) as database,
        psycopg.connect(postgres_settings.database_url, autocommit=True) as other,
    ):
        other.execute("SET idle_session_timeout = 1300")
        other.execute("SELECT pg_advisory_lock(%s, %s)", [int.from_bytes(b"gait"), Lock.MIGRATION])
        migrate(database)
        with database.write() as connection:
            hold(connection, Lock.MIGRATION)
            assert state.read(connection).revision == 0


@pytest.mark.usefixtures("stalls_allowed")
def test_a_frozen_postgres_gives_503_and_the_site_recovers_when_it_thaws(embedded_settings, caplog):
    caplog.set_level("INFO", "gaitway")
    with Postgres() as server:
        settings = embedded_settings.model_copy(update={"database_url": server.new_database()})
        with open_site(impatient(settings)) as site:
            enroll(site, "ada", 1)
            with server.frozen():
                ok(site.post("/match", files=upload_of(1)), 503)
                assert "database" in unready(site)
                ok(site.get("/healthz"))
            wait_for(lambda: site.get("/readyz").is_success)
            enroll(site, "bob", 2)
            assert metric(site, 'gaitway_database_failures_total{cause="silence"}') >= 1
    assert "has not answered" in caplog.text
    assert [line for line in caplog.records if line.msg == "POST /match" and line.cause]


def test_a_writer_of_sqlite_gives_up_on_another_process_s_lock(embedded_settings):
    with (
        serving(impatient(embedded_settings)) as http,
        closing(sqlite3.connect(embedded_settings.data_dir / SQLITE_FILE)) as other,
    ):
        other.execute("BEGIN IMMEDIATE")
        with pytest.raises(UnavailableError, match="locked"), http.context.database.write():
            pass
        assert "lock" in unready(http)


def test_a_disk_with_no_room_makes_the_process_unready(embedded_settings, monkeypatch):
    with serving(embedded_settings) as http:
        monkeypatch.setattr(sqlite, "LEAST_FREE_BYTES", 2**70)
        assert "disk is full" in unready(http)
        monkeypatch.undo()
        ok(http.get("/readyz"))


@pytest.mark.skipif(not hasattr(resource, "prlimit"), reason="needs Linux")
def test_writes_that_the_disk_refuses_make_the_process_unready_until_they_work(tmp_path):
    """A quota leaves the disk looking free."""
    with Gaitway("up", data_dir=tmp_path, database_timeout_s=1) as server:
        enroll(server.http, "ada", 1, takes=())
        unlimited = resource.getrlimit(resource.RLIMIT_FSIZE)
        resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, (16_384, unlimited[1]))
        ok(server.http.post("/subjects/ada/walks", files=upload_of(1)), 503)
        assert "disk is full" in unready(server.http)
        resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, unlimited)
        wait_for(server.answers)
        ok(server.http.post("/subjects/ada/walks", files=upload_of(1)), 201)
        assert "disk I/O error" in server.output


def test_an_old_sqlite_is_refused_before_any_file_is_made(embedded_settings, monkeypatch):
    monkeypatch.setattr(sqlite3, "sqlite_version_info", (3, 34, 1))
    with pytest.raises(UnavailableError, match=r"SQLite 3\.34\.1, and Gaitway needs 3\.35"):
        Database(embedded_settings)
    assert not embedded_settings.data_dir.exists()
