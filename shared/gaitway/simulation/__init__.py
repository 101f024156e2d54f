"""Simulated walkers, for the demo, tests and load. No accuracy is ever claimed on them."""

from gaitway.simulation.person import Body, Gait, Person
from gaitway.simulation.sensor import simulate_walk

__all__ = ["Body", "Gait", "Person", "simulate_walk"]
