"""Simulated walkers, for the demo, tests and load. No accuracy is ever claimed on them."""

from gaitway.simulation.person import Gait, Person, Proportions
from gaitway.simulation.sensor import simulate_walk

__all__ = ["Gait", "Person", "Proportions", "simulate_walk"]
