"""Reads the TOML file that describes a node's cameras. No error quotes an address."""

import os
import re
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass
from math import dist
from pathlib import Path
from typing import Annotated, Any, Self
from urllib.parse import quote

from pydantic import BaseModel, ConfigDict, Field, StrictBool, ValidationError, model_validator

from gaitway import limits
from gaitway.errors import GaitwayError, InvalidInputError
from gaitway.streams.batch import Setup
from gaitway.streams.transport import CAMERA_NAME
from gaitway.video.cameras import SCHEMES, is_live
from gaitway.video.layout import Layout, Line
from gaitway_capture.video import VideoSource

_VARIABLE = re.compile(r"\$\{(\w+)\}")
_NEAREST = 0.01

_POINTS = "Each point is [x, y], from [0, 0] at the top left to [1, 1] at the bottom right."
_FORMS = {
    "video": 'Write video = "rtsp://user:${PASSWORD}@host/path", or a file or a device in quotes.',
    "label": f'Write label = "Front door": one line of up to {limits.TEXT_LENGTH} characters.',
    "ignore": f"Write a list of polygons: ignore = [[[0, 0], [0.3, 0], [0.3, 0.4]]]. {_POINTS}",
    "line": f"Write line = {{ from = [0.5, 0], to = [0.5, 1], inside = [0.8, 0.5] }}. {_POINTS}",
    "snapshots": "Write snapshots = true, or false.",
}
_PLAINER = {
    "extra_forbidden": "there is no such key",
    "missing": "this is missing",
    "model_type": "this must be a table",
    "dict_type": "this must be a table",
    "tuple_type": "this must be a list",
    "string_pattern_mismatch": "it is blank or holds a control character",
}

_Share = Annotated[float, Field(ge=0, le=1, strict=True, allow_inf_nan=False)]
_Point = tuple[_Share, _Share]
_Label = Annotated[str, Field(max_length=limits.TEXT_LENGTH, pattern=r"^[^\x00-\x1f]+$")]


class _Table(BaseModel):
    model_config = ConfigDict(extra="forbid", str_strip_whitespace=True)


class _Line(_Table):
    start: _Point = Field(alias="from")
    to: _Point
    inside: _Point

    @property
    def line(self) -> Line:
        return Line(self.start, self.to, self.inside)

    @model_validator(mode="after")
    def _has_two_sides(self) -> Self:
        if dist(self.start, self.to) < _NEAREST:
            raise ValueError("`from` and `to` are the same point")
        if abs(self.line.inside_offset) < _NEAREST:
            raise ValueError("`inside` is on the line, and must be to one side of it")
        return self


class _Camera(_Table):
    video: str
    label: _Label | None = None
    ignore: list[Annotated[list[_Point], Field(min_length=3)]] = []
    line: _Line | None = None
    snapshots: StrictBool = False


class _File(_Table):
    cameras: dict[str, _Camera] = Field(min_length=1)


@dataclass(frozen=True)
class Camera:
    name: str
    source: VideoSource
    label: str | None = None

    @property
    def setup(self) -> Setup:
        has_line = self.source.layout.line is not None
        return Setup(label=self.label, has_line=has_line, snapshots=self.source.snapshots)


def read_cameras(path: Path) -> list[Camera]:
    try:
        tables = _File.model_validate(tomllib.loads(path.read_text("utf-8-sig"))).cameras
        return [_camera(name, table, path.parent) for name, table in tables.items()]
    except OSError as error:
        fault = f"{error.strerror}."
    except (tomllib.TOMLDecodeError, UnicodeDecodeError) as error:
        fault = f"this is not TOML in UTF-8: {error}."
    except ValidationError as error:
        # A misspelt key is also a missing one, and the spelling is what to mend.
        fault = _explained(min(error.errors(), key=lambda e: e["type"] != "extra_forbidden"))
    except InvalidInputError as error:
        fault = str(error)
    raise InvalidInputError(f"{path}: {fault}")


def _camera(name: str, table: _Camera, folder: Path) -> Camera:
    if not CAMERA_NAME.fullmatch(name):
        raise InvalidInputError(
            f"cameras.{name}: a name is 1 to 64 letters, digits, `-` and `_`."
            " Other text can go into its `label`."
        )
    layout = Layout(table.ignore, table.line.line if table.line else None)
    try:
        source = VideoSource(_located(_filled_in(table.video), folder), layout, table.snapshots)
    except GaitwayError as error:
        raise InvalidInputError(f"cameras.{name}.video: {error}") from None
    return Camera(name, source, table.label)


def _filled_in(video: str) -> str:
    """Replaces each `${NAME}`. In an address's credentials or query, the value is escaped."""

    def value(found: re.Match[str]) -> str:
        if not (text := os.environ.get(found[1])):
            raise InvalidInputError(f"The environment variable {found[1]} is not set.")
        before, after = video[: found.start()], video[found.end() :]
        is_escaped = "://" in before and ("@" in after or "?" in before)
        return quote(os.fsencode(text), safe="") if is_escaped else text

    if "${" in _VARIABLE.sub("", video):
        raise InvalidInputError("A variable is written ${NAME}, with letters, digits and `_`.")
    return _VARIABLE.sub(value, video)


def _located(video: str, folder: Path) -> str:
    if is_live(video):
        return video
    if not os.path.isfile(folder / video):  # noqa: PTH113 (pathlib's errors would quote it)
        raise InvalidInputError(
            f"There is no such file, and an address starts with one of {', '.join(SCHEMES)}."
        )
    return str((folder / video).absolute())


def _explained(error: Mapping[str, Any]) -> str:
    place = error["loc"]
    key = "".join(f"[{part}]" if isinstance(part, int) else f".{part}" for part in place)[1:]
    fault = _PLAINER.get(error["type"]) or error["msg"].removeprefix("Value error, ")
    if len(place) < 3:
        advice = "Give each camera a table [cameras.NAME], with its `video`."
    else:
        advice = _FORMS.get(place[2], f"A camera has the keys {', '.join(_FORMS)}.")
    return f"{key}: {fault[0].lower()}{fault[1:]}. {advice}"
