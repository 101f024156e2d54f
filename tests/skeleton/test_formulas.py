"""The array code, against formulas written out frame by frame."""

from dataclasses import replace
from itertools import groupby

import numpy as np
import pytest
from numpy.testing import assert_allclose

from gaitway import Joint
from gaitway.errors import InvalidInputError
from gaitway.simulation import Person, simulate_walk
from gaitway.skeleton import cues, vectors
from gaitway.skeleton.clips import Clips, cut_clips
from gaitway.skeleton.cycles import ANKLES_SHARE_OF_STEP, LONGEST_GAP_S, SHORTEST_STEP_M, find_steps
from gaitway.skeleton.features import BODY, SCALARS, SIGNALS, paper_features
from gaitway.skeleton.gait import analyse
from gaitway.skeleton.geometry import angles_deg, bone_lengths_m
from gaitway.skeleton.joints import OPPOSITES

seeds = pytest.mark.parametrize("seed", range(6))


def norm(values):
    return np.linalg.norm(values, axis=-1)


def uneven_times_s(random, frames):
    return random.choice([0.01, 0.033, 0.5], frames, p=[0.2, 0.77, 0.03]).cumsum()


def gait_of(seed):
    walk = simulate_walk(Person.random(seed), seed, duration_s=2 + seed, heading_deg=50 * seed)
    return analyse(walk.skeletons)


@seeds
def test_vectors(seed):
    first, second = np.random.default_rng(seed).normal(size=(2, 1 + 9 * seed, 3))
    up = second / norm(second)[:, None]
    assert_allclose(vectors.unit(second), up)
    assert_allclose(vectors.level(first, up), np.cross(up, np.cross(first, up)))
    assert not vectors.unit(0 * first).any()


@seeds
def test_windows(seed):
    random = np.random.default_rng(seed)
    times_s, values = uneven_times_s(random, 1 + 30 * seed), random.normal(size=(1 + 30 * seed, 4))
    near = [values[abs(times_s - time_s) <= 0.2001] for time_s in times_s]
    windows = vectors.windows(times_s, 0.2001)
    assert_allclose(vectors.mean_over(values, windows), [each.mean(axis=0) for each in near])
    assert_allclose(vectors.change_over(values, windows), [each[-1] - each[0] for each in near])


@seeds
def test_lengths_and_angles(seed):
    random = np.random.default_rng(seed)
    joints_m, corners = random.normal(size=(7, 25, 3)), random.permutation(24).reshape(-1, 3)
    one, other = (joints_m[:, corners[:, end]] - joints_m[:, corners[:, 1]] for end in (0, 2))
    cosines = (one * other).sum(axis=2) / norm(one) / norm(other)
    assert_allclose(bone_lengths_m(joints_m, corners[:, :2]), norm(one))
    assert_allclose(angles_deg(joints_m, corners), np.degrees(np.arccos(cosines)))
    assert (angles_deg(0 * joints_m, corners) == 90).all()


@seeds
def test_steps(seed):
    random = np.random.default_rng(seed)
    times_s = uneven_times_s(random, 300)
    lead_m = 0.5 * np.sin(6 * times_s) + random.normal(0, 0.05, 300)
    apart = np.flatnonzero(abs(lead_m) > SHORTEST_STEP_M)
    gaps = dict(
        zip(apart, (np.diff(times_s[apart], prepend=0) > LONGEST_GAP_S).cumsum(), strict=True)
    )
    expected = []
    for _, stretch in groupby(apart, lambda frame: (lead_m[frame] > 0, gaps[frame])):
        frames = np.array(list(stretch))
        widest_m = max(lead_m[frames], key=abs)
        top = np.maximum(abs(lead_m[frames]) - 0.85 * abs(widest_m), 0)
        if len(frames) > 1 and not top[np.isin(frames, [0, 299])].any():
            expected.append((np.average(times_s[frames], weights=top), widest_m))
    signs = {"left": ANKLES_SHARE_OF_STEP, "right": -ANKLES_SHARE_OF_STEP}
    found = [(s.time_s, s.length_m * signs[s.leading]) for s in find_steps(times_s, lead_m)]
    assert len(found) > 10
    assert_allclose(found, expected)


@seeds
def test_a_signal_has_its_mean_and_deviation_over_every_window_of_one_stride(seed):
    gait = analyse(simulate_walk(Person.random(seed), seed, duration_s=2 + seed).skeletons)
    stride_s, times_s = paper_features(gait)[len(BODY) + 1], gait.times_s
    assert_allclose(stride_s, np.median([cycle.stride_time_s for cycle in gait.cycles]), rtol=1e-6)
    apart_m = norm(gait.joints_m[:, Joint.KNEE_LEFT] - gait.joints_m[:, Joint.KNEE_RIGHT])
    starts_s = times_s[times_s + stride_s <= times_s[-1]]
    cycles = [
        apart_m[(start_s <= times_s) & (times_s < start_s + stride_s)] for start_s in starts_s
    ]
    found = paper_features(gait)[len(SCALARS) :].reshape(2, -1)[:, SIGNALS.index("knee_distance")]
    mean_m, variance_m2 = np.mean([(each.mean(), each.var()) for each in cycles], axis=0)
    assert_allclose(found, [mean_m, variance_m2**0.5], rtol=1e-3)


@pytest.mark.parametrize("lean_rad", [0, 0.1])
def test_a_walk_there_and_back_keeps_the_walkers_lean(lean_rad):
    there = simulate_walk(Person(), 0, noise=0, variation=0, heading_deg=90, duration_s=6).skeletons
    course = there.joints_m[-1, Joint.SPINE_BASE] - there.joints_m[0, Joint.SPINE_BASE]
    up = np.array(there.floor[:3])
    ahead = vectors.unit(vectors.level(course, up))
    heights_m = (there.joints_m - there.joints_m[:, :1]) @ up
    leaning_m = there.joints_m + lean_rad * heights_m[..., None] * ahead
    back_m = leaning_m @ (2 * np.outer(up, up) - np.eye(3))
    both = replace(
        there,
        times_s=np.r_[there.times_s, there.times_s + 8],
        joints_m=np.r_[leaning_m, back_m],
        states=np.r_[there.states, there.states],
    )
    expected_m = ((leaning_m[:, Joint.HEAD] - leaning_m[:, Joint.SPINE_BASE]) @ ahead).mean()
    found_m = paper_features(analyse(both))[len(SCALARS) + SIGNALS.index("head_x")]
    assert found_m == pytest.approx(expected_m, abs=0.005)


def clips_of(seed):
    gait = gait_of(seed)
    return cut_clips(gait.times_s, gait.joints_m)


@seeds
def test_the_second_side_is_the_mirror_image(seed):
    clips = clips_of(seed)
    flip = np.array([1, 1, -1], np.float32)
    mirrored = Clips(*(each[:, :, OPPOSITES] * flip for each in vars(clips).values()))
    for cue, both in cues.features_by_side(clips).items():
        assert_allclose(cues.features_by_side(mirrored)[cue], both[:, ::-1], atol=1e-4)
        assert not np.allclose(both[:, 0], both[:, 1], atol=1e-3)


@seeds
def test_the_gait_cue_holds_a_signals_quantiles_and_its_harmonics_of_the_stride(seed):
    clips = clips_of(seed)[-1:]
    [joints_m], [velocities_m_s] = clips.joints_m, clips.velocities_m_s
    left, right = [Joint.ANKLE_LEFT, Joint.KNEE_LEFT], [Joint.ANKLE_RIGHT, Joint.KNEE_RIGHT]
    lead_m, rate_m_s = (
        (each[:, left, 0] - each[:, right, 0]).sum(axis=1) for each in (joints_m, velocities_m_s)
    )
    turns = np.outer(np.arctan2(rate_m_s / 5.5, lead_m), [1, 2, 3])
    basis = np.column_stack([np.ones(40), np.cos(turns), np.sin(turns)])
    columns = cues.features_by_side(clips)["gait"][0, 0].reshape(10, -1).T
    shin_m = joints_m[:, Joint.ANKLE_LEFT] - joints_m[:, Joint.KNEE_LEFT]
    for signal in (
        norm(joints_m[:, Joint.WRIST_LEFT] - joints_m[:, Joint.WRIST_RIGHT]),
        joints_m[:, Joint.FOOT_LEFT, 2],
        velocities_m_s[:, Joint.KNEE_LEFT, 1],
        shin_m[:, 0] / norm(shin_m),
    ):
        harmonics = np.linalg.solve(basis.T @ basis + np.diag([0] + [2] * 6), basis.T @ signal)
        expected = [*np.sort(signal)[[5, 20, 34]], *harmonics]
        assert abs(columns - expected).max(axis=1).min() < 1e-4


def test_the_body_cue_is_a_mean_over_poses():
    clips = clips_of(3)[:1]
    held = np.arange(0, 40, 2)[:, None].repeat(40, axis=1)
    poses = Clips(clips.joints_m[0, held], clips.velocities_m_s[0, held])
    each = cues.cue_features(poses)["body"]
    assert_allclose(cues.cue_features(clips)["body"][0], each.mean(axis=0), atol=1e-5)


def test_skeletons_of_any_number_type_are_measured_alike():
    skeletons = simulate_walk(Person.random(1), 0).skeletons
    plain = {name: getattr(skeletons, name).tolist() for name in ("times_s", "joints_m", "states")}
    expected = paper_features(analyse(skeletons))
    assert (paper_features(analyse(replace(skeletons, **plain))) == expected).all()


@pytest.mark.parametrize(("name", "part"), [("joints_m", np.s_[:, :20]), ("states", np.s_[1:])])
def test_skeletons_of_another_shape_are_refused(name, part):
    skeletons = simulate_walk(Person.random(1), 0).skeletons
    with pytest.raises(InvalidInputError, match=f"{name} has the shape"):
        replace(skeletons, **{name: getattr(skeletons, name)[part]})
