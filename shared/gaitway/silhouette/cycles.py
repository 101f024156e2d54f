"""Finds each frame's phase in the step. A silhouette cannot tell the left leg from the right."""

from dataclasses import dataclass

import numpy as np

from gaitway.arrays import Floats
from gaitway.silhouette.regions import LOWER_LEGS, spreads

STEPS_PER_S = np.linspace(1.0, 3.0, 101)
# The phase is judged over about this many steps either side, so that it follows a changing pace.
PHASE_WINDOW_STEPS = 0.7


@dataclass(frozen=True, eq=False)
class Steps:
    """`signal` is how far apart the legs are. `phases` are radians, 0 where that is greatest."""

    signal: Floats
    phases: Floats
    steps_per_s: float


def find_steps(times_s: Floats, frames: Floats) -> Steps:
    """Takes the strongest frequency of the legs' spread, and its local phase by demodulation."""
    signal = spreads(frames[:, LOWER_LEGS])
    swing, elapsed_s = signal - signal.mean(), times_s - times_s[0]
    waves = np.exp(-2j * np.pi * STEPS_PER_S[:, None] * elapsed_s)
    best = int(np.abs(waves @ swing).argmax())
    steps = elapsed_s * STEPS_PER_S[best]
    window = np.exp(-0.5 * ((steps[:, None] - steps) / PHASE_WINDOW_STEPS) ** 2)
    lag = np.angle(window @ (swing * waves[best]))
    return Steps(signal, 2 * np.pi * steps + lag, float(STEPS_PER_S[best]))
