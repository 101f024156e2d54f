import numpy as np
import pytest

from gaitway.simulation import Person, simulate_walk
from gaitway.skeleton.joints import BONES, Joint, TrackingState, other_side

PEOPLE = range(25)


def true_bones_m(body):
    left = {
        (Joint.SPINE_SHOULDER, Joint.SHOULDER_LEFT): body.collar_m,
        (Joint.SHOULDER_LEFT, Joint.ELBOW_LEFT): body.upper_arm_m,
        (Joint.ELBOW_LEFT, Joint.WRIST_LEFT): body.forearm_m,
        (Joint.WRIST_LEFT, Joint.HAND_LEFT): body.hand_m,
        (Joint.SPINE_BASE, Joint.HIP_LEFT): body.pelvis_m,
        (Joint.HIP_LEFT, Joint.KNEE_LEFT): body.thigh_m,
        (Joint.KNEE_LEFT, Joint.ANKLE_LEFT): body.shin_m,
        (Joint.ANKLE_LEFT, Joint.FOOT_LEFT): body.foot_m,
    }
    return {
        (Joint.SPINE_BASE, Joint.SPINE_MID): body.lower_spine_m,
        (Joint.SPINE_MID, Joint.SPINE_SHOULDER): body.upper_spine_m,
        (Joint.SPINE_SHOULDER, Joint.HEAD): body.head_m,
        **left,
        **dict(zip(other_side(tuple(left)), left.values(), strict=True)),
    }


def exact(person, **options):
    return simulate_walk(person, 0, noise=0, variation=0, **options).skeletons


def lengths_m(skeletons, start, end):
    return np.linalg.norm(skeletons.joints_m[:, start] - skeletons.joints_m[:, end], axis=1)


def test_a_seed_names_one_walk():
    person = Person.random(1)
    assert person == Person.random(1) != Person.random(2)
    digests = [simulate_walk(person, seed).digest() for seed in (5, 5, 6)]
    assert digests[0] == digests[1] != digests[2]


def test_without_noise_every_bone_has_its_true_length():
    for person in map(Person.random, PEOPLE):
        skeletons = simulate_walk(person, 3, noise=0, heading_deg=130, sensor_tilt_deg=20).skeletons
        assert (skeletons.states == TrackingState.TRACKED).all()
        for bone in BONES:
            assert lengths_m(skeletons, *bone) == pytest.approx(
                true_bones_m(person.body)[bone], abs=1e-5
            )


def test_feet_stay_planted_one_stride_apart():
    for person in map(Person.random, PEOPLE):
        foot_m = exact(person, duration_s=4, fps=200).joints_m[:, Joint.FOOT_LEFT]
        planted = (np.diff(foot_m, axis=0) == 0).all(axis=1)
        landings = np.flatnonzero(planted[1:] & ~planted[:-1]) + 1
        gait = person.gait
        assert planted[landings[0] : landings[-1]].mean() == pytest.approx(gait.stance_share, 0.03)
        assert np.diff(landings) / 200 == pytest.approx(gait.stride_time_s, abs=0.011)
        assert -np.diff(foot_m[landings, 2]) == pytest.approx(gait.stride_length_m, abs=1e-4)


def test_every_random_person_can_reach_the_ground():
    for seed in range(1500):
        walk = simulate_walk(Person.random(seed), seed, duration_s=1.4)
        assert np.isfinite(walk.skeletons.joints_m).all()


def test_a_high_tilted_sensor_gives_the_same_heights_above_its_floor_plane():
    def heights_m(skeletons):
        return skeletons.joints_m @ skeletons.floor[:3] + skeletons.floor[3]

    level = heights_m(exact(Person()))
    tilted = exact(Person(), sensor_height_m=2.1, sensor_tilt_deg=35)
    assert heights_m(tilted) == pytest.approx(level, abs=1e-5)
    assert level.min() == pytest.approx(0.07, abs=1e-5)
    assert tilted.floor[2] < 0


@pytest.mark.parametrize(("heading_deg", "z_direction"), [(0, -1), (180, 1)])
def test_right_joints_have_the_larger_x_from_the_front_and_from_behind(heading_deg, z_direction):
    joints_m = exact(Person(), heading_deg=heading_deg).joints_m
    assert (np.sign(np.diff(joints_m[:, Joint.SPINE_BASE, 2])) == z_direction).all()
    assert (joints_m[:, Joint.SHOULDER_RIGHT, 0] > joints_m[:, Joint.SHOULDER_LEFT, 0]).all()


def test_a_side_view_has_to_guess_the_far_limbs():
    skeletons = simulate_walk(Person(), 0, heading_deg=90, duration_s=10).skeletons
    guessed = (skeletons.states == TrackingState.INFERRED).mean(axis=0)
    depth_m = skeletons.joints_m[..., 2].mean(axis=0)
    assert depth_m[Joint.WRIST_RIGHT] > depth_m[Joint.WRIST_LEFT]
    assert guessed[Joint.WRIST_RIGHT] > 0.4 > 0.1 > guessed[Joint.WRIST_LEFT]


def test_a_long_walk_keeps_clear_of_the_sensor():
    assert exact(Person(), duration_s=20).joints_m[..., 2].min() > 1
