"""The route for cameras' live views. It reads the streams, so any replica can answer."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import repeat
from typing import Annotated, Any

import msgspec
import numpy as np
from fastapi import APIRouter, Query, Response

from gaitway.documents.base import CameraName, Number
from gaitway.errors import GaitwayError
from gaitway.recordings.json.frame_format import Frame, Mask
from gaitway.runtime.service import Shared
from gaitway.runtime.streams import streams_of
from gaitway.streams.batch import Piece, decode, walk_of
from gaitway.streams.transport import Entry
from gaitway.web.access import Operator

router = APIRouter(tags=["cameras"])

CAMERAS_AT_ONCE = 64
NEWEST_FRAMES = 200
"""The most frames shown for one camera, which is about a second of six bodies."""

_FRAME = {"time_s": 12.5, "body": "7", "joints": [[0.1, -0.2, 3.0]] * 25, "states": [2] * 25}
_VIEW = {"camera": "lobby", "skeleton": "kinect-v2", "floor": [0, 1, 0, 1], "frames": [_FRAME]}
_EXAMPLE = {"items": [_VIEW], "next": "1798869600000"}


@router.get(
    "/cameras/live", responses={200: {"content": {"application/json": {"example": _EXAMPLE}}}}
)
def watch_cameras(
    _: Operator,
    context: Shared,
    camera: Annotated[list[CameraName], Query(max_length=CAMERAS_AT_ONCE)],
    cursor: Annotated[Number, Query(description="The `next` of the answer before.")] = 0,
) -> Response:
    """The frames that have arrived since the last call, at most a second's, as in the JSON frame
    format. Ask about five times a second. A camera that sees nobody is left out."""
    entries, now_ms = context.shared(streams_of).preview(set(camera), cursor)
    views = [view for name in entries if (view := _view(name, entries[name]))]
    answer = msgspec.json.encode({"items": views, "next": str(now_ms)})
    return Response(answer, media_type="application/json")


def _view(camera: str, entries: list[Entry]) -> dict[str, Any] | None:
    pieces, frames = [], 0
    for piece in _fresh_pieces(reversed(entries)):
        pieces.append(piece)
        if (frames := frames + len(piece.times_s)) >= NEWEST_FRAMES:
            break
    if not pieces:
        return None
    shown = sorted((f for piece in pieces for f in _frames(piece)), key=lambda f: f.time_s or 0)
    return {
        "camera": camera,
        "skeleton": pieces[0].skeleton if pieces[0].joints else None,
        "floor": pieces[0].floor,
        "frames": shown[-NEWEST_FRAMES:],
    }


def _fresh_pieces(entries: Iterable[Entry]) -> Iterator[Piece]:
    """Leaves out the frames that a camera has sent late or again."""
    for entry in entries:
        with suppress(GaitwayError):
            batch = decode(entry.data)
            yield from (piece for piece in batch.pieces if piece.times_s and batch.waited_s < 2)


def _frames(piece: Piece) -> Iterator[Frame]:
    joints: Iterable[Any] = repeat(None)
    states: Iterable[Any] = repeat(None)
    masks: Iterable[Mask | None] = repeat(None)
    walk = walk_of([piece])
    if walk.skeletons:
        with np.errstate(invalid="ignore"):
            joints = walk.skeletons.joints_m.astype(float).round(3).tolist()
        states = walk.skeletons.states.tolist()
    if walk.masks:
        masks = map(Mask, map(np.ndarray.tobytes, walk.masks.images), piece.boxes_px)
    return map(Frame, piece.times_s, repeat(piece.track), joints, states, masks)
