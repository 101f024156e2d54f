"""A walk's masks to its signature, beside the backbone of a published network for gait."""

from collections.abc import Iterator

import cv2
import numpy as np
from onnx import TensorProto, helper, numpy_helper

from benchmarks.speed.rows import Row, median_ms
from gaitway import Walk
from gaitway.recognition.signature import measure
from gaitway.simulation import Person, simulate_walk
from gaitway.simulation.masks import with_masks

FRAMES, FPS = 50, 25
# GaitBase's ResNet9 has one convolution, then a residual block for each of these. Its batch
# normalisation costs nothing once it is folded into the convolutions.
CHANNELS_AND_STRIDES = ((64, 1), (128, 2), (256, 2), (512, 1))


def rows() -> Iterator[Row]:
    cv2.setNumThreads(1)
    walk = simulate_walk(Person.random(1), 0, duration_s=2, heading_deg=60, distance_m=4.5, fps=FPS)
    masks = with_masks(walk).masks[:FRAMES]
    assert len(masks) == FRAMES
    frames = masks.images[:, None, :, 10:-10] / np.float32(255)
    resnet = _resnet9(frames.shape)

    def theirs(_: int) -> None:
        resnet.setInput(frames)
        resnet.forward()

    ours_ms, theirs_ms = median_ms(range(10), lambda _: measure(Walk(masks=masks)), theirs)
    beside = "a ResNet9 of GaitBase's shape on its 50 frames"
    yield Row("A 2 s mask walk to its signature", beside, ours_ms, theirs_ms, "ms", 1 / 50)


def _resnet9(input_shape: tuple[int, ...]) -> cv2.dnn.Net:
    """Its weights are random, which makes no difference to the time."""
    rng, nodes, weights = np.random.default_rng(0), [], []

    def node(operator: str, *inputs: str, **attributes: list[int]) -> str:
        nodes.append(helper.make_node(operator, inputs, [f"node{len(nodes)}"], **attributes))
        return nodes[-1].output[0]

    def convolved(source: str, inputs: int, outputs: int, size: int, stride: int = 1) -> str:
        kernel = rng.normal(0, 1 / (size * inputs**0.5), (outputs, inputs, size, size))
        weights.append(numpy_helper.from_array(kernel.astype(np.float32), f"kernel{len(nodes)}"))
        shape = {"kernel_shape": [size] * 2, "strides": [stride] * 2, "pads": [size // 2] * 4}
        return node("Conv", source, weights[-1].name, **shape)

    width = CHANNELS_AND_STRIDES[0][0]
    last = node("Relu", convolved("frames", 1, width, 3))
    for channels, stride in CHANNELS_AND_STRIDES:
        inner = node("Relu", convolved(last, width, channels, 3, stride))
        shortcut = last if channels == width else convolved(last, width, channels, 1, stride)
        last = node("Relu", node("Add", convolved(inner, channels, channels, 3), shortcut))
        width = channels
    ends = (
        [helper.make_tensor_value_info(name, TensorProto.FLOAT, shape)]
        for name, shape in (("frames", input_shape), (last, None))
    )
    model = helper.make_model(helper.make_graph(nodes, "resnet9", *ends, weights))
    return cv2.dnn.readNetFromONNX(np.frombuffer(model.SerializeToString(), np.uint8))
