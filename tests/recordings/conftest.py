import pytest

from gaitway.simulation import Person, simulate_walk


@pytest.fixture(scope="session")
def walk():
    """Simulated skeletons, at an even 30 frames a second."""
    return simulate_walk(Person.random(1), seed=1).skeletons
