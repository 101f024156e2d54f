from copy import copy
from functools import cache

import pytest

from gaitway import linking
from gaitway.linking import model
from gaitway.measured import measure_passes
from tests.site import open_site, walk_of


@cache
def comparer():
    walks = [walk_of(person, take) for person in (1, 2, 3) for take in range(3)]
    return linking.fit(measure_passes(walks).passes).comparers["kinect-v2"]


@pytest.fixture(autouse=True)
def one_fit_for_all(monkeypatch):
    """A fit takes a second, so its numbers are worked out once. `tests/live` fits for real."""
    fitted = comparer()
    monkeypatch.setattr(model, "fit_comparer", lambda *_: copy(fitted))


@pytest.fixture
def postgres_site(postgres_settings):
    """For behaviour that rests on locks, which the embedded store does without."""
    with open_site(postgres_settings) as http:
        yield http
