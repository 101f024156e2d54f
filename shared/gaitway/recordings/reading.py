"""Tells a recording's format from its content, and hands it to the reader for that format."""

from pathlib import Path

import numpy as np

from gaitway.errors import UnreadableRecordingError
from gaitway.recordings.frame_format import read_frames
from gaitway.skeleton.joints import SkeletonModel
from gaitway.walk import Skeletons, Walk

_KGBD_ORDER = [3, 20, 8, 4, 9, 5, 10, 6, 11, 7, 1, 0, 16, 12, 17, 13, 18, 14, 19, 15]


def read_walks(
    source: Path | bytes, *, name: str = "", fps: float | None = None, body: str | None = None
) -> list[Walk]:
    data = source.read_bytes() if isinstance(source, Path) else source
    try:
        with np.errstate(all="ignore"):
            return [read_frames(data) if data.lstrip()[:1] == b"{" else _read_table(data, fps)]
    except (ValueError, IndexError) as error:
        raise UnreadableRecordingError(f"This is no recording: {error}") from error


def _read_table(data: bytes, fps: float | None) -> Walk:
    lines = data.decode().splitlines()
    if not lines:
        raise ValueError("it is empty")
    if data.startswith(b"Head;"):
        points = np.loadtxt(lines, delimiter=";", usecols=(1, 2, 3)).reshape(-1, 20, 3)
        joints = np.full((len(points), 25, 3), np.nan, np.float32)
        joints[:, _KGBD_ORDER] = points
        joints[:, 2] = (joints[:, 3] + joints[:, 20]) / 2
        model, times_s = SkeletonModel.KINECT_V1, np.arange(len(joints)) / (fps or 30)
    else:
        table = np.loadtxt(lines, ndmin=2)
        joints = table[:, 1:].reshape(-1, 25, 4)[..., 1:].astype(np.float32)
        model, times_s = SkeletonModel.KINECT_V2, np.unwrap(table[:, 0], period=60)
    return Walk(Skeletons(model, times_s, joints, np.full(joints.shape[:2], 2, np.uint8)))
