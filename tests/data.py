"""Real recordings for tests."""

import os
from pathlib import Path

import pytest

from benchmarks.data import BESIDE_CHECKOUT, NoDataError, unpacked


def real_data(name: str) -> Path:
    """The folder of a data set, such as "gist". Skips the test where there is none, but not in a
    CI job that is meant to have the data."""
    try:
        return unpacked(name)
    except NoDataError as error:
        if os.environ.get("CI") and BESIDE_CHECKOUT.exists():
            pytest.fail(str(error))
        pytest.skip(str(error))
