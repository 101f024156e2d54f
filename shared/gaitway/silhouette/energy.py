"""Computes energy images, which sum up a walk's frames (from 0 to 1) in one picture."""

import numpy as np

from gaitway.arrays import Floats


def active_energy(frames: Floats) -> Floats:
    """Returns the active energy image: the paper's equations 4 and 5, without the first frame."""
    return np.asarray(np.abs(np.diff(frames, axis=0)).mean(axis=0))


def harmonics(phases: Floats, count: int) -> Floats:
    """Returns the cosine and sine of the phases, then of twice the phases, and so on."""
    return np.array([wave(n * phases) for n in range(1, count + 1) for wave in (np.cos, np.sin)])


def step_energy(frames: Floats, phases: Floats, count: int = 1) -> Floats:
    """Fits each pixel with `mean + a cos(phase) + b sin(phase)`, and returns those three images.

    The mean is the gait energy image, but unbiased by a step that the walk shows only in part. The
    other two keep what an energy image loses: when in the step a limb is where. With a `count`
    above 1, two more images follow for each higher harmonic.
    """
    waves = np.vstack([np.ones_like(phases), harmonics(phases, count)])
    # The ridge holds the waves near 0 in a walk too short to show them.
    ridge = np.diag([0.0] + 2 * count * [1.0])
    weights = np.linalg.solve(waves @ waves.T + ridge, waves).astype(np.float32)
    return np.tensordot(weights, frames, axes=1)
