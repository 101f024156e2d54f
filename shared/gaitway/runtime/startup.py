"""What a process does to its store before it runs any service."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager

from fasteners import InterProcessLock

from gaitway.errors import ConflictError
from gaitway.runtime.service import Context
from gaitway.settings import Settings
from gaitway.store import keys
from gaitway.store.migrations import migrate

log = logging.getLogger(__name__)


@contextmanager
def sole_server(settings: Settings) -> Iterator[None]:
    """Keeps a second server off the data folder. The lock ends with the process."""
    if settings.database_url:
        yield
        return
    settings.data_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
    lock = InterProcessLock(settings.data_dir / "server.lock")
    if not lock.acquire(blocking=False):
        raise ConflictError(
            f"Another Gaitway is running on {settings.data_dir.resolve()}. "
            "Stop it first, or choose another --data-dir."
        )
    try:
        yield
    finally:
        lock.release()


def prepare_store(context: Context) -> None:
    """Migrates the store, and makes `GAITWAY_ADMIN_KEY` an admin key."""
    migrate(context.database)
    if preset := context.settings.admin_key:
        with context.database.write(long=True) as connection:
            replaced = keys.preset_admin(connection, preset.get_secret_value())
            is_revoked = keys.find_caller(connection, preset.get_secret_value()) is None
        if replaced:
            log.warning(
                "GAITWAY_ADMIN_KEY has a new value. The one before is revoked, on every replica."
            )
        if is_revoked:
            log.warning(
                "The value of GAITWAY_ADMIN_KEY has been revoked and does not work. Set a new one."
            )
