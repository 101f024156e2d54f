"""Brings a store's tables up to this release, with Alembic."""

from pathlib import Path

from alembic import command
from alembic.config import Config
from alembic.util import CommandError
from sqlalchemy.exc import DBAPIError

from gaitway.errors import ConflictError, UnavailableError
from gaitway.store.database import Database, cause_of
from gaitway.store.locks import Lock, hold


def migrate(database: Database) -> None:
    """Migrates in one transaction under a lock, so replicas may start together."""
    config = Config()
    config.set_main_option("script_location", str(Path(__file__).parent).replace("%", "%%"))
    try:
        with database.write(long=True) as connection:
            hold(connection, Lock.MIGRATION)
            config.attributes["connection"] = connection
            command.upgrade(config, "head")
    except CommandError as error:
        raise ConflictError(
            f"This store was written by a later release of Gaitway; upgrade. ({error})"
        ) from None
    except DBAPIError as error:
        raise UnavailableError(f"The store cannot be set up: {cause_of(error)}") from None
