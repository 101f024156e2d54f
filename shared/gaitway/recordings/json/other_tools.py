"""The JSON that other tools write: Azure's `offline_processor`, and Kinectron."""

from collections.abc import Iterator

import msgspec

from gaitway.errors import UnreadableRecordingError
from gaitway.recordings.json.decoding import decode_frame
from gaitway.recordings.json.samples import Point, Sample, rows_of
from gaitway.recordings.skeletons.rows import Rows


class _AzureBody(msgspec.Struct):
    joint_positions: list[Point | None]
    body_id: str | int | None = None


class _AzureFrame(msgspec.Struct):
    bodies: list[_AzureBody]
    timestamp_usec: float | None = None


def read_azure(frames: list[msgspec.Raw]) -> Rows:
    decoded = (decode_frame(raw, _AzureFrame, n) for n, raw in enumerate(frames, start=1))
    samples = (
        Sample(body.joint_positions, None, frame.timestamp_usec, body.body_id)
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
                yield Sample(points, states, frame.timestamp_ms, body.tracking_id)
