"""The backup file: a zip archive of `manifest.json` and each table's rows, in MessagePack.

Format 1 has the columns of migration 0001, format 2 those of 0003, and format 3 those of 0004.
Every release reads the formats before its own. A server writes one from its store, and the library
from a `Gallery`; a table or a setting that is left out is simply not restored.
"""

import json
import math
import os
import tempfile
import zipfile
import zlib
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any, Literal, NamedTuple

import msgspec
from sqlalchemy import Table, exc

from gaitway.errors import ConflictError, InvalidInputError
from gaitway.store.database import cause_of
from gaitway.store.schema import now

FORMAT = 3
ROWS_IN_A_BATCH = 200

_MANIFEST = "manifest.json"

Rows = list[dict[str, Any]]
Progress = Callable[[Iterable[Any], int], Iterable[Any]]
"""A function that wraps an iterable of known length to show progress, as `tqdm` does."""


class Contents(NamedTuple):
    """A table's rows, which need not all be in memory at once, and their number."""

    size: int
    rows: Iterable[dict[str, Any]]


@dataclass(frozen=True)
class Manifest:
    kind: Literal["gaitway-backup"]
    format: int
    created_at: str
    rows: dict[str, int]
    policy: dict[str, Any]
    model_is_current: bool


@dataclass(frozen=True)
class Backup:
    manifest: Manifest
    archive: zipfile.ZipFile

    def batch_count(self, table: Table) -> int:
        return _batch_count(self.manifest.rows.get(table.name, 0))

    def batches(self, table: Table) -> Iterator[Rows]:
        for number in range(self.batch_count(table)):
            yield msgspec.msgpack.decode(self.archive.read(_member(table, number)), type=Rows)

    def rows(self, table: Table) -> Rows:
        return [row for batch in self.batches(table) for row in batch]


def write_file(
    file: Path,
    tables: Mapping[Table, Contents],
    policy: dict[str, Any],
    *,
    format_: int = FORMAT,
    model_is_current: bool = False,
    progress: Progress = lambda steps, _: steps,
) -> Manifest:
    """The file appears whole or not at all, and only its owner can read it."""
    sizes = {table.name: contents.size for table, contents in tables.items()}
    if file.exists() and not (file.is_file() and file.stat().st_size == 0):
        _require_replaceable(file, sizes)
    if not file.parent.is_dir():
        raise InvalidInputError(f"There is no folder {file.parent} to write the backup in.")
    manifest = Manifest(
        "gaitway-backup", format_, now().isoformat(), sizes, policy, model_is_current
    )
    descriptor, unfinished = tempfile.mkstemp(dir=file.parent, prefix=f".{file.name}.")
    try:
        with os.fdopen(descriptor, "wb") as output:
            with zipfile.ZipFile(output, "w") as archive:
                archive.writestr(_MANIFEST, json.dumps(vars(manifest), indent=2))
                for name, data in progress(
                    _members(tables), sum(map(_batch_count, sizes.values()))
                ):
                    archive.writestr(name, data)
            output.flush()
            os.fsync(descriptor)
        Path(unfinished).replace(file)
    finally:
        Path(unfinished).unlink(missing_ok=True)
    return manifest


@contextmanager
def open_backup(file: Path) -> Iterator[Backup]:
    """Opens a backup. Errors that damage causes inside the block are reported as the file's."""
    try:
        opened = file.open("rb")
    except OSError as error:
        raise InvalidInputError(f"{file} cannot be opened: {error.strerror}.") from None
    try:
        with opened, zipfile.ZipFile(opened) as archive:
            described = json.loads(archive.read(_MANIFEST))
            if described["format"] > FORMAT:
                raise InvalidInputError(f"{file} comes from a later release of Gaitway; upgrade.")
            yield Backup(msgspec.convert(described, Manifest), archive)
    except (
        *(zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError),
        *(KeyError, TypeError, ValueError, exc.StatementError),
    ) as error:
        raise InvalidInputError(
            f"{file} is damaged, or is no Gaitway backup ({cause_of(error)}). Nothing was changed."
        ) from None


def _members(tables: Mapping[Table, Contents]) -> Iterator[tuple[str, bytes]]:
    for table, contents in tables.items():
        rows = iter(contents.rows)
        number = 0
        while batch := list(islice(rows, ROWS_IN_A_BATCH)):
            yield _member(table, number), msgspec.msgpack.encode(batch)
            number += 1


def _require_replaceable(file: Path, tables: Collection[str]) -> None:
    """Keeps other files safe, and a server's keys and audit log from a gallery's `save`."""
    held = None
    if file.is_file():
        with suppress(InvalidInputError), open_backup(file) as backup:
            held = backup.manifest.rows
    if held is None:
        raise ConflictError(f"{file} exists and is no Gaitway backup, so it was left alone.")
    if lost := [name for name, rows in held.items() if rows and name not in tables]:
        raise ConflictError(
            f"{file} is a backup that also holds {', '.join(lost)}, so it was left alone."
        )


def _batch_count(rows: int) -> int:
    return math.ceil(rows / ROWS_IN_A_BATCH)


def _member(table: Table, number: int) -> str:
    return f"{table.name}/{number:06}.msgpack"
