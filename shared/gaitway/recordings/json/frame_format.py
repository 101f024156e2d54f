"""Gaitway's own JSON frame format, described in docs/recordings.md."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain, islice

import msgspec
import numpy as np

from gaitway import limits
from gaitway.arrays import Floats
from gaitway.errors import SeveralPeopleError, TooLargeError, UnreadableRecordingError
from gaitway.recordings.json.decoding import Document, decode_frame
from gaitway.recordings.json.samples import Point, Sample, label, rows_of
from gaitway.recordings.skeletons.assembly import Reading, assemble
from gaitway.recordings.skeletons.bodies import Body, describe, named
from gaitway.recordings.skeletons.clock import KINECT_FPS, is_mostly_timed
from gaitway.skeleton.joints import Joint
from gaitway.skeleton.trackers import SkeletonModel
from gaitway.video.picture_limits import DEFAULT_FPS
from gaitway.walk import MASK_SIZE_PX, Masks, Walk

VERSION = 1
LAYOUT = "Gaitway frames"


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
    """One recording, with its frames still encoded."""

    version: int | None = None
    skeleton: SkeletonModel | None = None
    floor: tuple[float, float, float, float] | None = None
    frames: list[msgspec.Raw]


def to_json(walk: Walk) -> bytes:
    """Writes a walk in the frame format. A skeleton and a mask of one instant share a frame."""
    file, frames = FrameFile(version=VERSION, frames=[]), []
    if (skeletons := walk.skeletons) is not None:
        file.skeleton, file.floor = skeletons.model, skeletons.floor
        frames = [
            Frame(time_s, "1", joints, states)
            for time_s, joints, states in zip(
                skeletons.times_s.tolist(),
                _in_fewest_digits(skeletons.joints_m).tolist(),
                skeletons.states.tolist(),
                strict=True,
            )
        ]
    if (masks := walk.masks) is not None:
        unmasked = {frame.time_s: frame for frame in frames}
        boxes = _in_fewest_digits(masks.boxes_px).tolist()
        for time_s, image, box in zip(masks.times_s.tolist(), masks.images, boxes, strict=True):
            if (frame := unmasked.pop(time_s, None)) is None:
                frames.append(frame := Frame(time_s, "1"))
            frame.mask = Mask(image.tobytes(), tuple(box))
    file.frames = [msgspec.Raw(msgspec.json.encode(frame)) for frame in frames]
    return msgspec.json.encode(file)


def _in_fewest_digits(values: Floats) -> Floats:
    """Returns doubles that print as briefly as the single-precision values do."""
    return values.astype(np.float32).astype(str).astype(np.float64)


_Masked = list[tuple[float | None, str, Mask]]
"""Each mask with its time and its body."""


def is_frame_file(document: Document) -> bool:
    """Tells by the name of a `skeleton`, or by a whole `version` and frames of no other kind."""
    if isinstance(document, list):
        return False
    version, skeleton, frames = (
        bytes(memoryview(document.get(name, b""))[:4096])
        for name in ("version", "skeleton", "frames")
    )
    is_foreign = re.search(rb'andmarks|keypoint|"bodies"', frames) and b'"joints"' not in frames
    return skeleton.startswith(b'"') or (version.isdigit() and not is_foreign)


def read_frames(file: FrameFile, fps: float | None, body: str | None) -> tuple[list[Walk], Reading]:
    if file.version != VERSION:
        raise UnreadableRecordingError(
            f'Gaitway\'s frame format has "version": {VERSION}; this has {file.version or "none"}.'
        )
    masked: _Masked = []
    samples = _samples(file.frames, masked)
    first = list(islice(samples, 1))
    if masked and not first:
        return _walks_of_masks(masked, fps or DEFAULT_FPS, body), Reading(LAYOUT)
    rows = rows_of(LAYOUT, chain(first, samples))
    count = len(rows.joints.columns)
    if count != len(Joint) and file.skeleton not in (None, rows.joints.joint_map.model):
        raise UnreadableRecordingError(f"A {file.skeleton} skeleton does not have {count} joints.")
    rows = replace(rows, model=file.skeleton, floor=file.floor)
    skeletons, kept, reading = assemble(rows, fps, body)
    if not masked:
        return [Walk(skeletons)], reading
    if not rows.ids_are_people and len(reading.bodies) > 1:
        raise SeveralPeopleError('Several bodies are here: give each frame a "body" for its mask.')
    owners = {""} if rows.ids is None else set(rows.ids[kept].tolist())
    own = [each for each in masked if each[1] in owners]
    # Masks that come with skeletons share their frames, and so their default rate.
    return [Walk(skeletons, _masks(own, fps or KINECT_FPS) if own else None)], reading


def _samples(frames: list[msgspec.Raw], masked: _Masked) -> Iterator[Sample]:
    """Yields the frames that have joints, and appends those that have a mask to `masked`."""
    for number, raw in enumerate(frames, start=1):
        frame = decode_frame(raw, Frame, number)
        if frame.mask:
            masked.append((frame.time_s, label(frame.body), _checked(frame.mask, len(masked))))
        if frame.joints:
            yield Sample(frame.joints, frame.states, frame.time_s, frame.body)


def _checked(mask: Mask, earlier: int) -> Mask:
    if len(mask.pixels) != MASK_SIZE_PX**2:
        raise UnreadableRecordingError(
            f"A mask has {len(mask.pixels):,} pixels; it needs {MASK_SIZE_PX} × {MASK_SIZE_PX}."
        )
    if earlier >= limits.PICTURES:
        raise TooLargeError(f"This recording has more than {limits.PICTURES:,} masks: split it.")
    return mask


def _walks_of_masks(masked: _Masked, fps: float, body: str | None) -> list[Walk]:
    """Returns a walk for each chosen body of a file that has no skeletons."""
    rows = defaultdict(list)
    for row, (_, owner, _) in enumerate(masked):
        rows[owner].append(row)
    bodies = [Body(owner, owner, np.array(own)) for owner, own in rows.items()]
    if body is None and len(bodies) > 1:
        raise SeveralPeopleError(
            f"These masks are of several bodies: {describe(bodies, None)}. Choose one with --body,"
            " or body= in a request; list several with commas if they are one person."
        )
    chosen = bodies if body is None else named(bodies, None, body)
    return [Walk(masks=_masks([masked[row] for row in each.rows], fps)) for each in chosen]


def _masks(masked: _Masked, fps: float) -> Masks:
    stamps, _, own = zip(*masked, strict=True)
    times_s = np.array(stamps, float)
    if not is_mostly_timed(times_s):
        times_s = np.arange(len(own)) / fps
    images = np.frombuffer(b"".join(mask.pixels for mask in own), np.uint8)
    boxes_px = np.clip(np.nan_to_num([mask.box_px for mask in own]), -1e6, 1e6)
    masks = Masks(
        times_s, images.reshape(-1, MASK_SIZE_PX, MASK_SIZE_PX), boxes_px.astype(np.float32)
    )
    timed = np.flatnonzero(np.isfinite(times_s))
    return masks[timed[np.argsort(times_s[timed], kind="stable")]]
