"""Simulates people, trains the network on them, exports it, and scores it on real walks."""

import argparse
import hashlib
from pathlib import Path

import cv2
import numpy as np
import torch

from benchmarks.accuracy.views import TESTED, VIEWS_AIMS
from benchmarks.data import NoDataError
from gaitway.silhouette import images
from training import casia
from training.dataset import FULL_SCALE, WALKS_EACH, simulated_walks
from training.export import check, export, run_exported, whitened
from training.learning import PEOPLE_IN_A_BATCH, outputs_of, train
from training.whitening import whitening

SOURCE = Path(__file__).parent
WHITENED_ON_PEOPLE = 4000


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m training", description=__doc__)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--people", type=int, default=6000, help="How many to simulate.")
    parser.add_argument("--steps", type=int, default=4000, help="How many batches to train on.")
    parser.add_argument("--threads", type=int, default=1)
    parser.add_argument("--folder", type=Path, default=SOURCE / "runs", help="Where work is kept.")
    arguments = parser.parse_args()
    seed, people, steps = arguments.seed, arguments.people, arguments.steps
    if seed < 0 or people < PEOPLE_IN_A_BATCH or steps < 20 or arguments.threads < 1:
        parser.error(f"give at least seed 0, {PEOPLE_IN_A_BATCH} people, 20 steps and 1 thread")
    torch.set_num_threads(arguments.threads)
    cv2.setNumThreads(1)

    simulator = _digest(*sorted(SOURCE.glob("simulator/*.py")), images.__file__, "dataset.py")
    folder = arguments.folder / f"seed-{seed}-{simulator}"
    run = folder / f"{people}-people-{steps}-steps-{_digest('network.py', 'learning.py')}"
    walks = simulated_walks(folder, seed, people)
    network = train(walks, run / "checkpoint.pt", seed, steps)

    inputs = np.concatenate(walks[:WHITENED_ON_PEOPLE])
    features = outputs_of(network, inputs, FULL_SCALE)
    model = whitened(network, *whitening(features.reshape(-1, WALKS_EACH, features.shape[1])))
    weights = run / "gait.onnx"
    export(model, weights)
    print(check(model, weights, inputs[:200] / FULL_SCALE), flush=True)
    _print_scores(weights)


def _digest(*sources: Path | str) -> str:
    """Names a folder after the code that fills it, so that changed code starts afresh."""
    return hashlib.sha256(b"".join((SOURCE / at).read_bytes() for at in sources)).hexdigest()[:8]


def _print_scores(weights: Path) -> None:
    try:
        walks = casia.read(TESTED)
    except NoDataError as error:
        raise SystemExit(f"The weights are written, but not scored: {error}") from None
    print(f"Rank-1 across angles, casia-views people {TESTED[0]} to {TESTED[-1]}:")
    for dress, percent in casia.rank_1(walks, run_exported(weights, walks.images)[0]).items():
        print(f"  {dress:<7}{percent:5.1f}%   the aim: {VIEWS_AIMS[dress]}")


if __name__ == "__main__":
    main()
