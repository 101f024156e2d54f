"""Routes by which camera nodes send frames over HTTP."""

from typing import Annotated, Any

from fastapi import APIRouter, Depends, Request
from starlette.concurrency import run_in_threadpool

from gaitway import limits
from gaitway.documents.base import CameraName
from gaitway.documents.keys import Role
from gaitway.errors import ForbiddenError
from gaitway.runtime.service import Shared
from gaitway.runtime.streams import streams_of
from gaitway.store.keys import Caller, cameras_of
from gaitway.streams.batch import decode, encode
from gaitway.streams.transport import Receipt, Streams
from gaitway.web.access import Allow
from gaitway.web.middleware import allow_body

router = APIRouter(tags=["cameras"])

MESSAGEPACK = "application/msgpack"

_EXAMPLE = {
    "version": 1,
    "run": "4f9c2a71",
    "sensor_s": 12.5,
    "pieces": [
        {"track": "7", "first_frame": 0, "times_s": [12.5], "joints": [[[0.1, -0.2, 3.0]] * 25]}
    ],
}
_BATCH_IN_OPENAPI: dict[str, Any] = {
    "requestBody": {
        "required": True,
        "content": {
            "application/json": {
                "schema": {"type": "object", "required": ["version", "run", "sensor_s"]},
                "example": _EXAMPLE,
            },
            MESSAGEPACK: {"schema": {"type": "string", "format": "binary"}},
        },
    }
}


async def _own_camera(
    name: CameraName, caller: Annotated[Caller, Depends(Allow(Role.CAMERA, Role.ADMIN))]
) -> str:
    if caller.role == Role.CAMERA and name not in cameras_of(caller):
        raise ForbiddenError(f"This key is that of camera {caller.camera}, not of {name}.")
    return name


OwnCamera = Annotated[str, Depends(_own_camera)]


@router.post("/cameras/{name}/frames", status_code=202, openapi_extra=_BATCH_IN_OPENAPI)
async def push_frames(camera: OwnCamera, context: Shared, request: Request) -> Receipt:
    """Takes one frame batch, which `docs/streams.md` describes. Sending one twice does no harm.

    When `epoch` changes, send the recent batches again. On 429 or 503, keep this one and retry.
    """
    allow_body(request, limits.BATCH_BYTES)
    is_json = not request.headers.get("content-type", "").endswith("msgpack")
    body = await request.body()
    return await run_in_threadpool(_publish, context.shared(streams_of), camera, body, is_json)


@router.get("/cameras/{name}/frames", status_code=204)
def check_pushing(_: OwnCamera, context: Shared) -> None:
    """Answers 204 if this key could push that camera's frames now."""
    context.shared(streams_of).ping()


def _publish(streams: Streams, camera: str, body: bytes, is_json: bool) -> Receipt:
    batch = decode(body, json=is_json)
    return streams.publish(camera, encode(batch) if is_json else body)
