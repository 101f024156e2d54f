"""The Windows layer beneath pykinect2: comtypes, kernel32 and Kinect20.dll, with a scripted sensor.

pykinect2's own source runs unchanged on top of it. A fake COM object offers only the members that
pykinect2 declares for its interface, and, as in the SDK, a reader gives no new frame while the last
one is still held.
"""

# ruff: noqa: N802

import _ctypes
import ctypes
import sys
import threading
import time
import weakref
from collections import deque
from dataclasses import dataclass, field
from importlib import import_module
from itertools import count
from types import ModuleType, SimpleNamespace

import numpy as np

FRAME_TICKS = 333_333
LEVEL_FLOOR = (0.0, 1.0, 0.0, 1.0)
WAIT_FAILED = -1


class COMError(Exception):
    pass


@dataclass
class BodyTick:
    """bodies: for each slot in use, (tracking id, joints, states). `fails` names a failing call."""

    ticks: int
    bodies: dict = field(default_factory=dict)
    floor: tuple = LEVEL_FLOOR
    fails: str = ""


@dataclass
class IndexTick:
    ticks: int
    slots: np.ndarray
    fails: str = ""


def ticks_of(walk, *, slot=0, tracking_id=72_057_594_037_928_001, first=0):
    skeletons = walk.skeletons
    return [
        BodyTick((first + n) * FRAME_TICKS, {slot: (tracking_id, joints, states)}, skeletons.floor)
        for n, (joints, states) in enumerate(zip(skeletons.joints_m, skeletons.states, strict=True))
    ]


def empty_room(frames, *, first=0, step=FRAME_TICKS, **options):
    return [BodyTick((first + n) * step, **options) for n in range(frames)]


class FakeWindows:
    """Each opening of the sensor plays the next of `scripts`, and then falls silent.

    A script that is an exception is raised by the opening. Ticks come `pause_s` apart.
    """

    def __init__(self, patch):
        self.scripts = deque()
        self.has_runtime = True
        self.pause_s = 0.0
        self.openings = self.closings = 0
        self._due = deque()
        self._signalled, self._open_handles, self._subscriptions = set(), set(), {}
        self._handles = count(100, 4)
        self._changed = threading.Condition()
        self._pointees = {}
        self._install(patch)

    def _install(self, patch):
        libraries = SimpleNamespace(kernel32=self, kinect20=self)
        patch.setattr(ctypes, "windll", libraries, raising=False)
        patch.setattr(ctypes, "WinDLL", self._load_library, raising=False)
        patch.setattr(ctypes, "HRESULT", ctypes.c_int32, raising=False)
        patch.setattr(_ctypes, "COMError", COMError, raising=False)
        patch.setitem(sys.modules, "comtypes", _comtypes())
        forget_pykinect2()

    def _load_library(self, name):
        if name == "Kinect20" and not self.has_runtime:
            raise FileNotFoundError("Could not find module 'Kinect20' (or one of its dependencies)")
        return _Prototypes()

    # kernel32 and Kinect20.dll

    def CreateEventW(self, *_):
        self._open_handles.add(handle := next(self._handles))
        return handle

    def SetEvent(self, handle):
        with self._changed:
            self._signalled.add(handle)
            self._changed.notify_all()

    def CloseHandle(self, handle):
        self._open_handles.remove(handle)

    def WaitForMultipleObjects(self, number, handles, *_):
        time.sleep(self.pause_s)
        with self._changed:
            while handles[0] in self._open_handles:
                if handles[0] in self._signalled:
                    return 0
                while self._due and type(self._due[0]) not in self._subscriptions:
                    self._due.popleft()
                if self._due:
                    return handles[:number].index(self._subscriptions[type(self._due[0])])
                self._changed.wait()
        return WAIT_FAILED

    def GetDefaultKinectSensor(self, reference):
        size = _com("IFrameDescription", Width=512, Height=424)
        sensor = _com(
            "IKinectSensor",
            Open=self._open,
            Close=self._close,
            CoordinateMapper=None,
            ColorFrameSource=_com("IColorFrameSource", FrameDescription=size),
            DepthFrameSource=_com("IDepthFrameSource", FrameDescription=size),
            BodyIndexFrameSource=_com(
                "IBodyIndexFrameSource",
                FrameDescription=size,
                OpenReader=lambda: self._reader("IBodyIndexFrame", IndexTick, self._index_frame),
            ),
            BodyFrameSource=_com(
                "IBodyFrameSource",
                BodyCount=6,
                OpenReader=lambda: self._reader("IBodyFrame", BodyTick, self._body_frame),
            ),
        )
        self._point(reference._obj, sensor)

    # The Kinect's COM objects

    def _open(self):
        self.openings += 1
        script = self.scripts.popleft() if self.scripts else []
        if isinstance(script, Exception):
            raise script
        self._due, self._subscriptions = deque(script), {}

    def _close(self):
        self.closings += 1

    def _point(self, pointer, pointee):
        """Like comtypes, lets a pointer stand for the object that it points at."""
        pointer.contents = place = pointer._type_()
        self._pointees[ctypes.addressof(place)] = place, pointee
        type(pointer).__getattr__ = lambda pointer, name: getattr(
            self._pointees[ctypes.addressof(pointer.contents)][1], name
        )
        return pointer

    def _reader(self, interface, kind, make_frame):
        held = weakref.WeakSet()

        def subscribe():
            self._subscriptions[kind] = next(self._handles)
            return self._subscriptions[kind]

        def acquire(tick):
            _fail_if(tick, "AcquireFrame")
            if held:
                raise COMError("E_PENDING: the last frame was never released")
            held.add(frame := make_frame(tick))
            return frame

        def event_data(handle):
            assert handle == self._subscriptions[kind]
            _fail_if(tick := self._due.popleft(), "GetFrameArrivedEventData")
            reference = _com(f"{interface}Reference", AcquireFrame=lambda: acquire(tick))
            return _com(f"{interface}ArrivedEventArgs", FrameReference=reference)

        return _com(
            f"{interface}Reader",
            SubscribeFrameArrived=subscribe,
            GetFrameArrivedEventData=event_data,
        )

    def _body_frame(self, tick):
        def refresh(capacity, slots):
            _fail_if(tick, "GetAndRefreshBodyData")
            for slot in range(capacity.value):
                assert not slots[slot], "a released body was passed in again"
                body = _body(*tick.bodies[slot]) if slot in tick.bodies else _nobody()
                slots[slot] = self._point(ctypes.POINTER(_bindings().IBody)(), body)

        return _com(
            "IBodyFrame",
            GetAndRefreshBodyData=refresh,
            FloorClipPlane=_bindings()._Vector4(*tick.floor),
            RelativeTime=tick.ticks,
        )

    def _index_frame(self, tick):
        def copy(capacity, buffer):
            ctypes.memmove(buffer, tick.slots.tobytes(), capacity.value)

        return _com("IBodyIndexFrame", CopyFrameDataToArray=copy, RelativeTime=tick.ticks)


def forget_pykinect2():
    for name in [name for name in sys.modules if name.startswith("pykinect2")]:
        del sys.modules[name]


def _fail_if(tick, call):
    if tick.fails == call:
        raise COMError(f"{call} failed")


def _bindings():
    return import_module("pykinect2.PyKinectV2")


class _Members:
    pass


def _com(interface, **members):
    assert set(members) <= set(getattr(_bindings(), interface)._methods_)
    vars(instance := _Members()).update(members)
    return instance


def _nobody():
    return _com("IBody", IsTracked=False)


def _body(tracking_id, joints_m, states):
    def get_joints(capacity, joints):
        for joint in range(capacity):
            joints[joint] = (joint, tuple(joints_m[joint]), states[joint])

    unused = ["IsRestricted", "Engaged", "Lean", "LeanTrackingState", "ClippedEdges"]
    unused += ["HandLeftState", "HandLeftConfidence", "HandRightState", "HandRightConfidence"]
    return _com(
        "IBody",
        IsTracked=True,
        TrackingId=tracking_id,
        GetJoints=get_joints,
        GetJointOrientations=lambda capacity, orientations: None,
        **dict.fromkeys(unused, 0),
    )


class _Prototypes:
    """A library whose functions pykinect2 declares and never calls."""

    def __getattr__(self, name):
        return SimpleNamespace()


def _comtypes():
    class GUID(ctypes.Structure):
        _fields_ = [("text", ctypes.c_wchar_p)]

    class IUnknown(ctypes.Structure):
        _fields_ = [("table", ctypes.c_void_p)]

    def check_version(actual):
        raise ImportError("Wrong version")

    module = ModuleType("comtypes")
    vars(module).update(
        GUID=GUID,
        IUnknown=IUnknown,
        COMMETHOD=lambda flags, result, name, *arguments: name,
        helpstring=str,
        dispid=int,
        hresult=SimpleNamespace(),
        _check_version=check_version,
    )
    return module
