"""The JSON that other tools write: Azure's `offline_processor`, and Kinectron."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice

import msgspec
import numpy as np

from gaitway import limits
from gaitway.errors import UnreadableRecordingError, UnusableWalkError
from gaitway.recordings.documents import decode_frame
from gaitway.recordings.rigs import sdk_rig
from gaitway.recordings.rows import Rows, check_frames, in_sdk_order

Point = tuple[float | None, float | None, float | None]


@dataclass(frozen=True, slots=True)
class Sample:
    """One body at one instant. values: x, y and z of each joint in turn."""

    values: np.ndarray
    states: Sequence[float | None] | None
    stamp: float | None
    id: str | int | None


def sample(
    points: Sequence[Point | None],
    states: Sequence[float | None] | None,
    stamp: float | None,
    body: str | int | None,
) -> Sample:
    sdk_rig(len(points))
    if states is not None and len(states) != len(points):
        raise UnreadableRecordingError(f"A body has {len(points)} joints but {len(states)} states.")
    if None in points:
        points = [point or (None, None, None) for point in points]
    values = np.fromiter(chain.from_iterable(filter(None, points)), np.float64, 3 * len(points))
    return Sample(values, states, stamp, body)


def rows_of(layout: str, samples: Iterable[Sample], stamp_name: str) -> Rows:
    kept = list(islice(samples, limits.FRAMES + 1))
    check_frames(len(kept))
    if not kept:
        raise UnusableWalkError("No frame of this recording has a body in it.", "too-short")
    counts = sorted({len(each.values) // 3 for each in kept})
    if len(counts) > 1:
        raise UnreadableRecordingError(f"Frames here have {counts[0]} or {counts[-1]} joints.")
    has_states = any(each.states for each in kept)
    states = [each.states or [None] * counts[0] for each in kept] if has_states else None
    ids = [label(each.id) for each in kept]
    return Rows(
        layout,
        np.array([each.values for each in kept]),
        in_sdk_order(counts[0]),
        states=None if states is None else np.array(states, float),
        stamps=np.array([each.stamp for each in kept], float),
        stamp_name=stamp_name,
        ids=np.array(ids) if any(ids) else None,
    )


def label(body: str | int | None) -> str:
    return "" if body is None else str(body)[: limits.TEXT_LENGTH]


class _AzureBody(msgspec.Struct):
    joint_positions: list[Point | None]
    body_id: str | int | None = None


class _AzureFrame(msgspec.Struct):
    bodies: list[_AzureBody]
    timestamp_usec: float | None = None


def read_azure(frames: list[msgspec.Raw]) -> Rows:
    decoded = (decode_frame(raw, _AzureFrame, n) for n, raw in enumerate(frames, start=1))
    samples = (
        sample(body.joint_positions, None, frame.timestamp_usec, body.body_id)
        for frame in decoded
        for body in frame.bodies
    )
    return rows_of("Azure Kinect offline_processor JSON", samples, "timestampusec")


class _KinectronJoint(msgspec.Struct, rename="camel"):
    camera_x: float | None
    camera_y: float | None
    camera_z: float | None
    tracking_state: float | None = None


class _KinectronBody(msgspec.Struct, rename="camel"):
    """A body, or a frame that holds several."""

    joints: list[_KinectronJoint] | None = None
    bodies: list["_KinectronBody"] | None = None
    tracked: bool | None = None
    tracking_id: str | int | None = None
    timestamp_ms: float | None = msgspec.field(default=None, name="record_timestamp")


def read_kinectron(frames: list[msgspec.Raw]) -> Rows:
    return rows_of("Kinectron JSON", _kinectron_samples(frames), "timems")


def _kinectron_samples(frames: list[msgspec.Raw]) -> Iterator[Sample]:
    for number, raw in enumerate(frames, start=1):
        frame = decode_frame(raw, _KinectronBody, number)
        if frame.joints is None and frame.bodies is None and frame.tracked is None:
            raise UnreadableRecordingError(f"Item {number} of this list is no Kinectron body.")
        for body in frame.bodies or [frame]:
            if body.joints and body.tracked is not False:
                points = [(each.camera_x, each.camera_y, each.camera_z) for each in body.joints]
                states = [each.tracking_state for each in body.joints]
                yield sample(points, states, frame.timestamp_ms, body.tracking_id)
