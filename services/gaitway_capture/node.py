"""Runs several cameras. Each has its own process, agent, link and buffer, and fails alone."""

import logging
import threading
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import closing, suppress
from dataclasses import dataclass
from pathlib import Path

from gaitway.errors import GaitwayError, UnavailableError
from gaitway.video import models
from gaitway_capture.agent import BUFFER_MB, DRAIN_S, Agent, Summary
from gaitway_capture.buffer_file import open_buffer_file
from gaitway_capture.cameras_file import Camera
from gaitway_capture.isolation import IsolatedSource
from gaitway_capture.links import Connect

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Node:
    """`buffer_bytes` is for each camera. Setting `stop` ends them all, within `drain_s`."""

    connect: Connect
    stop: threading.Event
    buffer_dir: Path | None = None
    buffer_bytes: int = BUFFER_MB * 2**20
    fast: bool = False
    drain_s: float = DRAIN_S

    def run(self, cameras: Sequence[Camera]) -> list[Summary | None]:
        """Returns when all have ended. One that failed has been logged, and has no summary."""
        if any(camera.source.needs_model() for camera in cameras):
            # Otherwise each process would fetch the model, and on a slow line be taken for hung.
            # If it cannot be had, each camera reports that as its fault.
            with suppress(UnavailableError):
                models.load(models.PERSON_MODEL)
        with ThreadPoolExecutor(len(cameras)) as threads:
            running = [threads.submit(self._run_alone, camera) for camera in cameras]
            # On Windows, only a wait with a timeout lets Ctrl-C through.
            while wait(running, timeout=1).not_done:
                continue
        return [each.result() for each in running]

    def _run_alone(self, camera: Camera) -> Summary | None:
        try:
            return self._run(camera)
        except GaitwayError as error:
            log.error("Camera %s has stopped: %s", camera.name, error)
        except Exception:
            log.exception("Camera %s has stopped on a fault of Gaitway's own.", camera.name)
        return None

    def _run(self, camera: Camera) -> Summary:
        with (
            self.connect(camera.name) as link,
            open_buffer_file(self.buffer_dir, camera.name, link.destination) as file,
            closing(IsolatedSource(camera.source)) as source,
        ):
            return Agent(
                source,
                link,
                self.stop,
                fast=self.fast,
                buffer_bytes=self.buffer_bytes,
                buffer_file=file,
                drain_s=self.drain_s,
                setup=camera.setup,
                name=camera.name,
            ).run()
