"""Opens the one source that the options of `gaitway capture` name."""

import os
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

from gaitway.errors import GaitwayError, InvalidInputError
from gaitway_capture.source import Source


@dataclass(frozen=True)
class SourceOptions:
    files: list[Path]
    kinect: bool = False
    masks: bool = False
    replay: bool = False
    video: str | None = None
    fps: float | None = None
    body: str | None = None

    def completed(self, *, check: bool) -> Self:
        """Adds GAITWAY_VIDEO, and refuses options that disagree. A check needs no source."""
        video = self.video
        if not (self.kinect or self.replay) and video is None:
            video = os.environ.get("GAITWAY_VIDEO") or None
        if self.masks and (self.replay or video is not None):
            raise InvalidInputError("--masks is for --kinect only.")
        if not self.replay and (self.fps is not None or self.body is not None):
            raise InvalidInputError("--fps and --body are for --replay only.")
        sources = [self.kinect, self.replay, video is not None].count(True)
        if sources > 1 or (not check and (not sources or self.replay != bool(self.files))):
            raise InvalidInputError(
                "Give one source: --kinect, --replay FILE..., --video SOURCE or --cameras FILE."
            )
        return replace(self, video=video)

    def open(self) -> Source:
        if self.kinect:
            return _kinect(self.masks)
        if self.video is not None:
            return _video(self.video)
        return _replay(self.files, self.fps, self.body)


def _kinect(masks: bool) -> Source:
    from gaitway_capture.kinect.source import KinectSource

    return KinectSource(masks=masks)


def _replay(files: list[Path], fps: float | None, body: str | None) -> Source:
    """Reads every file first, so that a bad one does not leave the others half played."""
    from gaitway.recordings import read_walks
    from gaitway_capture.replay import Replay

    walks = []
    for file in files:
        try:
            walks += read_walks(file, fps=fps, body=body)
        except GaitwayError as error:
            label = "" if repr(str(file)) in str(error) else f"{file}: "
            raise InvalidInputError(f"{label}{error}") from error
    return Replay(walks)


def _video(source: str) -> Source:
    from gaitway_capture.video import VideoSource

    return VideoSource(source)
