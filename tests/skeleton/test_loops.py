"""The compiled loops, against the plain formulas."""

from itertools import groupby

import numpy as np
import pytest
from numpy.testing import assert_allclose

from gaitway import Joint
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
    assert_allclose(vectors.dot(first, second), (first * second).sum(axis=1))
    assert_allclose(vectors.cross(first, second), np.cross(first, second))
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
def test_a_signal_has_its_mean_and_variance_over_each_cycle_averaged(seed):
    gait = gait_of(seed)
    heights_m = [gait.joints_m[cycle.frames, Joint.HEAD, 1] for cycle in gait.cycles]
    means, variances = paper_features(gait)[len(SCALARS) :].reshape(2, -1)
    place = SIGNALS.index("head_y")
    assert_allclose(means[place], np.mean([each.mean() for each in heights_m]), rtol=1e-6)
    assert_allclose(variances[place], np.mean([each.var() for each in heights_m]), rtol=1e-6)
    stride_s = paper_features(gait)[len(BODY) + 1]
    assert_allclose(stride_s, np.mean([cycle.stride_time_s for cycle in gait.cycles]), rtol=1e-6)


def plain_signals(clips):
    """(clips, frames, signals), and the phase of the stride."""
    joints_m, velocities_m_s = clips.joints_m, clips.velocities_m_s
    links_m = joints_m[:, :, cues._LINKS[:, 1]] - joints_m[:, :, cues._LINKS[:, 0]]
    bearings = (links_m / norm(links_m)[..., None])[:, :, *cues._BEARINGS.T]
    places_m, speeds_m_s = joints_m[:, :, *cues._PLACES.T], velocities_m_s[:, :, *cues._SPEEDS.T]
    left = np.array([Joint.ANKLE_LEFT, Joint.KNEE_LEFT])
    lead_m, rate_m_s = (
        (each[:, :, left, 0] - each[:, :, OPPOSITES[left], 0]).sum(axis=2)
        for each in (joints_m, velocities_m_s)
    )
    signals = np.concatenate([norm(links_m), places_m, speeds_m_s, bearings], axis=2)
    return signals, np.arctan2(rate_m_s / cues._STRIDE_RAD_S, lead_m)


@seeds
def test_signals_and_poses(seed):
    gait = gait_of(seed)
    clips = cut_clips(gait.times_s, gait.joints_m)
    mirrored = Clips(*(each[:, :, OPPOSITES] * [1, 1, -1] for each in vars(clips).values()))
    signals, phases = cues._signals(clips.joints_m, clips.velocities_m_s)
    sides = [plain_signals(each) for each in (clips, mirrored)]
    along, rates, shifts = cues._waves()
    for side, (expected, expected_phases) in enumerate(sides):
        assert_allclose(signals[:, side].mT, expected, atol=1e-5)
        assert_allclose(np.exp(1j * phases[:, side]), np.exp(1j * expected_phases), atol=1e-4)
        both = [sides[each][0][:, ::2, : len(cues._SPREADS)] for each in (side, 1 - side)]
        angles = (np.concatenate(both, axis=2)[..., along] * rates).sum(axis=3) + shifts
        body = cues.features_by_side(clips)["body"][:, side]
        assert_allclose(body, np.cos(angles).mean(axis=1), atol=1e-4)
