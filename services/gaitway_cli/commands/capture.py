"""`gaitway capture`: the camera node's agent."""

import logging
import os
import signal
import threading
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Annotated

import typer

from gaitway.errors import InvalidInputError, UnavailableError
from gaitway_capture.agent import BUFFER_MB, Agent, Summary
from gaitway_capture.buffer_file import open_buffer_file
from gaitway_capture.check import CheckResult, check_server
from gaitway_capture.links import Connect, Link, as_user_of, open_link
from gaitway_capture.source import Source, SourceFault
from gaitway_cli.options import CamerasFile, Fps, Url
from gaitway_cli.sources import SourceOptions

_ENDING_SIGNALS = (signal.SIGINT, signal.SIGTERM)

app = typer.Typer(add_completion=False)


@app.command()
def capture(
    files: Annotated[list[Path] | None, typer.Argument(help="What --replay plays.")] = None,
    camera: Annotated[
        str | None, typer.Option(envvar="GAITWAY_CAMERA", help="This camera's name.")
    ] = None,
    cameras: CamerasFile = None,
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
    fps: Fps = None,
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
    size = buffer_mb * 2**20
    chosen = SourceOptions(files or [], kinect, masks, replay, video, fps, body)
    if cameras:
        if camera or record or chosen != SourceOptions([]):
            raise InvalidInputError(
                "--cameras names each camera and its video, so it goes with no other source,"
                " and not with --camera, GAITWAY_CAMERA or --record."
            )

        def connect_each(name: str) -> AbstractContextManager[Link]:
            return connect(name, redis_url=redis_url and as_user_of(name, redis_url))

        if check:
            return _check_several(cameras, connect_each)
        return _run_several(cameras, connect_each, buffer_dir, size, fast)
    chosen = chosen.completed(check=check)
    if check:
        findings = () if replay else _check_sensor(chosen.video, masks)
        raise typer.Exit(not _check(camera, connect, findings))
    if camera is None:
        if record is None:
            raise InvalidInputError("Give --camera NAME to publish, or --record FILE to save.")
        return _only_record(chosen.open(), record)
    with (
        connect(camera) as link,
        _recording(chosen.open(), record) as recorded,
        open_buffer_file(buffer_dir, camera, link.destination) as file,
    ):
        stop = _stop_on_signals()
        agent = Agent(recorded, link, stop, fast=fast, buffer_bytes=size, buffer_file=file)
        return _report(agent.run(), camera, live=recorded.live)


def _run_several(
    path: Path, connect: Connect, buffer_dir: Path | None, buffer_bytes: int, fast: bool
) -> None:
    from gaitway_capture.cameras_file import read_cameras
    from gaitway_capture.node import Node

    cameras, failed = read_cameras(path), []
    summaries = Node(connect, _stop_on_signals(), buffer_dir, buffer_bytes, fast).run(cameras)
    for camera, summary in zip(cameras, summaries, strict=True):
        try:
            if summary is None:
                raise UnavailableError("It failed, as the log above says.")
            _report(summary, camera.name, live=camera.source.live)
        except UnavailableError as error:
            failed.append(f"Camera {camera.name}: {error}")
    if failed:
        raise UnavailableError(" ".join(failed))


def _check_several(path: Path, connect: Connect) -> None:
    from gaitway_capture.cameras_file import read_cameras

    passed = []
    for camera in read_cameras(path):
        print(f"Camera {camera.name}", flush=True)
        passed.append(_check(camera.name, connect, _check_sensor(camera.source.source, False)))
    raise typer.Exit(not all(passed))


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


def _check(camera: str | None, connect: Connect, findings: Iterable[CheckResult]) -> bool:
    """Prints the findings, and returns whether all is well."""
    has_failed = False
    for finding in chain(findings, check_server(camera, connect)):
        print(finding, flush=True)
        has_failed |= finding.ok is False
    return not has_failed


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


def _stop_on_signals() -> threading.Event:
    stop = threading.Event()
    for number in _ENDING_SIGNALS:
        signal.signal(number, lambda *_: stop.set())
    return stop
