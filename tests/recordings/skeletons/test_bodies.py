"""Several bodies in one file, with simulated people."""

import numpy as np
import pytest

from gaitway.errors import InvalidInputError, SeveralPeopleError, UnusableWalkError
from gaitway.recordings import read_recording, read_walks
from gaitway.simulation import Person, simulate_walk
from tests.recordings.writers import V2, joint_rows, named_rows, ntu, plain_rows, text

IDS = (72057594037928243, 72057594037928244)  # one and the same as floats


@pytest.fixture
def walker(walk):
    return walk.joints_m


@pytest.fixture
def companion():
    """Walks shoulder to shoulder with the walker."""
    return simulate_walk(Person.random(2), seed=2, offset_m=0.7).skeletons.joints_m


@pytest.fixture
def bystander(companion):
    jitter_m = np.random.default_rng(0).normal(0, 0.015, companion.shape)
    return (companion[len(companion) // 2] + jitter_m).astype(np.float32)


def together(first, second):
    """Rows of both for each frame, in changing order; each row's frame and body."""
    bodies = np.array([(1, 0) if frame % 7 == 3 else (0, 1) for frame in range(len(first))]).ravel()
    frames = np.repeat(np.arange(len(first)), 2)
    return np.stack([first, second])[bodies, frames], frames, [IDS[body] for body in bodies]


LAYOUTS = {
    "ids": lambda j, frames, ids: text(named_rows(j, time=frames / 30, TrackingId=ids)),
    "ids, no time": lambda j, frames, ids: text(named_rows(j, body=ids)),
    "unnamed ids": lambda j, frames, ids: text(plain_rows(j, frames, ids)),
    "no ids": lambda j, frames, ids: text(named_rows(j, time=frames / 30)),
    "no ids, no time": lambda j, frames, ids: text(plain_rows(j)),
    "one id for both": lambda j, frames, ids: text(named_rows(j, subject=["ada"] * len(j))),
    "a joint a row": lambda j, frames, ids: text(joint_rows(j, V2, frames)),
    "NTU": lambda j, frames, ids: ntu(
        [{ids[row]: j[row], ids[row + 1]: j[row + 1]} for row in range(0, len(j), 2)]
    ),
}


def assert_is(data, joints_m, **options):
    skeletons = read_walks(data, **options)[0].skeletons
    np.testing.assert_array_equal(skeletons.joints_m, joints_m)
    assert np.diff(skeletons.times_s) == pytest.approx(1 / 30, abs=1e-6)


@pytest.mark.parametrize("layout", LAYOUTS)
def test_the_walker_is_picked_and_a_bystander_left_out(layout, walker, bystander):
    assert_is(LAYOUTS[layout](*together(bystander, walker)), walker)


@pytest.mark.parametrize("layout", LAYOUTS)
def test_of_two_walkers_one_must_be_chosen(layout, walker, companion):
    data = LAYOUTS[layout](*together(walker, companion))
    names = {"no ids": "12", "no ids, no time": "12", "a joint a row": "12"}.get(layout, IDS)
    first, second = ("ada.1", "ada.2") if layout == "one id for both" else map(str, names)
    with pytest.raises(SeveralPeopleError, match=rf"body {first} \(.*body {second} \(.*--body"):
        read_walks(data)
    assert_is(data, walker, body=first)
    assert_is(data, companion, body=second)
    with pytest.raises(SeveralPeopleError, match="in view at once"):
        read_walks(data, body=f"{first},{second}")
    with pytest.raises(InvalidInputError, match="There is no body '9' here"):
        read_walks(data, body="9")


def test_a_bystander_who_comes_and_goes_does_not_slow_the_walk_down(walker, bystander):
    joints, frames, ids = together(walker, bystander)
    kept = (np.array(ids) == IDS[0]) | ((frames > 20) & (frames < 50))
    assert_is(text(plain_rows(joints[kept])), walker)


def test_empty_slots_are_no_frames(walker):
    slots = np.zeros((len(walker), 6, 25, 3), np.float32)
    slots[:, 4] = walker
    assert_is(text(plain_rows(slots.reshape(-1, 25, 3))), walker)


def test_people_one_after_the_other_are_not_joined(walker, companion):
    both = np.concatenate([walker, companion])
    data = text(plain_rows(both))
    with pytest.raises(SeveralPeopleError):
        read_walks(data)
    assert_is(data, companion, body="2")
    assert_is(data, both, body="1,2")


def test_after_a_slip_of_the_tracker_the_longer_stretch_is_used(walker):
    slipped = walker.copy()
    slipped[60:, :, 0] += 0.6
    recording = read_recording(text(plain_rows(slipped)))
    np.testing.assert_array_equal(recording.walks[0].skeletons.joints_m, walker[:60])
    assert recording.reading.bodies == (("1", 60), ("2", len(walker) - 60))
    assert recording.reading.used == ("1",)


def test_where_nobody_walks_the_recording_is_unusable(bystander):
    with pytest.raises(UnusableWalkError, match="Nobody walks"):
        read_walks(text(plain_rows(together(bystander, bystander + np.float32(1))[0])))
