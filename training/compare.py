"""Draws the mean real walk above the mean simulated one, to show where the simulator is wrong."""

import argparse
from pathlib import Path

import cv2
import numpy as np

from benchmarks.accuracy.views import ANGLES, TEACHERS, takes_of
from gaitway.arrays import Floats
from gaitway.silhouette.images import summarise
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
    takes = [take for take in takes_of(TEACHERS) if take.dress == "nm"]
    gaits = ((casia.gait_of(take) for take in takes if take.angle == at) for at in ANGLES)
    return np.dstack([np.mean([summarise(g).images for g in own if g], axis=0) for own in gaits])


def _simulated_means() -> Floats:
    rng = np.random.default_rng(0)
    people = [Person.sample(body, rng) for body in BodyModel().sample(PEOPLE, rng)]
    walks = [[usable_walk(each, Camera(angle), rng) for each in people] for angle in ANGLES]
    return np.dstack(np.array(walks)["images"].mean(axis=1)) / FULL_SCALE


if __name__ == "__main__":
    main()
