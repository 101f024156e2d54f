"""The embedded store's file."""

import shutil
import sqlite3
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import Any

from sqlalchemy import URL, Engine, create_engine

from gaitway.errors import UnavailableError

OLDEST_VERSION = (3, 35)
"""The first that has `RETURNING`."""

LEAST_FREE_BYTES = 8 * 2**20


def open_engine(file: Path, timeout_s: float, **pool: Any) -> Engine:
    if sqlite3.sqlite_version_info < OLDEST_VERSION:
        found, needed = (
            ".".join(map(str, version)) for version in (sqlite3.sqlite_version_info, OLDEST_VERSION)
        )
        raise UnavailableError(
            f"This Python has SQLite {found}, and Gaitway needs {needed} or later. "
            "Install a Python with a newer SQLite, or set GAITWAY_DATABASE_URL to use Postgres."
        )
    file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    if not file.exists():
        file.touch(mode=0o600)
    url = URL.create("sqlite", database=str(file))
    return create_engine(url, creator=partial(_connect, file, timeout_s), **pool)


def empty_log(file: Path, wait_s: float) -> None:
    """Moves the write-ahead log into the file, unless readers prevent that for `wait_s`."""
    with closing(sqlite3.connect(file, timeout=wait_s)) as connection:
        connection.execute("PRAGMA wal_checkpoint(TRUNCATE)")


def is_disk_full(file: Path) -> bool:
    return shutil.disk_usage(file.parent).free < LEAST_FREE_BYTES


def _connect(file: Path, timeout_s: float) -> sqlite3.Connection:
    """The driver is told to open no transaction itself."""
    connection = sqlite3.connect(
        file, timeout=timeout_s, isolation_level=None, check_same_thread=False
    )
    try:
        connection.executescript(
            "PRAGMA journal_mode = WAL; PRAGMA foreign_keys = ON; PRAGMA secure_delete = ON;"
        )
    except sqlite3.Error:
        connection.close()
        raise
    return connection
