"""Writes the network and its whitening as one ONNX file, and runs that file with OpenCV."""

import time
from pathlib import Path

import cv2
import numpy as np
import torch

from gaitway.arrays import Floats
from gaitway.silhouette.images import SHAPE
from training.files import whole_file
from training.network import Network

LARGEST_BYTES = 5_000_000
LARGEST_DIFFERENCE = 1e-3


def whitened(network: Network, mean: Floats, projection: Floats) -> torch.nn.Module:
    last = torch.nn.Linear(*projection.shape)
    last.weight.data = torch.tensor(projection.T.copy())
    last.bias.data = torch.tensor(-mean @ projection)
    return torch.nn.Sequential(network, last).eval()


def export(model: torch.nn.Module, path: Path) -> None:
    with whole_file(path) as file:
        example = (torch.zeros(1, *SHAPE),)
        names = {"input_names": ["images"], "output_names": ["embedding"]}
        torch.onnx.export(model, example, file, dynamo=False, **names)


def run_exported(path: Path, images: np.ndarray) -> tuple[Floats, float]:
    """Returns the embeddings, and the processor time for one walk in seconds."""
    net = cv2.dnn.readNetFromONNX(str(path))
    embeddings, start_s = [], time.process_time()
    for each in images:
        net.setInput(each[None].astype(np.float32))
        embeddings.append(net.forward()[0].copy())
    return np.array(embeddings), (time.process_time() - start_s) / len(images)


def check(model: torch.nn.Module, path: Path, images: Floats) -> str:
    """Describes the file. Raises if it is too large, or gives other embeddings than the model."""
    exported, time_s = run_exported(path, images)
    with torch.no_grad():
        expected = model(torch.tensor(images, dtype=torch.float32)).numpy()
    difference = np.abs(exported - expected).max() / np.abs(expected).max()
    size = path.stat().st_size
    facts = (
        f"{path} has {size / 1e6:.1f} MB. OpenCV runs it in {1000 * time_s:.1f} ms a walk, and"
        f" differs from PyTorch by {difference:.0e} of the largest value."
    )
    if size > LARGEST_BYTES or not difference < LARGEST_DIFFERENCE:
        raise RuntimeError(f"The export is not fit to ship. {facts}")
    return facts
