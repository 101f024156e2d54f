"""Decodes video files into timed pictures, through PyAV."""

import io
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import av
import numpy as np
from av.container import InputContainer
from av.video.reformatter import VideoReformatter

from gaitway.arrays import Bytes
from gaitway.errors import UnreadableRecordingError
from gaitway.limits import FPS_RANGE
from gaitway.video.containers import HEAD_BYTES, container_of
from gaitway.video.picture_limits import DEFAULT_FPS, check_size

# These formats hold no times, and FFmpeg would invent some.
UNTIMED_FORMATS = {"mpjpeg", "mjpeg", "jpeg_pipe", "h264", "hevc"}


@dataclass(frozen=True, eq=False)
class Picture:
    """A decoded frame. It is converted only on demand, and then upright and with square pixels.

    pixel_aspect: the width of a stored pixel over its height.
    """

    time_s: float
    frame: av.VideoFrame
    pixel_aspect: float = 1.0

    @property
    def size(self) -> tuple[int, int]:
        """The width and the height at which a player shows it."""
        width, height = round(self.frame.width * self.pixel_aspect), self.frame.height
        return (height, width) if self._quarter_turns % 2 else (width, height)

    def pixels(
        self, colours: str = "rgb24", shrink: int = 1, scaler: VideoReformatter | None = None
    ) -> Bytes:
        """Returns (height, width, 3) for "rgb24" or (height, width) for "gray".

        shrink: divides the width and the height.
        scaler: saves FFmpeg's setup if it is used for the same conversion of every picture.
        """
        width = max(1, round(self.frame.width * self.pixel_aspect) // shrink)
        height = max(1, self.frame.height // shrink)
        scaled = (scaler or VideoReformatter()).reformat(
            self.frame, width, height, colours, interpolation="AREA", threads=1
        )
        return np.ascontiguousarray(np.rot90(scaled.to_ndarray(), self._quarter_turns), np.uint8)

    @property
    def _quarter_turns(self) -> int:
        return round(self.frame.rotation / 90)


class Decoder:
    """Turns the packets of a container's video stream into pictures whose times start at 0."""

    def __init__(self, container: InputContainer, fps: float | None = None) -> None:
        """`fps` is the frame rate of a format that holds no times."""
        stream = container.streams.best("video")
        if not isinstance(stream, av.VideoStream) or stream.codec_context is None:
            raise UnreadableRecordingError("This video is damaged, or its codec is unknown.")
        check_size(stream.width, stream.height)
        self.stream = stream
        self._container = container
        self.is_untimed = container.format.name in UNTIMED_FORMATS
        fps = fps if fps and self.is_untimed else float(stream.guessed_rate or 0)
        self._step_s = 1 / (fps if FPS_RANGE[0] <= fps <= FPS_RANGE[1] else DEFAULT_FPS)
        aspect = float(stream.sample_aspect_ratio or 1)
        self._pixel_aspect = aspect if 1 / 4 <= aspect <= 4 else 1.0
        self._time_s = -self._step_s
        self._stamp_s: float | None = None

    def packets(self) -> Iterator["av.Packet[av.VideoStream]"]:
        """Ends early where the container breaks off."""
        with suppress(av.FFmpegError):
            yield from self._container.demux(self.stream)

    def decode(
        self, packet: "av.Packet[av.VideoStream]", stamp_s: float | None = None
    ) -> Iterator[Picture]:
        """A damaged packet gives no picture. `stamp_s` replaces the stream's own timestamp."""
        with suppress(av.FFmpegError):
            for frame in self.stream.decode(packet):
                check_size(frame.width, frame.height)
                self._advance(self._stamp_of(frame) if stamp_s is None else stamp_s)
                yield Picture(self._time_s, frame, self._pixel_aspect)

    def _stamp_of(self, frame: av.VideoFrame) -> float | None:
        # AVI stores only decoding times, and FFmpeg's presentation times for it are out of order.
        stamp = frame.dts if self._container.format.name == "avi" else frame.pts
        return None if stamp is None else float(stamp * (self.stream.time_base or 0))

    def _advance(self, stamp_s: float | None) -> None:
        """Time always rises, also where timestamps are missing or start again."""
        elapsed_s = 0 if stamp_s is None or self._stamp_s is None else stamp_s - self._stamp_s
        self._time_s += elapsed_s if elapsed_s > 0 else self._step_s
        self._stamp_s = stamp_s


@contextmanager
def open_file(source: Path | bytes, fps: float | None = None) -> Iterator[Decoder]:
    """FFmpeg is told which demuxer to use and may use no protocol, so it opens nothing else."""
    with source.open("rb") if isinstance(source, Path) else io.BytesIO(source) as file:
        if (demuxer := container_of(file.read(HEAD_BYTES))) is None:
            raise UnreadableRecordingError("This is no video file: use AVI, MP4, MOV or MKV.")
        file.seek(0)
        options = {"protocol_whitelist": "none"}
        try:
            container = av.open(file, "r", demuxer, options, metadata_errors="replace")
        except (av.FFmpegError, OSError, ValueError) as error:
            raise UnreadableRecordingError("This video is damaged: it has no header.") from error
        with container:
            yield Decoder(container, fps)


def read_pictures(source: Path | bytes, fps: float | None = None) -> Iterator[Picture]:
    with open_file(source, fps) as decoder:
        for packet in decoder.packets():
            yield from decoder.decode(packet)
