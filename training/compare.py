"""Draws the mean real walk above the mean simulated one, to show where the simulator is wrong."""

import argparse
from pathlib import Path

import cv2
import numpy as np

from benchmarks.accuracy.views import ANGLES, TEACHERS
from gaitway.arrays import Floats
from training import casia
from training.dataset import FULL_SCALE, usable_walk
from training.simulator.bodies import BodyModel
from training.simulator.cameras import Camera
from training.simulator.people import Person

PEOPLE = 60


def main() -> None:
    """Each angle has a column. Each energy image has rows for real, simulated and the gap."""
    parser = argparse.ArgumentParser(prog="python -m training.compare", description=__doc__)
    parser.add_argument("picture", type=Path, help="The PNG file to write.")
    picture = parser.parse_args().picture
    real, simulated = _real_means(), _simulated_means()
    rows = np.stack([real, simulated, simulated - real], axis=1).reshape(-1, real.shape[-1])
    grey = (128 + 127 * rows).clip(0, 255).astype(np.uint8)
    picture.write_bytes(cv2.imencode(".png", grey)[1])


def _real_means() -> Floats:
    # The people who are scored stay unseen.
    walks = casia.read(TEACHERS)
    angles = np.array([take.angle if take.dress == "nm" else -1 for take in walks.takes])
    return np.dstack([walks.images[angles == angle].mean(axis=0, dtype=float) for angle in ANGLES])


def _simulated_means() -> Floats:
    rng = np.random.default_rng(0)
    people = [Person.sample(body, rng) for body in BodyModel().sample(PEOPLE, rng)]
    walks = [[usable_walk(each, Camera(angle), rng) for each in people] for angle in ANGLES]
    return np.dstack(np.mean(walks, axis=1)) / FULL_SCALE


if __name__ == "__main__":
    main()
