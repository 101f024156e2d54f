"""The Kinect v2's ticks, with a watchdog that reopens a sensor which has fallen silent."""

import logging
import math
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import closing
from queue import Empty, Full, Queue

import numpy as np

from gaitway.arrays import Bytes
from gaitway.silhouette.alignment import align
from gaitway.skeleton.joints import TrackingState
from gaitway.streams.batch import Kind
from gaitway_capture.kinect.pairing import Pair, Pairing
from gaitway_capture.kinect.readings import IndexReading, ReadError, Reading, TrackedBody
from gaitway_capture.kinect.runtime import import_pykinect2, open_runtime
from gaitway_capture.source import Frame, SourceFault, Tick

log = logging.getLogger(__name__)

SILENCE_S = 10.0
"""How long the sensor may be silent before it is reopened. A cold start takes up to 3 s, and a
shorter wait would interrupt it."""

_QUEUE_READINGS = 600  # ten seconds with masks, which take 65 MB
_QUIET_S = 0.25


class KinectSource:
    """Every tracked body of the computer's one Kinect v2.

    masks: also sends each body's silhouette.
    """

    live = True

    def __init__(self, *, masks: bool = False) -> None:
        import_pykinect2()  # a missing runtime is reported at once, since retrying cannot help
        self.kinds: Sequence[Kind] = ["kinect-v2", "silhouette"] if masks else ["kinect-v2"]
        self.faults: Counter[str] = Counter()
        self._masks = masks

    def __iter__(self) -> Iterator[Tick | SourceFault]:
        while True:
            yield from self._one_opening()

    def _one_opening(self) -> Iterator[Tick | SourceFault]:
        readings: Queue[Reading] = Queue(_QUEUE_READINGS)

        def deliver(reading: Reading) -> None:
            try:
                readings.put_nowait(reading)
            except Full:
                self._note("The computer is too slow for the sensor, and dropped a frame")

        try:
            runtime = open_runtime(deliver, masks=self._masks)
        except Exception as error:
            yield SourceFault(f"The Kinect cannot be opened: {type(error).__name__}: {error}")
            time.sleep(SILENCE_S)
            return
        with closing(runtime):
            yield from self._until_silent(readings)

    def _until_silent(self, readings: Queue[Reading]) -> Iterator[Tick | SourceFault]:
        pairing = Pairing(masks=self._masks)
        newest_s, heard_at, fault = math.nan, time.monotonic(), None
        while time.monotonic() - heard_at < SILENCE_S:
            try:
                reading = readings.get(timeout=_QUIET_S)
            except Empty:
                yield from map(_tick, pairing.flush())
                continue
            if isinstance(reading, ReadError):
                self._note(fault := reading.text)
            elif isinstance(reading, IndexReading):
                yield from map(_tick, pairing.add(reading))
            elif reading.time_s != newest_s:  # a frozen sensor must not pass for a live one
                yield from map(_tick, pairing.add(reading))
                newest_s, heard_at, fault = reading.time_s, time.monotonic(), None
        yield from map(_tick, pairing.flush())
        yield SourceFault(
            f"The Kinect's frames cannot be read: {fault}"
            if fault
            else "The Kinect sends no frames. Check its power and its USB 3.0 cable."
        )

    def _note(self, fault: str) -> None:
        self.faults[fault] += 1
        if math.log10(times := self.faults[fault]).is_integer():
            log.warning("Kinect: %s (%d so far)", fault, times)


def _tick(pair: Pair) -> Tick:
    reading, slots = pair
    *normal, height_m = reading.floor
    has_floor = abs(math.hypot(*normal) - 1) < 0.1 and abs(height_m) < 100
    frames = [_frame(body, slots) for body in reading.bodies]
    return Tick(reading.time_s, frames, floor=reading.floor if has_floor else None)


def _frame(body: TrackedBody, slots: Bytes | None) -> Frame:
    placed = np.isfinite(body.joints_m).all(axis=1) & (body.states != TrackingState.NOT_TRACKED)
    joints_m = np.where(placed[:, None], body.joints_m, np.float32("nan"))
    states = body.states * placed
    # The image that is all zeros before the first real one fills the picture, and so is cut off.
    silhouette = None if slots is None else align(slots == body.slot)
    if silhouette is None or silhouette.cut_off:
        return Frame(body.tracking_id, joints_m, states)
    return Frame(body.tracking_id, joints_m, states, silhouette.image, silhouette.box_px)
