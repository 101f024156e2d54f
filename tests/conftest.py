import os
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


@pytest.fixture
def embedded_settings(tmp_path):
    return Settings(data_dir=tmp_path / "data", admin_key=ADMIN_KEY)


@pytest.fixture
def postgres_settings(postgres, tmp_path):
    url = postgres.new_database()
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
        migrate(database)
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
