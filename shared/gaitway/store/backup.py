"""Writes a store's gallery to a backup file.

Sightings, with their snapshots, visitors and alerts, are left out, so that a backup does not
outlast their retention.
"""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from sqlalchemy import Connection, Table, func, inspect, select

from gaitway.store import policy
from gaitway.store.audit import audit
from gaitway.store.backup_file import FORMAT, ROWS_IN_A_BATCH, Contents, Progress, write_file
from gaitway.store.database import Database
from gaitway.store.keys import keys
from gaitway.store.models import models
from gaitway.store.removals import removals
from gaitway.store.rules import rules
from gaitway.store.state import gallery_state
from gaitway.store.subjects import subjects
from gaitway.store.walks import misfiled_walks, walks
from gaitway.store.webhooks import webhooks

_EARLIER_FORMATS = {"0001": 1, "0002": 1, "0003": 2}
_EARLIER_SETTINGS = {"false_alarm_rate", "frames_hours", "sightings_days", "passers_by_hours"}
_TABLES = (subjects, walks, misfiled_walks, removals, models, keys, webhooks, rules, audit)


def write_backup(database: Database, file: Path, progress: Progress) -> dict[str, int]:
    """Returns each table's number of rows.

    It takes only what the store has, in the format of the release that wrote it, so that the
    backup made before an upgrade can be restored by that release.
    """
    with database.snapshot(long=True) as snapshot:
        migration = snapshot.exec_driver_sql("SELECT version_num FROM alembic_version").scalar_one()
        settings = _EARLIER_SETTINGS if migration in _EARLIER_FORMATS else None
        is_fitted = gallery_state.c.fitted_revision >= gallery_state.c.walks_revision
        tables = {
            table: Contents(_size(snapshot, table), _rows(snapshot, table))
            for table in _TABLES
            if inspect(snapshot).has_table(table.name)
        }
        return write_file(
            file,
            tables,
            policy.read(snapshot).model_dump(include=settings),
            format_=_EARLIER_FORMATS.get(migration, FORMAT),
            model_is_current=bool(snapshot.scalar(select(is_fitted))),
            progress=progress,
        ).rows


def _size(snapshot: Connection, table: Table) -> int:
    return snapshot.execute(select(func.count()).select_from(table)).scalar_one()


def _rows(snapshot: Connection, table: Table) -> Iterator[dict[str, Any]]:
    names = [column["name"] for column in inspect(snapshot).get_columns(table.name)]
    query = select(*table.c[*names]).order_by(*table.primary_key)
    with snapshot.execute(query.execution_options(yield_per=ROWS_IN_A_BATCH)) as result:
        yield from (dict(zip(names, row, strict=True)) for row in result)
