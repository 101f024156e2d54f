import random
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from datetime import timedelta
from functools import partial
from itertools import pairwise

import numpy as np
import pytest
from msgspec import structs

from gaitway import limits
from gaitway.store import cameras, live_walks
from gaitway.store.schema import now
from gaitway.store.verdicts import LATE
from gaitway.streams.batch import Piece
from gaitway_capture.replay import Replay
from gaitway_capture.source import Frame, Tick
from gaitway_features import storing
from gaitway_features.assembly import IDLE_S, SILENCE_S, Assembler
from tests.cameras import batches_of, heartbeat, seen, ticks_with, walk_of, with_noise_masks

WALK = walk_of()


def passing():
    return batches_of(ticks_with(seen(WALK, "a")))


def claimed(bench):
    with bench.database.write() as connection:
        return live_walks.claim(connection, 10)


def test_a_walk_is_stored_whole_when_its_person_leaves(on_each_store):
    ((facts, walk),) = on_each_store.watch(ticks_with(seen(WALK, "a")))
    assert walk.digest() == WALK.digest()
    assert (facts.camera, facts.reason) == ("door", None)
    assert facts.stored_at - facts.ended_at < LATE
    assert claimed(on_each_store) == [facts]
    assert claimed(on_each_store) == []


def test_six_bodies_at_once_give_six_walks(bench):
    walks = [walk_of(person, offset_m=0.7 * person) for person in range(6)]
    stored = bench.watch(ticks_with(*(seen(w, f"t{n}", start=n) for n, w in enumerate(walks))))
    assert [walk.digest() for _, walk in stored] == [walk.digest() for walk in walks]


def test_frames_are_acknowledged_only_with_their_walk(bench):
    batches = passing()
    assert bench.send([heartbeat(), *batches[:8]]) == 8
    assert bench.walks() == []
    bench.replace_worker()
    assert bench.send(batches[8:]) == 0
    assert bench.lengths() == [75]


@pytest.mark.parametrize("seed", range(12))
def test_any_repeats_silences_and_takeovers_give_one_whole_walk(bench, seed):
    chance, batches = random.Random(seed), passing()
    for reached in sorted(chance.sample(range(2, len(batches)), 4)):
        bench.send(batches[chance.randrange(reached) * chance.randrange(2) : reached])
        chance.choice([bench.fall_silent, bench.replace_worker, lambda: None])()
    assert bench.send(batches) == 0
    ((_, walk),) = bench.walks()
    assert walk.digest() == WALK.digest()


def test_the_rest_of_a_walk_revises_it_and_a_repeat_does_not(on_each_store):
    bench, batches = on_each_store, passing()
    bench.send(batches[:2])
    bench.fall_silent()
    (first,) = claimed(bench)
    assert first.signature is None
    bench.replace_worker()
    bench.send(batches[2:])
    (second,) = claimed(bench)
    assert (second.id, second.revision, second.reason) == (first.id, 2, None)
    assert second.started_at == first.started_at
    bench.send(batches)
    assert (claimed(bench), bench.lengths()) == ([], [75])


def test_neither_a_resend_nor_its_rest_brings_an_erased_walk_back(on_each_store):
    bench, batches = on_each_store, passing()
    bench.send(batches[:6])
    bench.fall_silent()
    with bench.database.write() as connection:
        live_walks.delete(connection, [facts.id for facts, _ in bench.walks()])
    for _ in range(2):
        assert bench.send(batches) == 0
        assert bench.walks() == []
        bench.replace_worker()


def test_workers_that_store_the_same_frames_at_once_make_one_walk(on_each_store):
    def passages():
        assembler = Assembler("door")
        return [each for batch in batches for each in assembler.add(batch, time.time(), 1, 0)]

    batches = passing()
    copies = [passages() for _ in range(4)]
    with ThreadPoolExecutor(4) as pool:
        stored = pool.map(partial(storing.store, on_each_store.database), copies)
    assert sorted(outcome.name for (outcome,) in stored) == ["new", *3 * ["repeated"]]
    assert on_each_store.lengths() == [75]


def test_a_track_that_goes_on_too_long_is_cut_and_nothing_is_lost(bench):
    still = seen(WALK, "a")[0]
    frames = 10 * (2 * limits.LIVE_WALK_S + 10)
    batches = batches_of([Tick(n / 10, [still] * (n < frames)) for n in range(frames + 30)])
    bench.send(batches[:250])
    bench.replace_worker()
    bench.send(batches[230:])
    assert len(bench.lengths()) == 3
    assert sum(bench.lengths()) == frames


def test_a_clock_that_stands_still_cannot_make_an_endless_walk(bench):
    (piece,) = passing()[0].pieces
    many = structs.replace(piece, times_s=[0.0] * 900, joints=piece.joints * 150, states=b"")
    pieces = [structs.replace(many, first_frame=900 * number) for number in range(17)]
    bench.send([heartbeat(pieces=[each]) for each in pieces])
    bench.fall_silent()
    assert sorted(bench.lengths()) == [900, limits.LIVE_WALK_FRAMES, limits.LIVE_WALK_FRAMES]


def test_a_flicker_is_no_walk_but_a_replayed_scrap_gets_its_reason(bench):
    assert bench.watch(ticks_with(seen(WALK, "a", frames=slice(5)))) == []
    labels = {"closing": "left", "outcome": "scrap"}
    assert bench.registry.get_sample_value("gaitway_passages_total", labels) == 1
    ((facts, _),) = bench.watch(Replay([replace(WALK, skeletons=WALK.skeletons[:5])]))
    assert facts.signature is None
    assert facts.reason
    assert bench.registry.get_sample_value("gaitway_live_walks_total", {"cause": facts.cause}) == 1


def test_replayed_files_are_never_joined_even_where_one_goes_on_from_the_other(bench):
    long = walk_of(duration_s=5)
    halves = [replace(long, skeletons=long.skeletons[part]) for part in np.s_[:60, 74:]]
    bench.watch(Replay(halves))
    assert bench.lengths() == [60, 76]


def test_a_fast_replay_keeps_its_order_and_ends_nowhere_in_the_future(bench):
    stored = bench.watch(Replay([walk_of(duration_s=each) for each in (0.5, 20, 0.4, 3, 1)]))
    starts = [facts.started_at for facts, _ in stored]
    assert starts == sorted(set(starts))
    assert all(facts.started_at <= facts.ended_at <= now() for facts, _ in stored)
    assert all(a.ended_at < b.started_at for (a, _), (b, _) in pairwise(stored))


def test_masks_come_alone_or_beside_some_of_the_skeletons(bench):
    both = with_noise_masks(WALK)
    walks = [replace(both, masks=both.masks[10:40]), replace(both, skeletons=None)]
    stored = bench.watch(Replay(walks))
    assert [walk.digest() for _, walk in stored] == [walk.digest() for walk in walks]


@pytest.mark.parametrize("value", [np.nan, np.inf, 0, 3e38])
def test_wild_joints_give_unusable_walks(bench, value):
    wild = np.full((25, 3), value, np.float32)
    bodies = [{20 * n + tick: Frame(f"t{n}", wild) for tick in range(20)} for n in range(2)]
    causes = [facts.cause for facts, _ in bench.watch(ticks_with(*bodies))]
    assert len(causes) == 2
    assert not {None, "fault"} & {*causes}


def test_a_wrong_clock_is_corrected_and_reported(on_each_store):
    bench, year_s = on_each_store, 365 * 24 * 3600
    bench.send([structs.replace(each, wall_s=time.time() - year_s) for each in passing()], "wrong")
    bench.worker._report_due_s = 0
    bench.send(passing(), "right")
    assert all(abs(now() - facts.started_at) < timedelta(minutes=1) for facts, _ in bench.walks())
    with bench.database.read() as connection:
        errors_s = {health.name: health.clock_error_s for health, _ in cameras.every(connection)}
    assert errors_s == pytest.approx({"wrong": -year_s, "right": 0}, abs=60)


def test_a_walk_that_waited_on_its_node_keeps_its_time_and_is_late(bench):
    bench.send([structs.replace(batch, waited_s=3600) for batch in passing()])
    ((facts, _),) = bench.walks()
    assert facts.stored_at - facts.ended_at > LATE
    assert abs(now() - timedelta(hours=1) - facts.started_at) < timedelta(minutes=1)


def test_malformed_entries_are_set_aside_and_the_walk_around_them_is_whole(on_each_store):
    bench, batches = on_each_store, passing()
    assert bench.send([*batches[:5], *[b"\xc1junk"] * 120, *batches[5:]]) == 0
    assert bench.lengths() == [75]
    with bench.database.read() as connection:
        rejected = cameras.rejections_of(connection, "door")
    assert len(rejected) == cameras.REJECTED_KEPT
    assert rejected[0].head == b"\xc1junk"
    assert rejected[0].reason.startswith("Not a frame batch")


def test_a_silent_track_is_closed_once_and_later_freed():
    assembler = Assembler("door")
    assert [each for batch in passing()[:5] for each in assembler.add(batch, 0, 1, 0)] == []
    assert assembler.close_silent(SILENCE_S - 0.1) == []
    assert len(assembler.close_silent(SILENCE_S)) == len(assembler.tracks) == 1
    assert assembler.close_silent(IDLE_S + 1) == assembler.tracks == []


def test_a_dead_runs_walk_is_stored_while_the_camera_goes_on_sending(bench, monkeypatch):
    """On a busy worker, every read holds something of a camera whose agent was restarted."""
    bench.send(passing()[:8])
    real_clock = time.monotonic
    for second in range(1, 3 * int(SILENCE_S)):
        monkeypatch.setattr(time, "monotonic", lambda ahead_s=second: real_clock() + ahead_s)
        backlog = bench.send([heartbeat(run="restarted")])
    assert (bench.lengths(), backlog) == ([48], 0)


def test_times_that_run_backwards_across_a_jump_stop_no_camera(bench):
    joints_m = WALK.skeletons.joints_m[:40].copy()
    joints_m[20:] += 3
    times_s = [*np.linspace(0.6, 1, 20).tolist(), *np.linspace(0.5, 0.6, 20).tolist()]
    piece = Piece(track="a", first_frame=0, times_s=times_s, joints=joints_m.tobytes(), ended=True)
    assert bench.send([heartbeat(sensor_s=1.0, pieces=[piece])]) == 0
    assert bench.lengths() == [40]


def test_frames_from_long_before_a_walk_are_no_part_of_it(bench):
    (piece,) = passing()[0].pieces
    for number, sensor_s in enumerate([9e10, 0.0, 9e10]):
        leapt = structs.replace(piece, first_frame=6 * number, times_s=[sensor_s] * 6, ended=True)
        assert bench.send([heartbeat(sensor_s=sensor_s, pieces=[leapt])]) == 0
    assert bench.lengths() == [6, 12]


def test_a_fault_in_one_passage_holds_up_no_other(bench, monkeypatch, caplog):
    with monkeypatch.context() as patch:
        patch.setattr(storing, "split_by_person", lambda walk: [][0])
        assert bench.send(passing()) == 0
    assert "A passage had to be given up" in caplog.text
    bench.send(passing())
    assert bench.lengths() == [75]
