import os
import shutil
from contextlib import closing

import pytest

from gaitway.settings import Settings
from gaitway.store.database import Database
from gaitway.store.migrations import migrate
from tests.servers import ADMIN_KEY, Postgres, Redis
from tests.site import open_site


@pytest.fixture(autouse=True)
def no_real_servers(monkeypatch, tmp_path_factory):
    """A developer's own settings must never lead a test to their data."""
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path_factory.mktemp("state")))
    for name in (
        "URL",
        "KEY",
        "CA_FILE",
        "BUFFER_DIR",
        *(field.upper() for field in Settings.model_fields),
    ):
        if f"GAITWAY_{name}" in os.environ:
            monkeypatch.delenv(f"GAITWAY_{name}")


@pytest.fixture(scope="session")
def postgres():
    """Shared by all tests. One that kills Postgres starts its own: `with Postgres() as server`."""
    with Postgres() as server:
        yield server


@pytest.fixture
def redis_server():
    with Redis() as server:
        yield server


def migrated(settings):
    with closing(Database(settings)) as database:
        migrate(database)
    return settings


@pytest.fixture(scope="session")
def embedded_template(tmp_path_factory):
    """Copying a store is far quicker than migrating a new one."""
    return migrated(Settings(data_dir=tmp_path_factory.mktemp("template"), database_url=None))


@pytest.fixture(scope="session")
def postgres_template(postgres):
    return migrated(Settings(database_url=postgres.new_database()))


def starts_migrated(request):
    """Any other test may be about a store that has no tables yet."""
    return not {"database", "site", "embedded_site"}.isdisjoint(request.fixturenames)


@pytest.fixture
def embedded_settings(request, embedded_template, tmp_path):
    if starts_migrated(request):
        shutil.copytree(embedded_template.data_dir, tmp_path / "data", dirs_exist_ok=True)
    return Settings(data_dir=tmp_path / "data", admin_key=ADMIN_KEY)


@pytest.fixture
def postgres_settings(request, postgres, postgres_template, tmp_path):
    like = [postgres_template.database_url] * starts_migrated(request)
    url = postgres.new_database(*like)
    yield Settings(data_dir=tmp_path / "data", admin_key=ADMIN_KEY, database_url=url)
    # Its hundreds of files are far quicker to delete before they have reached the disk.
    postgres.drop_database(url)


@pytest.fixture(params=["embedded", "postgres"])
def settings(request):
    """An empty store of each kind."""
    return request.getfixturevalue(f"{request.param}_settings")


@pytest.fixture
def database(settings):
    with closing(Database(settings)) as database:
        yield database


@pytest.fixture
def site(settings):
    """The gallery and matching services on each kind of store, as an admin's client."""
    with open_site(settings) as http:
        yield http


@pytest.fixture
def embedded_site(embedded_settings):
    """For behaviour in which the kind of store plays no part."""
    with open_site(embedded_settings) as http:
        yield http
