"""Finds each frame's phase in the step. A silhouette cannot tell the left leg from the right."""

from dataclasses import dataclass

import numpy as np

from gaitway.arrays import Floats
from gaitway.silhouette.energy import harmonics
from gaitway.silhouette.regions import ARMS, LOWER_LEGS, spreads
from gaitway.silhouette.resampling import resized

STRIDES_PER_S = np.linspace(0.65, 1.27, 63)
# A very slow walker's steps come as often as others' strides. They are taken for steps if the legs
# open as widely as they do from the side, and move this little at twice that rate.
SIDE_ON_SWING_PX, OVERTONE = 1.8, 0.22
# The phase is judged over about this many steps either side, so that it follows a changing pace.
PHASE_WINDOW_STEPS = 0.7


@dataclass(frozen=True, eq=False)
class Steps:
    """`signal` is how far apart the legs are. `phases` are radians, 0 where that is greatest."""

    signal: Floats
    phases: Floats
    steps_per_s: float


def find_steps(times_s: Floats, frames: Floats) -> Steps:
    """Finds the rate of steps, and their local phase by demodulating the legs' spread."""
    signal = spreads(frames[:, LOWER_LEGS])
    swing, elapsed_s = signal - signal.mean(), times_s - times_s[0]
    rate = stride_rate(times_s, frames)
    once, twice = (swing * np.exp(-2j * np.pi * n * rate * elapsed_s) for n in (1, 2))
    is_slow = swing.std() > SIDE_ON_SWING_PX and abs(twice.sum()) < OVERTONE * abs(once.sum())
    steps_per_s, demodulated = (rate, once) if is_slow else (2 * rate, twice)
    steps = elapsed_s * steps_per_s
    window = np.exp(-0.5 * ((steps[:, None] - steps) / PHASE_WINDOW_STEPS) ** 2)
    return Steps(signal, 2 * np.pi * steps + np.angle(window @ demodulated), steps_per_s)


def stride_rate(times_s: Floats, frames: Floats) -> float:
    """Returns the strides a second, from any angle.

    From the side a silhouette repeats with each step, and from the front with each stride. So this
    is the rate whose first two harmonics together explain the most of the pixels' change.
    """
    trend = np.linalg.qr(np.vander(times_s - times_s[0], 2))[0]
    pixels = resized(frames, 16, 12).reshape(len(frames), -1)
    phases = np.pi * 2 * STRIDES_PER_S[:, None] * (times_s - times_s[0])
    waves = harmonics(phases, 2).transpose(1, 0, 2)
    waves -= waves @ trend @ trend.T
    shared = waves @ (pixels @ pixels.T) @ waves.mT
    explained = np.linalg.solve(waves @ waves.mT + 0.5 * np.eye(4), shared).trace(axis1=1, axis2=2)
    return float(STRIDES_PER_S[explained.argmax()])


def stride_phases(times_s: Floats, frames: Floats, strides_per_s: float) -> Floats:
    """Returns radians, 0 where the legs are furthest apart in the step that shows more arm."""
    phases = 2 * np.pi * strides_per_s * (times_s - times_s[0])
    legs, arms = (spreads(frames[:, rows]) for rows in (LOWER_LEGS, ARMS))
    phases -= np.angle((legs - legs.mean()) @ np.exp(2j * phases)) / 2
    return np.asarray(phases + np.pi * ((arms - arms.mean()) @ np.cos(phases) < 0))
