import pytest

from tests.live.site import Site


@pytest.fixture
def embedded(tmp_path):
    with Site(tmp_path, data_dir=tmp_path / "data") as site:
        yield site


@pytest.fixture
def distributed(tmp_path, postgres_settings, redis_server):
    urls = {"database_url": postgres_settings.database_url, "redis_url": redis_server.url}
    with Site(tmp_path, **urls) as site:
        yield site
