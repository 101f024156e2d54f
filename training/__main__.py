"""Simulates people, trains the network on them, exports it, and scores it on real walks."""

import argparse
import hashlib
from pathlib import Path

import cv2
import numpy as np
import torch

from benchmarks.accuracy.views import TESTED, takes_of
from benchmarks.data import NoDataError
from gaitway.silhouette.network import LEARNT_WIDTH, WEIGHTS
from training import casia
from training.dataset import FULL_SCALE, simulated_walks
from training.export import Ensemble, check, export
from training.learning import PEOPLE_IN_A_BATCH, features_of, train
from training.whitening import last_layer

SOURCE = Path(__file__).parent
# The product's part in making a walk's images.
INPUT_MODULES = (
    "alignment",
    "cleaning",
    "cycles",
    "direction",
    "energy",
    "gait",
    "images",
    "regions",
)
# Networks that start differently err differently on real walks, so their mean errs less.
MEMBERS = 3
WHITENED_ON_PEOPLE = 5000


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m training", description=__doc__)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--people", type=int, default=10000, help="How many to simulate.")
    parser.add_argument("--steps", type=int, default=3000, help="How many batches a member gets.")
    parser.add_argument("--threads", type=int, default=1)
    parser.add_argument("--folder", type=Path, default=SOURCE / "runs", help="Where work is kept.")
    arguments = parser.parse_args()
    seed, people, steps = arguments.seed, arguments.people, arguments.steps
    if seed < 0 or people < PEOPLE_IN_A_BATCH or steps < 20 or arguments.threads < 1:
        parser.error(f"give at least seed 0, {PEOPLE_IN_A_BATCH} people, 20 steps and 1 thread")
    torch.set_num_threads(arguments.threads)
    cv2.setNumThreads(1)

    inputs = (WEIGHTS.with_name(f"{name}.py") for name in INPUT_MODULES)
    simulator = _digest(*sorted(SOURCE.glob("simulator/*.py")), "dataset.py", *inputs)
    folder = arguments.folder / f"seed-{seed}-{simulator}"
    run = folder / f"{people}-people-{steps}-steps-{_digest('network.py', 'learning.py')}"
    walks = simulated_walks(folder, seed, people)
    members = [train(walks, run / f"member-{n}.pt", (seed, n), steps) for n in range(MEMBERS)]
    weights = run / WEIGHTS.name
    _write(members, walks[:WHITENED_ON_PEOPLE], weights)
    _print_scores(weights)


def _digest(*sources: Path | str) -> str:
    """Names a folder after the code that fills it, so that changed code starts afresh."""
    return hashlib.sha256(b"".join((SOURCE / at).read_bytes() for at in sources)).hexdigest()[:8]


def _write(members: list[torch.nn.Module], walks: np.ndarray, weights: Path) -> None:
    features = [features_of(member, walks) for member in members]
    model = Ensemble(members, *last_layer(features, walks["view"], LEARNT_WIDTH))
    export(model, weights)
    print(check(model, weights, walks["images"][:100, 0] / np.float32(FULL_SCALE)), flush=True)


def _print_scores(weights: Path) -> None:
    try:
        takes = takes_of(TESTED)
    except NoDataError as error:
        print(f"The weights are written, but not scored: {error}")
        return
    print(f"Rank-1 across angles, casia-views people {TESTED[0]} to {TESTED[-1]}:")
    for dress, percent in casia.rank_1(takes, casia.embeddings_of(takes, weights)).items():
        print(f"  {dress:<7}{percent:5.1f}%")


if __name__ == "__main__":
    main()
