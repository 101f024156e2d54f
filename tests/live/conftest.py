import pytest

from tests.live.site import Site


@pytest.fixture
def embedded(tmp_path):
    with Site(tmp_path, data_dir=tmp_path / "data") as site:
        yield site


@pytest.fixture
def distributed(tmp_path, postgres, redis_server):
    with Site(tmp_path, database_url=postgres.new_database(), redis_url=redis_server.url) as site:
        yield site
