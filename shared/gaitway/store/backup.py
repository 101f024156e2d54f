"""The backup file: a zip archive of `manifest.json` and each table's rows, in MessagePack.

Format 1 has the columns of migration 0001, format 2 those of 0003, and format 3 those of 0004.
Every release reads the formats before its own.
Sightings are left out, so that a backup does not outlast their retention.
"""

import json
import math
import os
import tempfile
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

import msgspec
from sqlalchemy import Connection, Select, Table, exc, func, inspect, select

from gaitway.errors import ConflictError, InvalidInputError
from gaitway.store import policy
from gaitway.store.audit import audit
from gaitway.store.database import Database, cause_of
from gaitway.store.keys import keys
from gaitway.store.models import models
from gaitway.store.removals import removals
from gaitway.store.schema import now
from gaitway.store.state import gallery_state
from gaitway.store.subjects import subjects
from gaitway.store.walks import misfiled_walks, walks
from gaitway.store.webhooks import webhooks

FORMAT = 3
ROWS_IN_A_BATCH = 200

_MANIFEST = "manifest.json"
_EARLIER_FORMATS = {"0001": 1, "0002": 1, "0003": 2}
_TABLES = (subjects, walks, misfiled_walks, removals, models, keys, webhooks, audit)

Rows = list[dict[str, Any]]
Progress = Callable[[Iterable[Any], int], Iterable[Any]]
"""Is given the long part's steps and their number, and passes the steps on."""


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


def write_backup(database: Database, file: Path, progress: Progress) -> dict[str, int]:
    """Returns each table's number of rows. The file appears whole or not at all."""
    if file.exists() and not (file.is_file() and (file.stat().st_size == 0 or _is_backup(file))):
        raise ConflictError(f"{file} exists and is no Gaitway backup, so it was left alone.")
    if not file.parent.is_dir():
        raise InvalidInputError(f"There is no folder {file.parent} to write the backup in.")
    descriptor, unfinished = tempfile.mkstemp(dir=file.parent, prefix=f".{file.name}.")
    try:
        with os.fdopen(descriptor, "wb") as output:
            with database.snapshot(long=True) as snapshot, zipfile.ZipFile(output, "w") as archive:
                manifest = _write_tables(snapshot, archive, progress)
            output.flush()
            os.fsync(descriptor)
        Path(unfinished).replace(file)
    finally:
        Path(unfinished).unlink(missing_ok=True)
    return manifest.rows


@contextmanager
def open_backup(file: Path) -> Iterator[Backup]:
    """Opens a backup. Errors that damage causes inside the block are reported as the file's."""
    try:
        with zipfile.ZipFile(file) as archive:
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


def _write_tables(snapshot: Connection, archive: zipfile.ZipFile, progress: Progress) -> Manifest:
    queries = _queries(snapshot)
    rows = {
        table.name: snapshot.execute(select(func.count()).select_from(table)).scalar_one()
        for table in queries
    }
    is_fitted = gallery_state.c.fitted_revision >= gallery_state.c.walks_revision
    schema_revision = snapshot.exec_driver_sql(
        "SELECT version_num FROM alembic_version"
    ).scalar_one()
    manifest = Manifest(
        kind="gaitway-backup",
        format=_EARLIER_FORMATS.get(schema_revision, FORMAT),
        created_at=now().isoformat(),
        rows=rows,
        policy=policy.read(snapshot).model_dump(),
        model_is_current=bool(snapshot.scalar(select(is_fitted))),
    )
    archive.writestr(_MANIFEST, json.dumps(vars(manifest), indent=2))
    for name, data in progress(_members(snapshot, queries), sum(map(_batch_count, rows.values()))):
        archive.writestr(name, data)
    return manifest


def _queries(snapshot: Connection) -> dict[Table, Select[Any]]:
    """Selects only what the store has, so that it can be backed up before it is migrated."""
    schema = inspect(snapshot)
    return {
        table: select(*(table.c[column["name"]] for column in schema.get_columns(table.name)))
        for table in _TABLES
        if schema.has_table(table.name)
    }


def _members(
    snapshot: Connection, queries: dict[Table, Select[Any]]
) -> Iterator[tuple[str, bytes]]:
    for table, query in queries.items():
        streamed = query.order_by(*table.primary_key).execution_options(yield_per=ROWS_IN_A_BATCH)
        with snapshot.execute(streamed) as result:
            names = list(map(str, result.keys()))
            for number, batch in enumerate(result.partitions()):
                rows = [dict(zip(names, row, strict=True)) for row in batch]
                yield _member(table, number), msgspec.msgpack.encode(rows)


def _is_backup(file: Path) -> bool:
    try:
        with open_backup(file):
            return True
    except InvalidInputError:
        return False


def _batch_count(rows: int) -> int:
    return math.ceil(rows / ROWS_IN_A_BATCH)


def _member(table: Table, number: int) -> str:
    return f"{table.name}/{number:06}.msgpack"
