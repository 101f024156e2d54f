"""What a Kinect v2 reports of a simulated walker: its axes, its errors and its tracking states."""

from dataclasses import astuple, replace

import numpy as np

from gaitway.arrays import Bools, Floats
from gaitway.simulation.motion import pose
from gaitway.simulation.person import Person
from gaitway.skeleton.joints import OPPOSITES, Joint, TrackingState
from gaitway.skeleton.trackers import SkeletonModel
from gaitway.walk import Skeletons, Walk

_DAY_TO_DAY = 0.2
_NEAREST_M = 1.5
_DRIFT_PERIOD_S = 0.15

# Frame-to-frame jitter of each kind of joint, about as in the GIST recordings. The slow errors are
# multiples of it. A real tracker errs more than this, and in step with the stride.
_JITTER_BY_PART_M = {
    "SPINE": 0.0015,
    "NECK": 0.0015,
    "HEAD": 0.002,
    "SHOULDER": 0.002,
    "HIP": 0.002,
    "ELBOW": 0.003,
    "WRIST": 0.003,
    "HAND": 0.004,
    "THUMB": 0.007,
    "KNEE": 0.004,
    "ANKLE": 0.004,
    "FOOT": 0.006,
}
_JITTER_M = np.array([_JITTER_BY_PART_M[joint.name.partition("_")[0]] for joint in Joint])
_IS_LIMB = _JITTER_BY_PART_M["ELBOW"] <= _JITTER_M
_SIDE = np.array([("RIGHT" in joint.name) - ("LEFT" in joint.name) for joint in Joint])


def simulate_walk(
    person: Person,
    seed: int,
    *,
    duration_s: float = 2.5,
    heading_deg: float = 0.0,
    fps: float = 30.0,
    noise: float = 1.0,
    variation: float = 1.0,
    sensor_height_m: float = 1.0,
    sensor_tilt_deg: float = 0.0,
    distance_m: float = 3.0,
    offset_m: float = 0.0,
) -> Walk:
    """Simulates one straight walk in Kinect v2 camera space, timed from 0, with its floor plane.

    heading_deg: 0 is towards the sensor, 90 across it towards +X and 180 away. Seen from behind,
        left and right are exchanged, as the real tracker has them.
    noise: scales the sensor's errors. With 0 the bones are exact and every joint is tracked.
    variation: scales how this walk differs from the person's usual gait. With 0 the stride's length
        and time are exactly those of `person.gait`.
    sensor_tilt_deg: positive looks down.
    distance_m, offset_m: the middle of the path, along Z and X. A long path is moved back until it
        keeps 1.5 m from the sensor; the edges of the sensor's view are not simulated.
    """
    # The person is part of the seed, or everybody's walk number 1 would share its errors.
    random = np.random.default_rng([seed, *np.array(astuple(person.body)).view(np.uint64).tolist()])
    today = replace(person, gait=person.gait.varied(random, _DAY_TO_DAY * variation))
    times_s = np.arange(max(1, round(duration_s * fps))) / fps
    joints_m = pose(today, random.random() + times_s / today.gait.stride_time_s)

    heading = np.radians(heading_deg)
    joints_m = _placed(joints_m, heading, np.array([offset_m, -sensor_height_m, distance_m]))
    inferred = _inferred(random, times_s, heading) & (noise > 0)
    joints_m += noise * _errors_m(random, times_s, inferred)
    states = np.where(inferred, TrackingState.INFERRED, TrackingState.TRACKED).astype(np.uint8)
    if 90 < heading_deg % 360 < 270:
        joints_m, states = joints_m[:, OPPOSITES], states[:, OPPOSITES]

    cos, sin = np.cos(np.radians(sensor_tilt_deg)), np.sin(np.radians(sensor_tilt_deg))
    tilted_m = joints_m @ np.array([[1, 0, 0], [0, cos, -sin], [0, sin, cos]])
    floor = (0.0, float(cos), float(-sin), float(sensor_height_m))
    return Walk(
        Skeletons(SkeletonModel.KINECT_V2, times_s, tilted_m.astype(np.float32), states, floor)
    )


def _placed(joints_m: Floats, heading: float, middle_m: Floats) -> Floats:
    """Moves the joints from the walker's axes to those of a level sensor."""
    start_m, end_m = joints_m[[0, -1], Joint.SPINE_BASE, 1]
    centred_m = joints_m - [0, (start_m + end_m) / 2, 0]
    cos, sin = np.cos(heading), np.sin(heading)
    placed_m: Floats = centred_m @ np.array([[cos, 0, sin], [sin, 0, -cos], [0, 1, 0]]) + middle_m
    placed_m[..., 2] += max(0, _NEAREST_M - placed_m[:, Joint.SPINE_BASE, 2].min())
    return placed_m


def _inferred(random: np.random.Generator, times_s: Floats, heading: float) -> Bools:
    """Marks runs of inferred joints. They are rare, except on the limbs that a side view hides."""
    hidden: Floats = np.clip(_SIDE * np.sin(heading), 0, 1) ** 2
    return _IS_LIMB & (_drift(random, times_s, (len(Joint),)) > 1.8 - 2 * hidden)


def _errors_m(random: np.random.Generator, times_s: Floats, inferred: Bools) -> Floats:
    """Adds up jitter, a slow drift, and a bias that lasts the whole walk, as clothes cause."""
    shape = (len(Joint), 3)
    jitter = random.standard_normal((len(times_s), *shape))
    passing = (jitter + 3.0 * _drift(random, times_s, shape)) * (1 + inferred[..., None])
    errors_m: Floats = (passing + 1.5 * random.standard_normal(shape)) * _JITTER_M[:, None]
    return errors_m


def _drift(random: np.random.Generator, times_s: Floats, shape: tuple[int, ...]) -> Floats:
    """Returns slow noise, (frames, *shape), by linear interpolation between normal draws."""
    knot, share = np.divmod(times_s / _DRIFT_PERIOD_S, 1)
    before = knot.astype(int)
    draws = random.standard_normal((before[-1] + 2, *shape))
    share = share.reshape(-1, *[1] * len(shape))
    drift: Floats = draws[before] * (1 - share) + draws[before + 1] * share
    return drift
