import pkgutil
from contextlib import closing

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

import gaitway.store
from gaitway.errors import ConflictError, InvalidInputError, UnavailableError
from gaitway.settings import Settings
from gaitway.store.database import Database
from gaitway.store.migrations import migrate
from gaitway.store.schema import metadata


def test_the_migrations_make_the_tables_that_the_code_expects(database):
    for module in pkgutil.iter_modules(gaitway.store.__path__, "gaitway.store."):
        pkgutil.resolve_name(module.name)
    with database.read() as connection:
        assert compare_metadata(MigrationContext.configure(connection), metadata) == []


def test_a_store_of_a_later_release_is_left_alone(database):
    with database.write() as connection:
        connection.exec_driver_sql("UPDATE alembic_version SET version_num = '9999'")
    with pytest.raises(ConflictError, match="later release"):
        migrate(database)


def test_a_file_that_is_no_store_is_named_as_such(embedded_settings):
    with closing(Database(embedded_settings)) as database:
        (embedded_settings.data_dir / "gaitway.db").write_text("somebody's notes")
        with pytest.raises(UnavailableError, match="not a database"):
            migrate(database)


def test_a_failed_transaction_leaves_nothing(database):
    with pytest.raises(ZeroDivisionError), database.write() as connection:
        connection.exec_driver_sql("UPDATE gallery_state SET revision = 7").rowcount / 0
    with database.read() as connection:
        assert connection.exec_driver_sql("SELECT revision FROM gallery_state").scalar() == 0


def test_a_snapshot_does_not_see_later_commits(database):
    def revision(connection):
        return connection.exec_driver_sql("SELECT revision FROM gallery_state").scalar()

    with database.snapshot() as snapshot, database.read() as plain:
        assert revision(snapshot) == revision(plain) == 0
        with database.write() as connection:
            connection.exec_driver_sql("UPDATE gallery_state SET revision = 7")
        assert (revision(snapshot), revision(plain)) == (0, 7)


def test_the_embedded_store_is_private_to_its_user(embedded_settings):
    with closing(Database(embedded_settings)) as database:
        migrate(database)
        paths = [embedded_settings.data_dir, *embedded_settings.data_dir.iterdir()]
        assert {path.stat().st_mode & 0o077 for path in paths} == {0}


@pytest.mark.parametrize("url", ["mysql://user:hunter2@host/db", "user:hunter2@host"])
def test_a_wrong_url_is_refused_without_quoting_its_password(url):
    with pytest.raises(InvalidInputError, match="postgresql://") as refusal:
        Database(Settings(database_url=url))
    assert "hunter2" not in str(refusal.value)
