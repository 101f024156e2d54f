"""The one message that a camera sends, as MessagePack or JSON. `docs/streams.md` describes it.

A batch does not name its camera: that is told by the stream which it arrives on.
"""

import zlib
from collections.abc import Sequence
from typing import Annotated, Literal, cast

import msgspec
import numpy as np
from msgspec import Meta
from msgspec.structs import replace

from gaitway import limits
from gaitway.arrays import Bytes, Floats
from gaitway.errors import InvalidInputError, TooLargeError
from gaitway.skeleton.conversion import converted
from gaitway.skeleton.joints import Joint, TrackingState
from gaitway.skeleton.trackers import ORDERS, SkeletonModel
from gaitway.streams.snapshots import check_jpeg
from gaitway.walk import MASK_SIZE_PX, SILHOUETTE, Masks, Skeletons, Walk, newest_floor

JOINTS = len(Joint)
_STATES = bytes(TrackingState)
_TRACKED = bytes([TrackingState.TRACKED]) * JOINTS
_KINDS = (*SkeletonModel, SILHOUETTE)
_JOINT_COUNTS = {
    model: list(dict.fromkeys((JOINTS, *map(len, model.tracker.orders)))) for model in SkeletonModel
}
_FOR_EACH_JOINT = Meta(min_length=min(ORDERS), max_length=max(ORDERS))

Id = Annotated[str, Meta(pattern=r"^[A-Za-z0-9_.:-]+$", max_length=64)]
Text = Annotated[str, Meta(pattern=r"^[^\x00]*$", max_length=limits.TEXT_LENGTH)]
Count = Annotated[int, Meta(ge=0, le=2**53)]
# The bounds also keep out NaN and the infinities, which MessagePack can carry.
Number = Annotated[float, Meta(ge=-1e11, le=1e11)]
Four = tuple[Number, Number, Number, Number]
Point = tuple[float | None, float | None, float | None]
Pose = Annotated[list[Point], _FOR_EACH_JOINT]
State = Annotated[int, Meta(ge=0, le=max(TrackingState).value)]
States = Annotated[list[State], _FOR_EACH_JOINT]
Kind = Annotated[str, Meta(pattern=f"^({'|'.join(_KINDS)})$")]


class Snapshot(msgspec.Struct, forbid_unknown_fields=True):
    """A picture of the walker in the frame that has this time."""

    time_s: Number
    jpeg: bytes


class Setup(msgspec.Struct, kw_only=True, omit_defaults=True, forbid_unknown_fields=True):
    """What `GET /cameras` tells of how a camera is set up."""

    label: Text | None = None
    has_line: bool = False
    snapshots: bool = False


class Piece(msgspec.Struct, kw_only=True, omit_defaults=True, forbid_unknown_fields=True):
    """Consecutive frames of one track, numbered from `first_frame`.

    Joints and states come as nested lists or as bytes, by `Joint` or in the tracker's own order.
    Whichever way they came, they are bytes by `Joint` once the piece exists: little-endian float32
    (frames, 25, 3) and uint8 (frames, 25).

    line_px: the camera's line, as `crossing.LinePx` describes it, in the pixels of `boxes_px`.
    """

    track: Id
    first_frame: Count
    times_s: Annotated[list[Number], Meta(max_length=limits.BATCH_FRAMES)]
    skeleton: SkeletonModel = SkeletonModel.KINECT_V2
    floor: Four | None = None
    joints: bytes | list[Pose] = b""
    states: bytes | list[States] = b""
    masks: bytes = b""
    boxes_px: list[Four] = []
    line_px: Four | None = None
    snapshot: Snapshot | None = None
    ended: bool = False

    def __post_init__(self) -> None:
        if isinstance(self.joints, list):
            with np.errstate(over="ignore"):
                self.joints = np.array(self.joints, "<f4").tobytes()
        if isinstance(self.states, list):
            self.states = np.array(self.states, np.uint8).tobytes()
        frames = len(self.times_s)
        if frames and not (self.joints or self.masks):
            raise ValueError("A piece with frames needs `joints` or `masks`")
        counts = _JOINT_COUNTS[self.skeleton]
        count = len(self.joints) // (frames * 12) if frames and self.joints else JOINTS
        if count not in counts or len(self.joints) not in (0, frames * count * 12):
            raise ValueError(
                f"`joints` must hold {' or '.join(map(str, counts))} joints for each of {frames}"
                f" times, since `skeleton` is {self.skeleton}"
            )
        if len(self.states) not in (0, frames * count) or self.states.translate(None, _STATES):
            raise ValueError(f"`states` must hold {count} of 0, 1 or 2 for each of {frames} times")
        if count != JOINTS:
            own_m = np.frombuffer(self.joints, "<f4").reshape(frames, count, 3)
            given = (
                np.frombuffer(self.states, np.uint8).reshape(frames, -1) if self.states else None
            )
            joints_m, states = converted(own_m, given)
            self.joints, self.states = joints_m.astype("<f4").tobytes(), states.tobytes()
        if len(self.boxes_px) != (frames if self.masks else 0):
            raise ValueError("`boxes_px` must hold one box for each mask")
        if self.snapshot and self.snapshot.time_s not in self.times_s:
            raise ValueError("`time_s` of a snapshot must be one of the piece's `times_s`")

    @property
    def kinds(self) -> list[str]:
        held = {self.skeleton.value: self.joints, SILHOUETTE: self.masks}
        return [kind for kind, frames in held.items() if frames]

    def images(self) -> Bytes:
        """Returns the (frames, 64, 64) masks of a piece that has any."""
        size = len(self.times_s) * MASK_SIZE_PX**2
        try:
            pixels = zlib.decompressobj().decompress(self.masks, size + 1)
        except zlib.error as error:
            raise InvalidInputError(f"`masks` of track {self.track} is not zlib data.") from error
        if len(pixels) != size:
            raise InvalidInputError(
                f"`masks` of track {self.track} must unpack to {size} bytes:"
                f" {MASK_SIZE_PX} × {MASK_SIZE_PX} for each of {len(self.times_s)} times."
            )
        return np.frombuffer(pixels, np.uint8).reshape(-1, MASK_SIZE_PX, MASK_SIZE_PX)


class Batch(msgspec.Struct, kw_only=True, omit_defaults=True, forbid_unknown_fields=True):
    """What a camera saw since its last batch. With no pieces it is a heartbeat.

    sensor_s: the sensor's clock at its newest tick, on which the pieces' times are too.
    wall_s: the node's Unix time when the batch was made. Only its error is reported.
    waited_s: how long the batch has waited on the node since, by a clock that is never set.
    problem: why the sensor sees nothing, while that is so.
    dropped_frames: how many frames this run has had to drop so far.
    """

    version: Literal[1]
    run: Id
    sensor_s: Number
    wall_s: Number | None = None
    waited_s: Annotated[float, Meta(ge=0, le=limits.BATCH_AGE_S)] = 0.0
    pieces: Annotated[list[Piece], Meta(max_length=limits.BODIES)] = []
    kinds: Annotated[list[Kind], Meta(max_length=len(_KINDS))] = []
    fps: Annotated[float, Meta(ge=0, le=1e6)] | None = None
    problem: Text | None = None
    dropped_frames: Count = 0
    setup: Setup | None = None

    @property
    def frames(self) -> int:
        return sum(len(piece.times_s) for piece in self.pieces)


_MESSAGEPACK = msgspec.msgpack.Decoder(Batch)
_JSON = msgspec.json.Decoder(Batch)


def encode(batch: Batch) -> bytes:
    return msgspec.msgpack.encode(batch)


def decode(data: bytes, *, json: bool = False) -> Batch:
    """Returns a batch of which every part is valid, or raises an error that says what is wrong."""
    if len(data) > limits.BATCH_BYTES:
        raise TooLargeError(f"A batch may take {limits.BATCH_BYTES:,} bytes, not {len(data):,}.")
    try:
        batch = _JSON.decode(data) if json else _MESSAGEPACK.decode(data)
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        raise InvalidInputError(f"Not a frame batch: {error!s:.300}.") from error
    if batch.frames > limits.BATCH_FRAMES:
        raise TooLargeError(
            f"A batch may hold {limits.BATCH_FRAMES:,} frames, not {batch.frames:,}."
        )
    for piece in batch.pieces:
        _check(piece, batch.sensor_s)
    return batch


def walk_of(pieces: Sequence[Piece]) -> Walk:
    """Joins the frames of one track's pieces."""
    with_joints, with_masks = [p for p in pieces if p.joints], [p for p in pieces if p.masks]
    return Walk(
        _skeletons_of(with_joints) if with_joints else None,
        _masks_of(with_masks) if with_masks else None,
    )


def _skeletons_of(pieces: Sequence[Piece]) -> Skeletons:
    """Takes a piece without states as all tracked."""
    joints = bytearray().join(cast(bytes, piece.joints) for piece in pieces)
    states = bytearray().join(cast(bytes, p.states) or _TRACKED * len(p.times_s) for p in pieces)
    return Skeletons(
        pieces[0].skeleton,
        _times_s(pieces),
        np.frombuffer(joints, "<f4").reshape(-1, JOINTS, 3),
        np.frombuffer(states, np.uint8).reshape(-1, JOINTS),
        newest_floor([piece.floor for piece in pieces]),
    )


def _masks_of(pieces: Sequence[Piece]) -> Masks:
    boxes_px = np.array([box for piece in pieces for box in piece.boxes_px], np.float32)
    return Masks(_times_s(pieces), np.concatenate([piece.images() for piece in pieces]), boxes_px)


def _times_s(pieces: Sequence[Piece]) -> Floats:
    return np.array([time_s for piece in pieces for time_s in piece.times_s], np.float64)


def for_older_servers(batch: Batch) -> Batch:
    """Returns the batch without the fields that servers before 0.4.0 refuse."""
    pieces = [replace(piece, line_px=None, snapshot=None) for piece in batch.pieces]
    return replace(batch, pieces=pieces, setup=None)


def pack_masks(images: Bytes) -> bytes:
    """Compresses (frames, 64, 64) masks for a piece, keeping their grey edges."""
    return zlib.compress(images.tobytes())


def _check(piece: Piece, sensor_s: float) -> None:
    times_s = piece.times_s or [sensor_s]
    if not sensor_s - limits.BATCH_AGE_S <= min(times_s) <= max(times_s) <= sensor_s + 1:
        raise InvalidInputError(
            f"`times_s` of track {piece.track} must be seconds on the clock of `sensor_s`,"
            f" {sensor_s}, and not after it. They run from {min(times_s)} to {max(times_s)}."
        )
    if piece.masks:
        piece.images()
    if piece.snapshot:
        check_jpeg(piece.snapshot.jpeg)
