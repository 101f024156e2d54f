"""pykinect2 0.1.0, corrected in memory. Nothing else in Gaitway touches that package.

As published it cannot be imported on a current Python. With the usual edits it can, but its frame
handlers then hide every exception, drop the timestamps and keep only the latest frame.
"""

import ctypes
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from importlib import import_module
from importlib.util import find_spec, module_from_spec
from pathlib import Path
from types import SimpleNamespace
from typing import Any, Protocol

import numpy as np

from gaitway.errors import GaitwayError
from gaitway.skeleton.joints import Joint
from gaitway_capture.kinect.readings import (
    BodyReading,
    IndexReading,
    ReadError,
    Reading,
    TrackedBody,
)

CORRECTIONS = {
    # The structure begins with a pointer, so it has 80 bytes on 64-bit Windows.
    "assert sizeof(tagSTATSTG) == 72, sizeof(tagSTATSTG)": "",
    # Current comtypes compares the empty string with its own version.
    "from comtypes import _check_version; _check_version('')": "",
}
_TICKS_PER_S = 10_000_000
_BODY_INDEX, _BODY = 16, 32


class Runtime(Protocol):
    def close(self) -> None: ...


def open_runtime(deliver: Callable[[Reading], None], *, masks: bool) -> Runtime:
    """Opens the sensor, which succeeds with none attached. `deliver` runs on another thread."""
    corrected = type("CorrectedRuntime", (_Handlers, import_pykinect2().PyKinectRuntime), {})
    runtime: Runtime = corrected(deliver, _BODY | (_BODY_INDEX if masks else 0))
    return runtime


def import_pykinect2() -> Any:
    """Returns the module `PyKinectRuntime`, or raises an error that says what to install."""
    if not hasattr(ctypes, "windll"):
        raise GaitwayError("A Kinect needs Windows. Elsewhere, use --replay or --video.")
    if "pykinect2.PyKinectV2" not in sys.modules:
        _import_corrected_bindings()
    module: Any = import_module("pykinect2.PyKinectRuntime")
    module.time = SimpleNamespace(clock=time.perf_counter)  # time.clock went with Python 3.8
    return module


def _import_corrected_bindings() -> None:
    spec = find_spec("pykinect2") and find_spec("pykinect2.PyKinectV2")
    if spec is None or spec.origin is None:
        raise GaitwayError("pykinect2 is not installed. Run: pip install pykinect2==0.1.0")
    source = Path(spec.origin).read_text("latin-1")
    for fault, remedy in CORRECTIONS.items():
        if source.count(fault) != 1:
            raise GaitwayError(
                f"{spec.origin} is not pykinect2 0.1.0 as published: it was edited, or came from "
                "GitHub. Run: pip install --force-reinstall --no-deps pykinect2==0.1.0"
            )
        source = source.replace(fault, remedy)
    bindings = module_from_spec(spec)
    try:
        exec(compile(source, spec.origin, "exec"), vars(bindings))
    except OSError as error:
        raise GaitwayError(
            f"Kinect20.dll did not load ({error}). Install the Kinect for Windows Runtime 2.0."
        ) from error
    sys.modules[spec.name] = vars(sys.modules["pykinect2"])["PyKinectV2"] = bindings


class _Handlers:
    """Overrides `PyKinectRuntime`, so that each frame and each exception is handed over."""

    def __init__(self: Any, deliver: Callable[[Reading], None], streams: int) -> None:
        # The base constructor starts the thread that uses these.
        self._deliver = deliver
        self._thread_ended = threading.Event()
        try:
            super().__init__(streams)  # type: ignore[call-arg]
        except Exception:
            self._thread_ended.set()
            self.close()
            raise

    def kinect_frame_thread(self: Any) -> None:
        try:
            super().kinect_frame_thread()  # type: ignore[misc]
        finally:
            self._thread_ended.set()

    def handle_body_arrived(self: Any, handle_index: int) -> None:
        self._handle(self._body_frame_reader, handle_index, self._read_bodies)

    def handle_body_index_arrived(self: Any, handle_index: int) -> None:
        self._handle(self._body_index_frame_reader, handle_index, self._read_index)

    def _handle(self: Any, reader: Any, handle_index: int, read: Callable[[Any], Reading]) -> None:
        try:
            event = reader.GetFrameArrivedEventData(self._handles[handle_index])
            reading = read(event.FrameReference.AcquireFrame())
        except Exception as error:
            # Only text is kept: a traceback would hold the frame, and the SDK gives no new frame
            # until the last one is released.
            reading = ReadError(f"{type(error).__name__}: {error}")
        self._deliver(reading)

    def _read_bodies(self: Any, frame: Any) -> BodyReading:
        library = sys.modules["pykinect2.PyKinectRuntime"]
        # comtypes releases a body when it has been read, so the slots must be new for each frame.
        pointers = ctypes.POINTER(ctypes.POINTER(library.IBody))
        slots: Any = ctypes.cast(self._body_frame_data_type(), pointers)
        frame.GetAndRefreshBodyData(self._body_frame_data_capacity, slots)
        bodies = [library.KinectBody(slots[slot]) for slot in range(self.max_body_count)]
        floor = frame.FloorClipPlane
        return BodyReading(
            frame.RelativeTime / _TICKS_PER_S,
            (floor.x, floor.y, floor.z, floor.w),
            tuple(_copied(slot, body) for slot, body in enumerate(bodies) if body.is_tracked),
        )

    def _read_index(self: Any, frame: Any) -> IndexReading:
        buffer, size = self._body_index_frame_data, self.body_index_frame_desc
        frame.CopyFrameDataToArray(self._body_index_frame_data_capacity, buffer)
        slots = np.ctypeslib.as_array(buffer, (size.Height, size.Width)).copy()
        return IndexReading(frame.RelativeTime / _TICKS_PER_S, slots)

    def close(self: Any) -> None:
        # The library closes its event and drops its readers while its thread may still use them.
        with suppress(Exception):  # a sensor that is half open, or gone, must not stop a reopening
            vars(ctypes)["windll"].kernel32.SetEvent(self._close_event)
            self._thread_ended.wait(timeout=2)
            super().close()  # type: ignore[misc]

    def __del__(self) -> None:
        """The library would close again, and signal a handle that Windows has since reused."""


def _copied(slot: int, body: Any) -> TrackedBody:
    # `body.joints` is a C pointer: iterating over it would run past its end.
    joints = [body.joints[joint] for joint in Joint]
    positions_m = [(each.Position.x, each.Position.y, each.Position.z) for each in joints]
    states = [each.TrackingState for each in joints]
    return TrackedBody(
        slot, str(body.tracking_id), np.array(positions_m, np.float32), np.array(states, np.uint8)
    )
