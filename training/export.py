"""Writes the networks and their last layer as one ONNX file, and checks it in the product."""

import io
from pathlib import Path

import numpy as np
import onnx
import torch
from onnx import numpy_helper

from gaitway.arrays import Floats
from gaitway.silhouette.images import SHAPE
from gaitway.silhouette.network import outputs
from training.files import whole_file
from training.network import Network

LARGEST_BYTES = 5_000_000
LARGEST_DIFFERENCE = 1e-2


class Ensemble(torch.nn.Module):
    def __init__(self, members: list[Network], weights: Floats, biases: Floats) -> None:
        super().__init__()
        self.members = torch.nn.ModuleList(members)
        self.last = torch.nn.Linear(*weights.shape)
        self.last.load_state_dict({"weight": torch.tensor(weights).T, "bias": torch.tensor(biases)})

    def forward(self, images: torch.Tensor) -> torch.Tensor:
        return self.last(torch.cat([member(images) for member in self.members], dim=1))


def export(model: Ensemble, path: Path) -> None:
    """The file holds its matrices as float16, which halves its size."""
    exported = io.BytesIO()
    names = {"input_names": ["images"], "output_names": ["outputs"]}
    torch.onnx.export(model.eval(), (torch.zeros(1, *SHAPE),), exported, dynamo=False, **names)
    halved = onnx.load_from_string(exported.getvalue())
    for tensor in halved.graph.initializer:
        if len(tensor.dims) > 1:
            name, values = tensor.name, numpy_helper.to_array(tensor)
            tensor.CopyFrom(numpy_helper.from_array(values.astype(np.float16), f"{name}.half"))
            cast = onnx.helper.make_node("Cast", [tensor.name], [name], to=onnx.TensorProto.FLOAT)
            halved.graph.node.insert(0, cast)
    with whole_file(path) as file:
        file.write(halved.SerializeToString())


@torch.no_grad()
def check(model: Ensemble, path: Path, images: Floats) -> str:
    """Describes the file. Raises if it is too large, or gives other outputs than the model."""
    exported = np.array([outputs(each, path) for each in images])
    expected = model(torch.tensor(images)).numpy()
    difference = (np.abs(exported - expected).mean(axis=0) / expected.std(axis=0)).mean()
    size = path.stat().st_size
    facts = (
        f"{path} has {size / 1e6:.1f} MB. In OpenCV its outputs differ from PyTorch's by"
        f" {difference:.0e} of their spread."
    )
    if size > LARGEST_BYTES or not difference < LARGEST_DIFFERENCE:
        raise RuntimeError(f"The export is not fit to ship. {facts}")
    return facts
