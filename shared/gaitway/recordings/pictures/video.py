"""Reads a video file, in which each pass of a walker is a walk."""

from pathlib import Path

from gaitway.errors import UnreadableRecordingError
from gaitway.recordings.pictures.passes import choose_passes
from gaitway.video.decoding import open_file, read_pictures
from gaitway.video.picture_limits import check_length
from gaitway.video.watching import Survey, survey
from gaitway.walk import Walk


def read_video(source: Path | bytes, fps: float | None, body: str | None) -> list[Walk]:
    found = survey_file(source, fps)
    return choose_passes(found.passes, body, found.left_out)


def survey_file(source: Path | bytes, fps: float | None = None) -> Survey:
    """A video that breaks off after a pass gives the passes before the break."""
    with open_file(source) as decoder:
        stated = decoder.stream.frames
        # Headers may guess or lie about the length, and counting packets needs no decoding.
        for count, _ in enumerate(decoder.packets()):
            check_length(count)
    found = survey(read_pictures(source, fps))
    if not found.passes and found.pictures < max(stated / 2, 1):
        raise UnreadableRecordingError(
            f"This video is damaged: it breaks off at frame {found.pictures}."
        )
    return found
