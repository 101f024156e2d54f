"""`gaitway capture`: the camera node's agent."""

import logging
import os
import signal
import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Annotated

import typer

from gaitway.errors import GaitwayError, InvalidInputError, UnavailableError
from gaitway_capture.agent import BUFFER_MB, Agent, Summary
from gaitway_capture.buffer_file import open_buffer_file
from gaitway_capture.check import CheckResult, Connect, check_server
from gaitway_capture.links import open_link
from gaitway_capture.source import Source, SourceFault
from gaitway_cli.options import Url

_ENDING_SIGNALS = (signal.SIGINT, signal.SIGTERM)

app = typer.Typer(add_completion=False)


@app.command()
def capture(
    files: Annotated[list[Path] | None, typer.Argument(help="What --replay plays.")] = None,
    camera: Annotated[
        str | None, typer.Option(envvar="GAITWAY_CAMERA", help="This camera's name.")
    ] = None,
    kinect: Annotated[bool, typer.Option("--kinect", help="Watch the Kinect v2.")] = False,
    masks: Annotated[bool, typer.Option("--masks", help="Add the Kinect's silhouettes.")] = False,
    replay: Annotated[
        bool, typer.Option("--replay", help="Play each of the files as one person's pass.")
    ] = False,
    video: Annotated[
        str | None,
        typer.Option(
            help="A file, a device's number or an RTSP address.",
            show_default="GAITWAY_VIDEO, if no other source is given",
        ),
    ] = None,
    check: Annotated[
        bool, typer.Option("--check", help="Check the Kinect or video, the server and the key.")
    ] = False,
    record: Annotated[
        Path | None, typer.Option(help="Save the frames here. Without --camera, only save them.")
    ] = None,
    fast: Annotated[bool, typer.Option("--fast", help="Play files without pauses.")] = False,
    fps: Annotated[float | None, typer.Option(help="For files that hold no times.")] = None,
    body: Annotated[str | None, typer.Option(help="Whom to play, of several in a file.")] = None,
    url: Url = None,
    ca_file: Annotated[
        Path | None,
        typer.Option(envvar="GAITWAY_CA_FILE", exists=True, help="The site's own authority, PEM."),
    ] = None,
    buffer_mb: Annotated[
        int, typer.Option(min=1, help="Frames kept while the server cannot be reached.")
    ] = BUFFER_MB,
    buffer_dir: Annotated[
        Path | None,
        typer.Option(
            envvar="GAITWAY_BUFFER_DIR",
            file_okay=False,
            help="Where those frames wait, so that a restart does not lose them.",
            show_default="in the user's state folder",
        ),
    ] = None,
) -> None:
    """Publish a camera's frames: to Redis where GAITWAY_REDIS_URL is set, or else over HTTP with
    the key in GAITWAY_KEY."""
    logging.basicConfig(format="%(asctime)s %(message)s")
    redis_url = os.environ.get("GAITWAY_REDIS_URL")
    connect = partial(open_link, url=url, redis_url=redis_url, ca_file=ca_file)
    if not (kinect or replay) and video is None:
        video = os.environ.get("GAITWAY_VIDEO") or None
    if masks and (replay or video is not None):
        raise InvalidInputError("--masks is for --kinect only.")
    if not replay and (fps is not None or body is not None):
        raise InvalidInputError("--fps and --body are for --replay only.")
    sources = [kinect, replay, video is not None].count(True)
    if check and sources <= 1:
        return _check(camera, connect, () if replay else _check_sensor(video, masks))
    if sources != 1 or replay != bool(files):
        raise InvalidInputError("Give one source: --kinect, --replay FILE... or --video SOURCE.")

    def source() -> Source:
        if kinect:
            return _kinect(masks)
        return _replay(files or [], fps, body) if video is None else _video(video)

    if camera is None:
        if record is None:
            raise InvalidInputError("Give --camera NAME to publish, or --record FILE to save.")
        return _only_record(source(), record)
    with (
        connect(camera) as link,
        _recording(source(), record) as recorded,
        open_buffer_file(buffer_dir, camera, link.destination) as file,
    ):
        stop, size = _stop_on_signals(), buffer_mb * 2**20
        agent = Agent(recorded, link, stop, fast=fast, buffer_bytes=size, buffer_file=file)
        return _report(agent.run(), camera, live=recorded.live)


def _report(summary: Summary, camera: str, *, live: bool) -> None:
    if summary.kept_frames:
        print(
            f"{summary.kept_frames:,} frames are kept, and are sent when this camera next starts."
        )
    if summary.undelivered_frames:
        raise UnavailableError(
            f"{summary.undelivered_frames:,} of {summary.frames:,} frames were not delivered."
        )
    if not (summary.complete or live):
        raise UnavailableError("Stopped before all was played and stored.")
    print(f"Delivered {summary.frames:,} frames as camera {camera}.")


def _check_sensor(video: str | None, masks: bool) -> Iterable[CheckResult]:
    if video is not None:
        from gaitway_capture.video import check_video

        return check_video(video)
    from gaitway_capture.kinect.check import check_kinect

    return check_kinect(masks=masks)


def _check(camera: str | None, connect: Connect, findings: Iterable[CheckResult]) -> None:
    has_failed = False
    for finding in chain(findings, check_server(camera, connect)):
        print(finding, flush=True)
        has_failed |= finding.ok is False
    raise typer.Exit(has_failed)


def _only_record(source: Source, path: Path) -> None:
    # A script that starts a command in the background makes it ignore Ctrl-C. This undoes that.
    for number in _ENDING_SIGNALS:
        signal.signal(number, signal.default_int_handler)
    with _recording(source, path) as recorded, suppress(KeyboardInterrupt):
        print("Recording. Ctrl-C ends it.", flush=True)
        for event in recorded:
            if isinstance(event, SourceFault):
                logging.warning("%s", event.reason)


@contextmanager
def _recording(source: Source, path: Path | None) -> Iterator[Source]:
    if path is None:
        yield source
        return
    from gaitway_capture.recorder import Recorder

    yield (recorder := Recorder(source, path))
    for file in recorder.files:
        print(f"Saved {file.frames:,} frames to {file.path}. Bodies: {len(file.tracks)}.")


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


def _stop_on_signals() -> threading.Event:
    stop = threading.Event()
    for number in _ENDING_SIGNALS:
        signal.signal(number, lambda *_: stop.set())
    return stop
