"""Tells an installer what is wrong with a Kinect: runtime, sensor, frame rate, floor."""

import math
import time
from collections.abc import Iterator

from gaitway.errors import GaitwayError
from gaitway_capture.check import CheckResult
from gaitway_capture.kinect.source import KinectSource
from gaitway_capture.source import SourceFault, Tick

WATCH_S = 5.0
_SLOWEST_FPS = 25


def check_kinect(*, masks: bool) -> Iterator[CheckResult]:
    """Yields a finding for each part, until a fault makes the rest impossible to check."""
    try:
        source = KinectSource(masks=masks)
    except GaitwayError as error:
        yield CheckResult("runtime", False, str(error))
        return
    yield CheckResult("runtime", True, "pykinect2 and Kinect20.dll are loaded.")

    ticks, elapsed_s, fault = _watch(source)
    if fault:
        dropped_out = f"It stopped after {len(ticks)} frames. " if ticks else ""
        yield CheckResult("sensor", False, dropped_out + fault.reason)
        return
    faults = "".join(f" {times} × {fault}." for fault, times in source.faults.most_common(3))
    yield CheckResult("sensor", True, f"{len(ticks)} frames in {elapsed_s:.1f} s.{faults}")
    yield _frame_rate(ticks, elapsed_s)
    yield _floor(ticks)
    yield from _people(ticks, masks)


def _watch(source: KinectSource) -> tuple[list[Tick], float, SourceFault | None]:
    """Returns the ticks, their span by this computer's clock, and any fault that ended them."""
    ticks: list[Tick] = []
    started_at = elapsed_s = 0.0
    for tick in source:
        if isinstance(tick, SourceFault):
            return ticks, elapsed_s, tick
        started_at = started_at or time.monotonic()
        ticks.append(tick)
        if (elapsed_s := time.monotonic() - started_at) >= WATCH_S:
            break
    return ticks, elapsed_s, None


def _frame_rate(ticks: list[Tick], elapsed_s: float) -> CheckResult:
    sensor_s = ticks[-1].time_s - ticks[0].time_s
    if not 0.1 < sensor_s / elapsed_s < 10:
        detail = f"The sensor's clock counted {sensor_s:.4g} s in {elapsed_s:.1f} s."
        return CheckResult("frame rate", False, f"{detail} It should count ticks of 100 ns.")
    fps = (len(ticks) - 1) / sensor_s
    if fps < _SLOWEST_FPS:
        advice = "Give the sensor a USB 3.0 controller to itself, and close other Kinect programs."
        return CheckResult("frame rate", False, f"{fps:.0f} frames a second, not 30. {advice}")
    return CheckResult("frame rate", True, f"{fps:.0f} frames a second.")


def _floor(ticks: list[Tick]) -> CheckResult:
    floor = next((tick.floor for tick in reversed(ticks) if tick.floor), None)
    if floor is None:
        advice = "Aim it so that it sees more bare floor, and the walkers' feet."
        return CheckResult("floor", False, f"The sensor finds no floor. {advice}")
    right, up, forward, height_m = floor
    tilt_deg = math.degrees(math.atan2(-forward, math.hypot(right, up)))
    place = f"{height_m:.2f} m high and looks {abs(tilt_deg):.0f}°"
    return CheckResult("floor", True, f"The sensor is {place} {'up' if tilt_deg < 0 else 'down'}.")


def _people(ticks: list[Tick], masks: bool) -> Iterator[CheckResult]:
    frames = [frame for tick in ticks for frame in tick.frames]
    if not frames:
        yield CheckResult(
            "people", None, "Nobody was seen. Walk towards the sensor during the check."
        )
        return
    tracks = len({frame.track for frame in frames})
    yield CheckResult("people", True, f"{tracks} tracked, in {len(frames)} frames.")
    if masks:
        masked = sum(frame.mask is not None for frame in frames)
        advice = "" if masked else " A body must be in view from head to foot."
        yield CheckResult("masks", masked > 0, f"{masked} of those frames have one.{advice}")
