"""Gaitway's own JSON frame format."""

import msgspec
import numpy as np

from gaitway.arrays import Floats
from gaitway.skeleton.joints import SkeletonModel
from gaitway.walk import MASK_SIZE_PX, Masks, Skeletons, Walk

Point = tuple[float | None, float | None, float | None]


class Mask(msgspec.Struct, omit_defaults=True):
    """64 × 64 grey values, row by row, in base64; and the body's box in the camera's picture."""

    pixels: bytes
    box_px: tuple[float, float, float, float] = (0, 0, MASK_SIZE_PX, MASK_SIZE_PX)


class Frame(msgspec.Struct, omit_defaults=True):
    """One body at one instant."""

    time_s: float | None = None
    body: str | int | None = None
    joints: list[Point | None] | None = None
    states: list[int] | None = None
    mask: Mask | None = None


class FrameFile(msgspec.Struct, omit_defaults=True, kw_only=True):
    """One recording."""

    version: int
    skeleton: SkeletonModel | None = None
    floor: tuple[float, float, float, float] | None = None
    frames: list[Frame]


def to_json(walk: Walk) -> bytes:
    """The walk in the frame format. A skeleton and a mask of one instant share a frame."""
    file = FrameFile(version=1, frames=[])
    if (skeletons := walk.skeletons) is not None:
        file.skeleton, file.floor = skeletons.model, skeletons.floor
        file.frames = [
            Frame(time_s, joints=joints, states=states)
            for time_s, joints, states in zip(
                skeletons.times_s.tolist(),
                _in_fewest_digits(skeletons.joints_m).tolist(),
                skeletons.states.tolist(),
                strict=True,
            )
        ]
    if (masks := walk.masks) is not None:
        unmasked = {frame.time_s: frame for frame in file.frames}
        boxes = _in_fewest_digits(masks.boxes_px).tolist()
        for time_s, image, box in zip(masks.times_s.tolist(), masks.images, boxes, strict=True):
            if (frame := unmasked.pop(time_s, None)) is None:
                file.frames.append(frame := Frame(time_s))
            frame.mask = Mask(image.tobytes(), tuple(box))
    return msgspec.json.encode(file)


def _in_fewest_digits(values: Floats) -> Floats:
    """Doubles that print as briefly as the single-precision values do, and read back the same."""
    return values.astype(np.float32).astype(str).astype(np.float64)


def read_frames(data: bytes) -> Walk:
    file = msgspec.json.decode(data, type=FrameFile)
    skeletons = masks = None
    if frames := [frame for frame in file.frames if frame.joints]:
        skeletons = Skeletons(
            file.skeleton or SkeletonModel.KINECT_V2,
            np.array([frame.time_s for frame in frames], float),
            np.array([frame.joints for frame in frames], np.float32),
            np.array([frame.states or [2] * 25 for frame in frames], np.uint8),
            file.floor,
        )
    if masked := [(frame.time_s, frame.mask) for frame in file.frames if frame.mask]:
        masks = Masks(
            np.array([time_s for time_s, _ in masked], float),
            np.frombuffer(b"".join(m.pixels for _, m in masked), np.uint8).reshape(-1, 64, 64),
            np.array([mask.box_px for _, mask in masked], np.float32),
        )
    return Walk(skeletons, masks)
