"""The paper's features, against the simulator's known bodies and strides."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

from gaitway import Joint, Walk, read_walks
from gaitway.recognition import measure
from gaitway.recordings import to_json
from gaitway.simulation import Person, simulate_walk
from gaitway.skeleton.features import BODY, FEATURES, paper_features
from gaitway.skeleton.gait import analyse
from gaitway.skeleton.joints import OPPOSITES

seeded = settings(max_examples=25, derandomize=True, deadline=None, database=None)
people = st.integers(0, 10_000).map(Person.random)
headings_deg = st.floats(0, 360)


def features_of(skeletons):
    [part] = measure(Walk(skeletons)).parts.values()
    return part.features


def assert_same_features(skeletons, other):
    expected, found = features_of(skeletons), features_of(other)
    for name in expected:
        np.testing.assert_allclose(found[name], expected[name], rtol=3e-3, atol=2e-3, err_msg=name)


def on_a_treadmill(skeletons):
    return replace(skeletons, joints_m=skeletons.joints_m - skeletons.joints_m[:, :1] + [0, 0, 3])


def test_there_are_7_body_and_35_gait_features_in_74_numbers():
    gait = analyse(simulate_walk(Person.random(1), 1).skeletons)
    assert (len(BODY), len(set(FEATURES)), len(paper_features(gait))) == (7, 42, 74)


@seeded
@given(people, headings_deg, st.integers(0, 99), st.booleans())
def test_moving_and_turning_the_sensor_changes_nothing(person, heading_deg, seed, treadmill):
    """Any rotation: about the vertical, a tilt, or another up axis."""
    skeletons = simulate_walk(person, seed, heading_deg=heading_deg).skeletons
    skeletons = on_a_treadmill(skeletons) if treadmill else skeletons
    random = np.random.default_rng(seed)
    moved_m = skeletons.joints_m @ Rotation.random(rng=random).as_matrix() + random.normal(size=3)
    later_s = skeletons.times_s + 1024
    assert_same_features(skeletons, replace(skeletons, joints_m=moved_m, times_s=later_s))


@seeded
@given(people, st.sampled_from([100, 1000]))
def test_a_file_in_other_units_has_the_same_features(person, per_metre):
    skeletons = simulate_walk(person, 0).skeletons
    scaled = replace(skeletons, joints_m=skeletons.joints_m * per_metre, floor=None)
    [in_metres], [in_others] = (read_walks(to_json(Walk(each))) for each in (skeletons, scaled))
    expected = measure(in_metres).measurements
    assert measure(in_others).measurements == pytest.approx(expected, abs=2e-3)


@seeded
@given(people, headings_deg, st.sampled_from([15, 30, 60]), st.booleans())
def test_known_bones_and_strides_are_recovered(person, heading_deg, fps, treadmill):
    exact = {"noise": 0, "variation": 0, "duration_s": 5, "fps": fps, "heading_deg": heading_deg}
    skeletons = simulate_walk(person, 0, **exact).skeletons
    found = measure(Walk(on_a_treadmill(skeletons) if treadmill else skeletons)).measurements
    body, gait = person.body, person.gait
    torso_m = body.lower_spine_m + body.upper_spine_m + body.head_m
    assert found["upper_torso_m"] == pytest.approx(torso_m, abs=1e-3)
    assert found["lower_torso_m"] == pytest.approx(body.leg_m, abs=1e-3)
    assert found["height_m"] == pytest.approx(torso_m + body.leg_m, abs=1e-3)
    arm_m = body.upper_arm_m + body.forearm_m + body.hand_m
    assert found["arm_length_m"] == pytest.approx(arm_m, abs=1e-3)
    assert found["stride_time_s"] == pytest.approx(gait.stride_time_s, rel=0.02)
    # With no ground to go by, the length is an estimate from the ankles.
    tolerance = 0.1 if treadmill else 0.02
    assert found["stride_length_m"] == pytest.approx(gait.stride_length_m, rel=tolerance)


@pytest.mark.parametrize("heading_deg", [0, 90, 180])
def test_each_step_names_the_leg_that_is_really_in_front(heading_deg):
    person = Person.random(3)
    facing, turned = (
        simulate_walk(person, 0, noise=0, duration_s=4, heading_deg=heading).skeletons
        for heading in (0, heading_deg)
    )
    steps = analyse(turned).steps
    assert len(steps) >= 5
    for step in steps:
        left_m, right_m = facing.joints_m[step.frame, [Joint.ANKLE_LEFT, Joint.ANKLE_RIGHT], 2]
        assert step.leading == ("left" if left_m < right_m else "right")


def test_a_pass_with_no_whole_cycle_is_measured_on_what_it_has():
    person = Person.random(4)
    signature = measure(simulate_walk(person, 0, duration_s=0.9, variation=0))
    assert signature.quality.cycles == 0
    speed_m_s = person.gait.stride_length_m / person.gait.stride_time_s
    assert signature.measurements["speed_m_s"] == pytest.approx(speed_m_s, rel=0.25)


def test_the_learned_cues_do_not_tell_a_walk_from_its_mirror_image():
    skeletons = simulate_walk(Person.random(5), 0, heading_deg=60).skeletons
    mirrored = replace(skeletons, joints_m=skeletons.joints_m[:, OPPOSITES] * [-1, 1, 1])
    for cue in ("body", "gait"):
        np.testing.assert_allclose(
            features_of(mirrored)[cue], features_of(skeletons)[cue], atol=2e-3
        )
