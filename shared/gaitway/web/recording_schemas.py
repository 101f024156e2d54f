"""How the API's description shows the recordings that routes take and give."""

from typing import Any

_FILE = {"type": "string", "format": "binary", "description": "A recording in any known format."}
_FRAMES = {
    "type": "object",
    "description": "The JSON frame format: `joints` has 25 points in metres, in Kinect v2's order.",
    "required": ["version", "frames"],
    "properties": {
        "version": {"const": 1},
        "frames": {"type": "array", "items": {"type": "object"}},
    },
}
FRAMES_IN_OPENAPI: dict[int | str, dict[str, Any]] = {
    200: {"content": {"application/json": {"schema": _FRAMES}}}
}
_MULTIPART = {"type": "object", "required": ["file"], "properties": {"file": _FILE}}
RECORDING_IN_OPENAPI: dict[str, Any] = {
    "requestBody": {
        "required": True,
        "content": {
            "multipart/form-data": {"schema": _MULTIPART},
            "application/json": {"schema": _FRAMES},
        },
    }
}
