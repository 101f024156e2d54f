"""What people report of real trackers, as it shows in tracks."""

from dataclasses import replace

import numpy as np
import pytest

from gaitway.recordings import read_walks
from gaitway.skeleton.joints import OPPOSITES, Joint
from gaitway_capture.source import Frame
from tests.cameras import batches_of, seen, ticks_with, walk_of
from tests.data import real_data

WALK = walk_of(duration_s=3)
LONG = walk_of(duration_s=7)


def broken(walk, lost, found):
    return seen(walk, "old", frames=slice(lost)), seen(walk, "new", frames=slice(found, None))


def scaled(walk, factor):
    """Somebody of another size, whose hips take the very same path."""
    joints_m = walk.skeletons.joints_m
    hips_m = joints_m[:, [Joint.SPINE_BASE]]
    return moved(walk, (joints_m - hips_m) * (factor - 1))


def moved(walk, by_m):
    joints_m = (walk.skeletons.joints_m + by_m).astype(np.float32)
    return replace(walk, skeletons=replace(walk.skeletons, joints_m=joints_m))


@pytest.mark.parametrize(("lost", "found"), [(40, 40), (35, 50), (20, 60), (6, 12), (80, 84)])
def test_a_walker_who_is_lost_and_found_under_a_new_id_gives_one_walk(bench, lost, found):
    """Report 4."""
    ((facts, walk),) = bench.watch(ticks_with(*broken(WALK, lost, found)))
    assert (len(walk.skeletons), facts.revision) == (90 - found + lost, 1)


def test_three_ids_make_one_walk(bench):
    parts = [seen(WALK, f"id{n}", frames=slice(30 * n, 30 * n + 25)) for n in range(3)]
    bench.watch(ticks_with(*parts))
    assert bench.lengths() == [75]


def test_somebody_who_leaves_and_comes_back_has_walked_twice(bench):
    bench.watch(ticks_with(seen(WALK, "first"), seen(WALK, "again", start=100)))
    assert bench.lengths() == [90, 90]


@pytest.mark.parametrize(
    "other",
    [
        pytest.param(scaled(WALK, 1.08), id="a taller person on the same spot"),
        pytest.param(moved(WALK, [0, 0, 0.7]), id="a twin close behind"),
        pytest.param(moved(WALK, [0.55, 0, 0]), id="a twin alongside"),
        pytest.param(walk_of(duration_s=3, heading_deg=180), id="a twin going the other way"),
    ],
)
@pytest.mark.parametrize("found", [40, 55])
def test_two_people_are_never_joined(bench, other, found):
    bench.watch(ticks_with(broken(WALK, 40, found)[0], broken(other, 40, found)[1]))
    assert bench.lengths() == [40, 90 - found]


def test_where_two_could_be_the_lost_one_neither_is(bench):
    old, new = broken(WALK, 40, 45)
    rival = seen(moved(WALK, [0.1, 0, 0]), "rival", frames=slice(45, None))
    bench.watch(ticks_with(old, new, rival))
    assert bench.lengths() == [40, 45, 45]


def test_a_second_person_entering_leaves_the_first_alone(bench):
    """Report 5: the first keeps its id while its place in the list changes."""
    second = walk_of(2, offset_m=1)
    stored = bench.watch(ticks_with(seen(second, "72057594037928001", start=40), seen(WALK, "4")))
    assert [walk.digest() for _, walk in stored] == [WALK.digest(), second.digest()]


def test_a_ghost_is_unusable_and_does_not_touch_the_walker(bench):
    """Report 7: a carried board gets a crawling skeleton, which outlasts the walker's."""
    crawl_m = np.random.default_rng(0).normal(0, 0.15, WALK.skeletons.joints_m.shape)
    ghost = moved(scaled(WALK, 0.6), crawl_m)
    early, late = seen(ghost, "a", frames=slice(5, 45)), seen(ghost, "b", frames=slice(62, None))
    (facts, walk), *ghosts = bench.watch(ticks_with(seen(WALK, "c", frames=slice(60)), early, late))
    assert facts.signature
    assert np.array_equal(walk.skeletons.joints_m, WALK.skeletons.joints_m[:60])
    assert [each.signature for each, _ in ghosts] == [None, None]


def test_bursts_between_dropouts_make_one_walk(bench):
    """Report 8: the id survives, and each silence is long enough to close the walk."""
    long = walk_of(duration_s=14)
    ticks = ticks_with(seen(long, "a"), missing={*range(60, 180), *range(240, 360)})
    batches = batches_of(ticks)
    for burst in (batches[:10], batches[10:20], batches[20:]):
        bench.send(burst)
        bench.fall_silent()
    ((facts, walk),) = bench.walks()
    assert (len(walk.skeletons), facts.revision) == (180, 3)


def test_a_new_id_after_a_dropout_extends_the_walk_that_silence_closed(bench):
    batches = batches_of(ticks_with(*broken(WALK, 36, 54), missing=range(36, 54)))
    bench.send(batches[:6])
    bench.fall_silent()
    assert bench.lengths() == [36]
    bench.send(batches[6:])
    assert bench.lengths() == [72]


def test_a_flip_with_a_change_of_id_gives_one_walk(bench):
    """Report 14."""
    old, new = broken(WALK, 45, 45)
    for tick in range(45, 51):
        new[tick] = Frame("new", new[tick].joints_m[OPPOSITES], new[tick].states[OPPOSITES])
    ((facts, walk),) = bench.watch(ticks_with(old, new))
    assert facts.signature
    assert len(walk.skeletons) == 90


def test_the_order_of_bodies_does_not_matter(bench):
    """Report 15."""
    other = walk_of(2, duration_s=3, offset_m=0.8)
    ticks = ticks_with(seen(WALK, "a"), seen(other, "b", start=1))
    shuffled = [replace(t, frames=t.frames[:: (-1) ** (n // 7)]) for n, t in enumerate(ticks)]
    assert [walk.digest() for _, walk in bench.watch(shuffled)] == [WALK.digest(), other.digest()]


def test_an_id_that_jumps_to_a_newcomer_gives_each_their_own_walk(bench):
    """Report 15."""
    newcomer = walk_of(2, offset_m=0.8)
    stored = bench.watch(ticks_with(seen(WALK, "a") | seen(newcomer, "a", start=90)))
    assert [walk.digest() for _, walk in stored] == [WALK.digest(), newcomer.digest()]


@pytest.mark.parametrize("gap", [30, 44, 90])
@pytest.mark.parametrize("who", ["from the start of the path", "taller, on the very same course"])
def test_an_id_that_passes_to_a_newcomer_after_a_gap_gives_two_walks(bench, gap, who):
    """A gap of 90 frames closes the first walk before the newcomer appears."""
    newcomer = seen(walk_of(2), "a", start=60 + gap)
    if who.startswith("taller"):
        newcomer = seen(scaled(LONG, 1.08), "a", frames=slice(60 + gap, None))
    stored = bench.watch(ticks_with(seen(LONG, "a", frames=slice(60)) | newcomer))
    assert bench.lengths() == [60, len(newcomer)]
    assert [facts.revision for facts, _ in stored] == [1, 1]


@pytest.mark.parametrize("gap", [15, 30, 60])
def test_a_walker_who_is_hidden_for_a_moment_gives_one_walk(bench, gap):
    parts = (seen(LONG, "a", frames=each) for each in (slice(60), slice(60 + gap, None)))
    bench.watch(ticks_with(next(parts) | next(parts)))
    assert bench.lengths() == [210 - gap]


@pytest.mark.parametrize("new_id", ["a", "b"])
@pytest.mark.parametrize(("shift_px", "lengths"), [(0, [80]), (-150, [40, 40])])
def test_masks_are_joined_across_a_gap_only_on_course(bench, new_id, shift_px, lengths):
    mask = np.full((64, 64), 255, np.uint8)
    body = {tick: Frame("a", mask=mask, box_px=(3 * tick, 20, 40, 120)) for tick in range(40)}
    for tick in range(70, 110):
        body[tick] = Frame(new_id, mask=mask, box_px=(3 * tick + shift_px, 20, 40, 120))
    assert [len(walk.masks) for _, walk in bench.watch(ticks_with(body))] == lengths


def test_a_glitch_of_a_few_frames_is_no_newcomer(bench):
    glitch = seen(moved(WALK, [2, 0, 0]), "a", frames=slice(40, 43))
    bench.watch(ticks_with(seen(WALK, "a") | glitch))
    assert bench.lengths() == [90]


def test_nearly_all_real_walks_with_a_break_of_a_third_of_a_second_are_joined(bench):
    files = sorted(real_data("gist").glob("human*_normal1/*Data[12].csv"))
    walks = [read_walks(file)[0] for file in files]
    for walk in walks:
        middle = len(walk.skeletons) // 2
        bench.send(batches_of(ticks_with(*broken(walk, middle - 5, middle + 5))))
    # The rest seem to change size, and in doubt nobody is joined.
    assert len(walks) == 20 <= len(bench.walks()) <= 22
