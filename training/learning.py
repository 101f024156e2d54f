"""Trains a network, and resumes from its checkpoint exactly where it stopped."""

from pathlib import Path

import numpy as np
import torch
from rich.progress import Progress

from gaitway.arrays import Floats
from gaitway.silhouette.images import MOTION_ACROSS
from training.dataset import FULL_SCALE, WALKS_EACH
from training.files import whole_file
from training.network import Loss, Network

PEOPLE_IN_A_BATCH = 32
LEARNING_RATE = 1e-2
WEIGHT_DECAY = 0.1
STEPS_BETWEEN_CHECKPOINTS = 200
# The product turns every walk to face left. Near the front or the back, the way it turns is chance.
MIRRORED_UP_TO_DEG = 15


def train(walks: np.ndarray, checkpoint: Path, seed: tuple[int, ...], steps: int) -> Network:
    """Takes (people, WALKS_EACH) of `WALK`, and returns the network ready for use."""
    torch.manual_seed(np.random.default_rng(seed).integers(2**32))
    network, loss_of = Network(), Loss()
    optimisers = _optimisers(network, loss_of)
    parts, done = (network, loss_of, *optimisers), 0
    if checkpoint.exists():
        done, *states = torch.load(checkpoint, weights_only=True)
        for part, state in zip(parts, states, strict=True):
            part.load_state_dict(state)

    people = torch.arange(PEOPLE_IN_A_BATCH).repeat_interleave(WALKS_EACH)
    with Progress() as progress:
        task = progress.add_task(f"Training {checkpoint.stem}", total=steps, completed=done)
        for step in range(done + 1, steps + 1):
            images, views = _batch(walks, np.random.default_rng([*seed, step]))
            loss_of(_features(network, images), people, torch.tensor(views)).backward()
            share = min(step / (0.05 * steps), 1, (steps + 1 - step) / (0.7 * steps))
            for optimiser in optimisers:
                optimiser.param_groups[0]["lr"] = share * LEARNING_RATE
                optimiser.step()
                optimiser.zero_grad()
            progress.advance(task)
            if step % STEPS_BETWEEN_CHECKPOINTS == 0 or step == steps:
                with whole_file(checkpoint) as file:
                    torch.save([step, *(part.state_dict() for part in parts)], file)
    return network.eval()


@torch.no_grad()
def features_of(network: Network, walks: np.ndarray) -> Floats:
    """Returns (people, WALKS_EACH, FEATURES)."""
    batches = (np.concatenate(walks["images"][at : at + 8]) for at in range(0, len(walks), 8))
    return torch.cat([_features(network, x) for x in batches]).unflatten(0, walks.shape).numpy()


def _optimisers(network: Network, loss_of: Loss) -> list[torch.optim.Optimizer]:
    """Muon takes the kernels further in the same time than Adam does."""
    kernels = [layer.kernels for layer in network.layers]
    others = [each for each in network.parameters() if each.ndim == 1] + [*loss_of.parameters()]
    return [
        torch.optim.Muon(
            kernels, weight_decay=WEIGHT_DECAY, momentum=0.9, adjust_lr_fn="match_rms_adamw"
        ),
        torch.optim.AdamW(others, weight_decay=WEIGHT_DECAY, fused=True),
    ]


def _batch(walks: np.ndarray, rng: np.random.Generator) -> tuple[np.ndarray, Floats]:
    chosen = walks[rng.choice(len(walks), PEOPLE_IN_A_BATCH, replace=False)].ravel()
    images, views = chosen["images"], chosen["view"]
    in_mirror = (views[:, 0] < MIRRORED_UP_TO_DEG) & (rng.random(len(chosen)) < 0.5)
    images[in_mirror] = images[in_mirror, ..., ::-1]
    images[in_mirror, MOTION_ACROSS] *= -1
    return images, views


def _features(network: Network, images: np.ndarray) -> torch.Tensor:
    batch = torch.from_numpy(images).contiguous(memory_format=torch.channels_last).bfloat16()
    with torch.autocast("cpu", torch.bfloat16):
        return network(batch.div_(FULL_SCALE)).float()
