"""Trains the network, and resumes from its checkpoint exactly where it stopped."""

from pathlib import Path

import numpy as np
import torch
from rich.progress import Progress

from gaitway.arrays import Floats
from training.dataset import FULL_SCALE, WALKS_EACH
from training.files import whole_file
from training.network import ContrastiveLoss, Network

PEOPLE_IN_A_BATCH = 32
LEARNING_RATE = 4e-3
WEIGHT_DECAY = 0.1
STEPS_BETWEEN_CHECKPOINTS = 200


def train(walks: np.ndarray, checkpoint: Path, seed: int, steps: int) -> Network:
    """Takes (people, WALKS_EACH, *SHAPE), and returns the network ready for use."""
    torch.manual_seed(seed)
    network, loss_of = Network().to(memory_format=torch.channels_last), ContrastiveLoss()
    parameters = [*network.parameters(), *loss_of.parameters()]
    optimiser = torch.optim.AdamW(parameters, weight_decay=WEIGHT_DECAY, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, LEARNING_RATE, steps, pct_start=0.1)
    parts = network, loss_of, optimiser, schedule
    if checkpoint.exists():
        for part, state in zip(parts, torch.load(checkpoint, weights_only=True), strict=True):
            part.load_state_dict(state)

    people = torch.arange(PEOPLE_IN_A_BATCH).repeat_interleave(WALKS_EACH)
    with Progress() as progress:
        task = progress.add_task("Training", total=steps, completed=schedule.last_epoch)
        for step in range(schedule.last_epoch + 1, steps + 1):
            rng = np.random.default_rng([seed, step])
            batch = np.concatenate(walks[rng.choice(len(walks), PEOPLE_IN_A_BATCH, replace=False)])
            with torch.autocast("cpu", torch.bfloat16):
                features = network(_tensor(batch) / FULL_SCALE)
            loss = loss_of(features.float(), people)
            optimiser.zero_grad()
            loss.backward()
            optimiser.step()
            schedule.step()
            progress.update(task, advance=1, description=f"Training, loss {loss.item():.2f}")
            if step % STEPS_BETWEEN_CHECKPOINTS == 0 or step == steps:
                with whole_file(checkpoint) as file:
                    torch.save([part.state_dict() for part in parts], file)
    return network.eval()


@torch.no_grad()
def outputs_of(network: torch.nn.Module, images: np.ndarray, full_scale: float = 1) -> Floats:
    batches = (_tensor(images[at : at + 64]) / full_scale for at in range(0, len(images), 64))
    return torch.cat([network(batch) for batch in batches]).numpy()


def _tensor(images: np.ndarray) -> torch.Tensor:
    return torch.from_numpy(images).contiguous(memory_format=torch.channels_last).float()
