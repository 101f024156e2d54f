import numpy as np

from gaitway.store import snapshots
from gaitway.streams.snapshots import to_jpeg
from gaitway_capture.source import Frame, Tick
from tests.cameras import batches_of

LINE_PX = (300, 500, 300, 0)
SMALL, LARGE, OTHER = (to_jpeg(np.zeros((height, 40, 3), np.uint8)) for height in (80, 120, 200))
MASK = np.full((64, 64), 255, np.uint8)


def walking(track, xs, start=0, jpegs=()):
    """Ticks of somebody 200 pixels tall, who has these snapshots by frame."""
    return [
        Tick(
            (start + n) / 25,
            [Frame(track, mask=MASK, box_px=(x - 40, 200, 80, 200), snapshot=dict(jpegs).get(n))],
            line_px=LINE_PX,
        )
        for n, x in enumerate(xs)
    ]


def then_nobody(ticks):
    return [*ticks, Tick(ticks[-1].time_s + 2)]


def stored(bench):
    with bench.database.read() as connection:
        return [(f.direction, snapshots.get(connection, f.id)) for f, _ in bench.walks()]


def test_a_line_that_is_crossed_between_two_joined_tracks_counts(bench):
    before = walking("a", range(150, 290, 5), jpegs={5: SMALL, 20: LARGE})
    after = walking("b", range(315, 450, 5), start=33, jpegs={5: SMALL})
    bench.watch(then_nobody(before + after))
    assert stored(bench) == [("in", LARGE)]


def test_each_update_judges_the_whole_walk_and_keeps_the_best_snapshot(on_each_store):
    xs = [*range(200, 400, 5), *range(400, 200, -5)]
    batches = batches_of(then_nobody(walking("a", xs, jpegs={3: SMALL, 45: LARGE, 70: SMALL})))
    story = []
    for part in (batches[:2], batches[2:6], batches[6:9], batches[9:]):
        on_each_store.replace_worker()
        on_each_store.send(part)
        on_each_store.fall_silent()
        story += stored(on_each_store)
    assert story == [(None, SMALL), ("in", SMALL), ("in", LARGE), (None, LARGE)]


def test_two_people_under_one_id_each_get_their_own_direction_and_snapshot(bench):
    first = walking("a", range(200, 400, 5), jpegs={5: SMALL})
    second = walking("a", range(900, 200, -10), start=60, jpegs={5: OTHER})
    bench.watch(then_nobody(first + second))
    assert stored(bench) == [("in", SMALL), ("out", OTHER)]


def test_a_snapshot_is_dropped_if_its_frame_turns_out_to_be_somebody_else(bench):
    first = walking("a", range(200, 380, 5))
    second = walking("a", range(900, 500, -10), start=55, jpegs={2: OTHER})
    batches = batches_of(then_nobody(first + second))
    for part in (batches[:7], batches[7:]):
        bench.replace_worker()
        bench.send(part)
        bench.fall_silent()
    assert stored(bench) == [("in", None), (None, None)]
