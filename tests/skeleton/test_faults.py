"""What trackers really do, laid over real walks: the right person must still come first."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

from gaitway import Gallery, Joint, Walk, read_walks
from gaitway.errors import UnusableWalkError
from gaitway.recognition import measure
from gaitway.simulation import Person, simulate_walk
from gaitway.skeleton.joints import OPPOSITES
from tests.data import real_data

PEOPLE = ["1", "2", "3", "4", "5", "6"]
LEGS = [Joint.KNEE_LEFT, Joint.ANKLE_LEFT, Joint.FOOT_LEFT, Joint.KNEE_RIGHT, Joint.ANKLE_RIGHT]


def gist(person, walk, sensor=3):
    name = f"human{person}_normal{walk}"
    return read_walks(real_data("gist") / name / f"{name}_SkeletonData{sensor}.csv")[0].skeletons


@pytest.fixture(scope="module")
def gallery():
    gallery = Gallery()
    for person in PEOPLE:
        for walk in (1, 2, 3):
            gallery.enroll(person, Walk(gist(person, walk)))
    return gallery


def with_joints(skeletons, frames, joints, values):
    joints_m = skeletons.joints_m.copy()
    joints_m[frames, joints] = values
    return replace(skeletons, joints_m=joints_m)


def left_and_right_exchanged(skeletons):
    return replace(skeletons, joints_m=skeletons.joints_m[:, OPPOSITES])


def exchanged_for_a_few_frames(skeletons):
    return with_joints(skeletons, np.s_[20:26], np.s_[:], skeletons.joints_m[20:26, OPPOSITES])


def turning_back_in_mid_track(skeletons):
    """Seen from behind on the way back, so with left and right exchanged."""
    end_m = skeletons.joints_m[-1, Joint.SPINE_BASE] * [1, 1, 0]
    start_m = skeletons.joints_m[0, Joint.SPINE_BASE] * [1, 1, 0]
    back_m = ((skeletons.joints_m - start_m) * [-1, -1, 1] + end_m)[:, OPPOSITES]
    times_s = skeletons.times_s
    return replace(
        skeletons,
        times_s=np.append(times_s, times_s + np.ptp(times_s) + 1 / 30),
        joints_m=np.concatenate([skeletons.joints_m, back_m]),
        states=np.tile(skeletons.states, (2, 1)),
    )


def high_tilted_sensor_with_no_floor(skeletons):
    tilt = Rotation.from_euler("x", 90 + 35, degrees=True).as_matrix()
    return replace(skeletons, joints_m=(skeletons.joints_m - [0, 4, 2.1]) @ tilt, floor=(0,) * 4)


def rate_halving_in_mid_walk(skeletons):
    return skeletons[np.r_[:30, 30 : len(skeletons) : 2]]


def fifteen_frames_a_second(skeletons):
    return skeletons[::2]


def each_frame_three_times(skeletons):
    return skeletons[np.arange(len(skeletons)).repeat(3)]


def frames_repeated_under_new_times(skeletons):
    repeated = each_frame_three_times(skeletons)
    return replace(repeated, times_s=repeated.times_s + np.tile([0, 0.01, 0.02], len(skeletons)))


def ending_in_garbage(skeletons):
    garbage = np.array([np.nan, np.inf, -np.inf, 3e38, 1e-40, 0])[:, None, None]
    return with_joints(skeletons, np.s_[-6:], np.s_[:], garbage)


def jittering_legs(skeletons):
    noise_m = np.random.default_rng(0).normal(0, 0.015, (len(skeletons), len(LEGS), 3))
    return with_joints(skeletons, np.s_[:], LEGS, skeletons.joints_m[:, LEGS] + noise_m)


def a_knee_jerking_to_the_head(skeletons):
    head_m = skeletons.joints_m[30:34, Joint.HEAD]
    return with_joints(skeletons, np.s_[30:34], Joint.KNEE_LEFT, head_m)


def no_hands(skeletons):
    return with_joints(skeletons, np.s_[:], [Joint.HAND_LEFT, Joint.HAND_RIGHT], np.nan)


def hips_staying_put(skeletons):
    return replace(skeletons, joints_m=skeletons.joints_m - skeletons.joints_m[:, :1])


@pytest.mark.parametrize(
    "fault",
    [
        left_and_right_exchanged,
        exchanged_for_a_few_frames,
        turning_back_in_mid_track,
        high_tilted_sensor_with_no_floor,
        rate_halving_in_mid_walk,
        fifteen_frames_a_second,
        each_frame_three_times,
        frames_repeated_under_new_times,
        ending_in_garbage,
        jittering_legs,
        a_knee_jerking_to_the_head,
        no_hands,
        hips_staying_put,
    ],
)
def test_the_walker_comes_first_despite(fault, gallery):
    results = [gallery.match(Walk(fault(gist(person, 5)))) for person in PEOPLE]
    assert [result.candidates[0].subject for result in results] == PEOPLE


def test_dropped_frames_are_counted_by_cause():
    skeletons = simulate_walk(Person.random(1), 0).skeletons
    skeletons = ending_in_garbage(a_knee_jerking_to_the_head(skeletons))
    dropped = measure(Walk(skeletons[np.r_[0, 0, : len(skeletons)]])).quality.dropped
    assert dropped == {"undetected": 5, "repeated": 2, "distorted": 5}


@pytest.mark.parametrize(("heading_deg", "way"), [(0, "towards"), (90, "across"), (180, "away")])
def test_the_direction_is_told_as_the_camera_sees_it(heading_deg, way):
    walk = simulate_walk(Person.random(1), 0, heading_deg=heading_deg, sensor_tilt_deg=20)
    assert measure(walk).quality.direction == way


def standing(skeletons):
    noise_m = np.random.default_rng(0).normal(0, 0.004, skeletons.joints_m.shape)
    return replace(skeletons, joints_m=skeletons.joints_m[:1] + noise_m)


def crawling_ghost(skeletons):
    sizes = np.random.default_rng(0).uniform(0.2, 1.8, (len(skeletons), len(Joint), 1))
    return replace(skeletons, joints_m=hips_staying_put(skeletons).joints_m * sizes)


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (standing, "standing"),
        (lambda skeletons: skeletons[:5], "too-short"),
        (lambda skeletons: skeletons[:0], "too-short"),
        (lambda skeletons: skeletons[np.zeros(90, int)], "too-short"),
        (lambda skeletons: with_joints(skeletons, np.s_[:], np.s_[:], np.nan), "too-short"),
        (lambda skeletons: replace(skeletons, joints_m=skeletons.joints_m * 100), "not-a-person"),
        (crawling_ghost, "not-a-person"),
    ],
)
def test_what_shows_no_walker_is_unusable(spoil, cause):
    with pytest.raises(UnusableWalkError) as refusal:
        measure(Walk(spoil(simulate_walk(Person.random(1), 0).skeletons)))
    assert refusal.value.cause == cause


@settings(max_examples=150, derandomize=True, deadline=None, database=None)
@given(
    st.lists(st.tuples(st.slices(75), st.slices(25), st.floats(width=32)), max_size=4),
    st.lists(st.tuples(st.slices(75), st.floats()), max_size=2),
)
def test_no_damage_gives_a_crash_or_a_number_that_is_not_finite(joint_damage, clock_damage):
    skeletons = simulate_walk(Person.random(1), 0).skeletons
    for frames, joints, value in joint_damage:
        skeletons.joints_m[frames, joints] = value
    for frames, value in clock_damage:
        skeletons.times_s[frames] = value
    try:
        [part] = measure(Walk(skeletons)).parts.values()
    except UnusableWalkError as refusal:
        assert str(refusal)  # noqa: PT017
    else:
        assert all(np.isfinite(numbers).all() for numbers in part.features.values())


def test_a_walker_far_from_the_origin_on_every_axis_is_still_measured():
    skeletons = simulate_walk(Person.random(1), seed=1).skeletons
    far = replace(skeletons, joints_m=skeletons.joints_m + 4_000)
    height_m = measure(Walk(skeletons)).measurements["height_m"]
    assert measure(Walk(far)).measurements["height_m"] == pytest.approx(height_m, abs=0.005)
