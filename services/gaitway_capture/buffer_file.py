"""Keeps an agent's undelivered batches in an SQLite file, so that they outlive its process.

Each agent makes a file of its own and holds SQLite's lock on it while it runs. The file's name
holds a digest of the server's address and the key. A starting agent takes over the unlocked files
that have its camera and digest, and so never sends what was meant for another.
"""

import hashlib
import logging
import os
import sqlite3
import threading
from collections.abc import Collection, Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path
from tempfile import mkstemp

import msgspec
from fasteners import InterProcessLock
from platformdirs import user_state_path

from gaitway import limits
from gaitway.errors import GaitwayError
from gaitway.streams.batch import Batch, decode
from gaitway_capture.clocks import Clocks, read_clocks

log = logging.getLogger(__name__)

SUFFIX = ".gaitway-buffer"
RESERVED_BYTES = 2**18
"""The room that SQLite's write-ahead log may take beside the file."""

_PAGE_BYTES = 512
_OPENING_S = 30.0
# The lock on a file keeps out other processes, but not the other cameras of this one.
_opening = threading.Lock()
_INSERT = "INSERT INTO batches (made_s, data) VALUES (?, ?)"
# The last is "no such table", in the file of an agent that was killed as it started.
_DAMAGED = ("SQLITE_CORRUPT", "SQLITE_NOTADB", "SQLITE_ERROR")

# A commit to the write-ahead log outlives a killed process without waiting for the disk.
_SCHEMA = f"""
    PRAGMA page_size = {_PAGE_BYTES};
    PRAGMA auto_vacuum = FULL;
    PRAGMA secure_delete = ON;
    PRAGMA journal_mode = WAL;
    PRAGMA synchronous = NORMAL;
    PRAGMA wal_autocheckpoint = 128;
    PRAGMA journal_size_limit = 0;
    CREATE TABLE batches (id INTEGER PRIMARY KEY AUTOINCREMENT, made_s REAL, data BLOB);
    CREATE TABLE clocks (id INTEGER PRIMARY KEY, json BLOB);
"""


def size_in_file(data: bytes) -> int:
    """Returns an upper bound on the bytes that a batch adds to the file."""
    return len(data) * 103 // 100 + _PAGE_BYTES


class BufferFile:
    """`made_s` is on the monotonic clock. One thread at a time may use the file.

    A write that fails is logged and no more, since the agent also has its batches in memory.
    """

    def __init__(self, folder: Path, prefix: str) -> None:
        descriptor, name = mkstemp(SUFFIX, prefix, folder)  # only its owner can read it
        os.close(descriptor)
        self.path = Path(name)
        self._database = _connect(self.path)
        self._database.executescript(_SCHEMA)
        self._has_failed = False

    def batches(self) -> list[tuple[int, float, Batch]]:
        """Returns each batch with its row and `made_s`, oldest first. It removes damaged ones."""
        query = "SELECT id, made_s, data FROM batches ORDER BY made_s, id"
        batches = []
        for row, made_s, data in self._database.execute(query).fetchall():
            try:
                batches.append((row, made_s, decode(data)))
            except GaitwayError as error:
                log.warning("A batch in %s is damaged, and is dropped: %s", self.path, error)
                self.remove([row])
        return batches

    def add(self, data: bytes, made_s: float) -> int | None:
        """Returns the batch's row, or None if it could not be written."""
        with self._tolerating_failure(), self._database:
            self._save_clocks()
            return self._database.execute(_INSERT, (made_s, data)).lastrowid
        return None

    def note_time(self) -> None:
        """Saves the clocks again, in case the wall clock has been set since the last batch."""
        with self._tolerating_failure(), self._database:
            if not _is_empty(self._database):
                self._save_clocks()

    def remove(self, rows: Collection[int]) -> None:
        with self._tolerating_failure():
            with self._database:
                self._database.executemany("DELETE FROM batches WHERE id = ?", zip(rows))
            if rows and _is_empty(self._database):
                # Until it is truncated, the log holds copies of the deleted frames.
                self._database.execute("PRAGMA wal_checkpoint(TRUNCATE)")

    def take_over(self, other: sqlite3.Connection) -> None:
        """Copies the batches of an agent that has ended, and moves their times to this clock."""
        if not _is_empty(other):
            then, now = _saved_clocks(other), read_clocks()
            shift_s = now.monotonic_s - now.seconds_since(then) - then.monotonic_s
            rows = other.execute("SELECT made_s + ?, data FROM batches ORDER BY id", (shift_s,))
            with self._database:
                self._save_clocks()
                self._database.executemany(_INSERT, rows)
            self._database.execute("PRAGMA wal_checkpoint(TRUNCATE)")

    def close(self) -> None:
        """Deletes the file, unless it holds batches."""
        with self._tolerating_failure(), closing(self._database):
            if _is_empty(self._database):
                self._database.close()
                _delete(self.path)

    def _save_clocks(self) -> None:
        json = msgspec.json.encode(read_clocks())
        self._database.execute("REPLACE INTO clocks VALUES (1, ?)", (json,))

    @contextmanager
    def _tolerating_failure(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.Error, OSError) as error:
            if not self._has_failed:
                log.warning("Cannot write %s: %s. A restart may lose frames.", self.path, error)
            self._has_failed = True


@contextmanager
def open_buffer_file(
    folder: Path | None, camera: str, destination: str
) -> Iterator[BufferFile | None]:
    """Yields a new file with the batches that earlier agents left for this camera and destination.

    It yields None where no file can be made, since a camera that has only its memory is of more
    use than one that does not start.
    """
    folder = folder or user_state_path("gaitway", appauthor=False) / "buffer"
    # Windows ignores the case of file names, so the camera goes into the digest as well.
    digest = hashlib.sha256(f"{camera} {destination}".encode()).hexdigest()[:24]
    prefix, file = f"{camera}.{digest}.", None
    with ExitStack() as stack:
        try:
            folder.mkdir(0o700, parents=True, exist_ok=True)
            with _opening, _one_at_a_time(folder):
                others = sorted(folder.glob(f"*{SUFFIX}"))
                file = stack.enter_context(closing(BufferFile(folder, prefix)))
                for other in others:
                    _settle(other, file, prefix, camera)
        except (sqlite3.Error, OSError) as error:
            log.warning(
                "Cannot keep frames in %s: %s. A restart would lose them. Set GAITWAY_BUFFER_DIR.",
                *(folder, error),
            )
        yield file


@contextmanager
def _one_at_a_time(folder: Path) -> Iterator[None]:
    """Keeps a starting agent from taking a file that another has made but not yet locked."""
    lock = InterProcessLock(folder / "opening.lock")
    if not lock.acquire(timeout=_OPENING_S):
        raise TimeoutError("another agent has locked it")
    try:
        yield
    finally:
        lock.release()


def _settle(path: Path, file: BufferFile, prefix: str, camera: str) -> None:
    """Takes over, deletes or leaves another agent's file."""
    try:
        with closing(_connect(path)) as other:
            other.execute("BEGIN EXCLUSIVE")
            if path.name.startswith(prefix):
                file.take_over(other)
            elif not _is_empty(other) and not _is_expired(other):
                if path.name.startswith(f"{camera}."):
                    log.warning("%s holds frames for another server or key. They stay there.", path)
                return
    except msgspec.DecodeError as error:
        log.warning("%s is damaged, and is deleted: %s.", path, error)
    except sqlite3.Error as error:
        if error.sqlite_errorname.startswith(("SQLITE_BUSY", "SQLITE_CANTOPEN")):
            return  # its agent is running, or it is another user's
        if not error.sqlite_errorname.startswith(_DAMAGED):
            raise
        log.warning("%s is damaged, and is deleted: %s.", path, error)
    _delete(path)


def _connect(path: Path) -> sqlite3.Connection:
    """Opens a file that exists. The connection keeps every lock that it gets until it is closed."""
    uri = f"{path.absolute().as_uri()}?mode=rw"
    database = sqlite3.connect(uri, uri=True, timeout=0, check_same_thread=False)
    database.execute("PRAGMA locking_mode = EXCLUSIVE")
    return database


def _is_empty(database: sqlite3.Connection) -> bool:
    return not database.execute("SELECT 1 FROM batches LIMIT 1").fetchall()


def _saved_clocks(database: sqlite3.Connection) -> Clocks:
    ((json,),) = database.execute("SELECT json FROM clocks").fetchall()
    return msgspec.json.decode(json, type=Clocks)


def _is_expired(database: sqlite3.Connection) -> bool:
    return read_clocks().seconds_since(_saved_clocks(database)) > limits.BATCH_AGE_S


def _delete(path: Path) -> None:
    for each in (path, path.with_name(f"{path.name}-wal")):
        # Windows refuses while a starting agent has the file open. That agent then deletes it.
        with suppress(FileNotFoundError, PermissionError):
            each.unlink()
