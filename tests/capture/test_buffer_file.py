"""Undelivered frames outlive their agent."""

import json
import os
import sqlite3
import subprocess
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from datetime import UTC, datetime, timedelta

import pytest
from msgspec.structs import replace

from gaitway import limits
from gaitway.errors import UnavailableError
from gaitway.recordings import to_json
from gaitway.streams.transport import Receipt
from gaitway_capture import agent, buffer_file, retry
from gaitway_capture.agent import Agent
from gaitway_capture.batching import Batcher
from gaitway_capture.buffer_file import SUFFIX, open_buffer_file
from gaitway_capture.clocks import Clocks, read_clocks
from gaitway_capture.links import open_link
from gaitway_capture.outbox import Outbox
from gaitway_capture.replay import Replay
from gaitway_features.service import service as features
from gaitway_matching.cameras.service import service as cameras
from gaitway_matching.service import service as matching
from tests.cable import Cable
from tests.cameras import batches_of, seen, ticks_with, walk_of
from tests.live.site import sightings
from tests.servers import ADMIN_KEY, GAITWAY, environment, serving, wait_for
from tests.with_kinect import GAITWAY_WITH_KINECT, ROOT, WALK

BATCHES = batches_of(ticks_with(seen(walk_of(duration_s=2), "a"), after=0))[:10]


@contextmanager
def outbox_in(folder, camera="door", destination="server", capacity=2**20):
    with open_buffer_file(folder, camera, destination) as file:
        yield Outbox(capacity, file)


def leave(folder, batches=BATCHES, **options):
    with outbox_in(folder, **options) as outbox:
        for batch in batches:
            outbox.add(batch, time.monotonic())


def deliver(outbox):
    batches = []
    while queued := outbox.next(time.monotonic()):
        batches.append(queued.batch)
        outbox.taken(queued, Receipt("epoch", 0, False), time.monotonic())
    return batches


def delivered(folder, **options):
    with outbox_in(folder, **options) as outbox:
        return deliver(outbox)


def files_in(folder):
    return list(folder.glob(f"*{SUFFIX}*"))


def bytes_in(folder):
    return b"".join(path.read_bytes() for path in files_in(folder))


def holds_the_kinect_s_last_frame(folder, camera):
    """Any joint will do, since the edge of a page may cut one in two."""
    paths = [*folder.glob(f"{camera}.*{SUFFIX}"), *folder.glob(f"{camera}.*{SUFFIX}-wal")]
    data = b"".join(path.read_bytes() for path in paths)
    return any(joint.tobytes() in data for joint in WALK.skeletons.joints_m[-1].astype("<f4"))


def test_a_killed_kinect_agent_s_walk_arrives_whole_and_at_its_true_time(
    embedded_settings, tmp_path
):
    folder = tmp_path / "buffer"
    (tmp_path / "other.json").write_bytes(to_json(walk_of(2)))
    with (
        serving(embedded_settings, matching, cameras, features) as http,
        closing(Cable(http.base_url.port)) as cable,
    ):
        url = f"http://127.0.0.1:{cable.port}"
        options = {"env": environment(url=url, key=ADMIN_KEY, buffer_dir=folder), "cwd": ROOT}
        watch = [*GAITWAY_WITH_KINECT, "capture", "--camera", "door", "--kinect"]
        started_at = datetime.now(UTC)
        with cable.cut(), subprocess.Popen(watch, **options) as first:
            try:
                wait_for(lambda: holds_the_kinect_s_last_frame(folder, "door"))
                saved_at = datetime.now(UTC)
                time.sleep(0.3)
            finally:
                first.kill()
        assert {path.stat().st_mode & 0o777 for path in files_in(folder)} == {0o600}
        assert folder.stat().st_mode & 0o777 == 0o700

        play = [*GAITWAY, "capture", "--camera", "door", "--fast", "--replay"]
        output = subprocess.check_output([*play, tmp_path / "other.json"], **options)
        assert output == b"Delivered 150 frames as camera door.\n"
        assert files_in(folder) == []
        both = wait_for(lambda: len(found := sightings(http)) == 2 and found)
        earlier = min(both, key=lambda sighting: sighting["started_at"])
        frames = json.loads(http.get(f"/sightings/{earlier['id']}/frames").content)["frames"]
    assert len(frames) == len(WALK.skeletons)
    assert started_at < datetime.fromisoformat(earlier["started_at"])
    assert datetime.fromisoformat(earlier["ended_at"]) < saved_at + timedelta(seconds=0.3)


def test_a_batch_stays_in_the_file_until_it_is_stored_and_then_leaves_no_trace(tmp_path):
    with outbox_in(tmp_path) as outbox:
        for number, batch in enumerate(BATCHES, 1):
            outbox.add(batch, time.monotonic())
            outbox.taken(outbox.next(0), Receipt("epoch", min(number, 3), False), 0)
    with outbox_in(tmp_path) as outbox:
        assert BATCHES[0].run.encode() in bytes_in(tmp_path)
        assert deliver(outbox) == BATCHES[-3:]
        assert BATCHES[0].run.encode() not in bytes_in(tmp_path)
        assert len(bytes_in(tmp_path)) < 4096
    assert files_in(tmp_path) == []


@pytest.mark.parametrize("other", [{"camera": "Door"}, {"destination": "another"}])
def test_frames_go_only_where_they_were_meant_to(other, tmp_path):
    leave(tmp_path)
    assert delivered(tmp_path, **other) == []
    assert delivered(tmp_path) == BATCHES
    assert delivered(tmp_path) == []


def test_a_destination_is_an_address_with_its_key():
    def destination(url=None, key=None, redis_url=None):
        with open_link("door", url=url, key=key, redis_url=redis_url) as link:
            return link.destination

    here = "http://127.0.0.1:1"
    links = [(here, "a"), (here, "b"), (f"{here}0", "a"), (f"{here}/site", "a")]
    links += [(None, None, f"redis://camera-door:{key}@127.0.0.1:1") for key in "ab"]
    assert len({destination(*link) for link in links}) == len(links)
    assert destination(here, "a") == destination(f"{here}/", "a")


def test_two_agents_have_a_file_each_and_the_next_takes_over_both(tmp_path):
    with outbox_in(tmp_path) as first:
        first.add(BATCHES[0], time.monotonic())
        leave(tmp_path, BATCHES[1:2])
        first.add(BATCHES[2], time.monotonic())
        assert len(list(tmp_path.glob(f"*{SUFFIX}"))) == 2
    assert delivered(tmp_path) == BATCHES[:3]


def test_the_file_keeps_the_newest_frames_within_the_limit(tmp_path):
    with outbox_in(tmp_path) as outbox:
        for number in range(500):
            outbox.add(replace(BATCHES[0], sensor_s=101.0 + number), time.monotonic())
            assert sum(path.stat().st_size for path in files_in(tmp_path)) <= 2**20
    kept = delivered(tmp_path, capacity=2**19)
    assert 90 < len(kept) < 150
    assert [batch.sensor_s for batch in kept] == list(range(601 - len(kept), 601))


@pytest.mark.parametrize(
    ("then", "now", "waited_s"),
    [
        pytest.param(Clocks(50, 9000, 50, "a"), Clocks(80, 9030, 80, "a"), 30, id="restart"),
        pytest.param(Clocks(50, 9000, 50, "a"), Clocks(80, 99_999, 80, "a"), 30, id="set ahead"),
        pytest.param(Clocks(50, 9000, 50, None), Clocks(80, 10, 80, None), 30, id="set back"),
        pytest.param(Clocks(50, 9000, 50, "a"), Clocks(60, 9600, 650, "a"), 600, id="suspended"),
        pytest.param(Clocks(50, 9000, 50, "a"), Clocks(70, 9600, 70, "b"), 600, id="reboot"),
        pytest.param(Clocks(50, 9000, 50, None), Clocks(9, 9600, 9, None), 600, id="no boot id"),
    ],
)
def test_a_batch_s_age_counts_the_time_between_two_agents(
    then, now, waited_s, tmp_path, monkeypatch
):
    with outbox_in(tmp_path) as outbox:
        outbox.add(BATCHES[0], then.monotonic_s - 5)
        monkeypatch.setattr(buffer_file, "read_clocks", lambda: then)
        outbox.note_time()
    monkeypatch.setattr(buffer_file, "read_clocks", lambda: now)
    for _ in range(2):
        with outbox_in(tmp_path) as outbox:
            assert now.monotonic_s - outbox.next(now.monotonic_s).made_s == waited_s + 5


def test_this_computer_s_clocks_agree():
    before = read_clocks()
    now = read_clocks()
    assert now.seconds_since(before) == pytest.approx(now.wall_s - before.wall_s, abs=1)


def test_a_file_that_nobody_takes_over_is_deleted_after_a_day(tmp_path, caplog, monkeypatch):
    leave(tmp_path, destination="old key")
    delivered(tmp_path)
    assert "frames for another server or key" in caplog.text
    assert len(files_in(tmp_path)) == 1
    tomorrow = Clocks(1, time.time() + limits.BATCH_AGE_S + 1, 1, "another boot")
    monkeypatch.setattr(buffer_file, "read_clocks", lambda: tomorrow)
    delivered(tmp_path, camera="hall")
    assert files_in(tmp_path) == []


@pytest.mark.parametrize("length", [0, 100, 5000])
def test_a_damaged_file_does_not_stop_the_camera(length, tmp_path, caplog):
    leave(tmp_path)
    os.truncate(files_in(tmp_path)[0], length)
    leave(tmp_path, BATCHES[:1])
    assert "is damaged" in caplog.text
    assert delivered(tmp_path) == BATCHES[:1]


def test_one_damaged_batch_does_not_cost_the_others(tmp_path):
    leave(tmp_path)
    with closing(sqlite3.connect(files_in(tmp_path)[0])) as database, database:
        database.execute("UPDATE batches SET data = x'00' WHERE id = 1")
    assert delivered(tmp_path) == BATCHES[1:]


def test_with_no_folder_or_a_full_disk_frames_wait_in_memory(tmp_path, caplog):
    (tmp_path / "file").touch()
    with outbox_in(tmp_path / "file" / "buffer") as outbox:
        outbox.add(BATCHES[0], time.monotonic())
        assert deliver(outbox) == BATCHES[:1]
    assert "Set GAITWAY_BUFFER_DIR" in caplog.text
    with open_buffer_file(tmp_path, "door", "server") as file:
        file._database.execute("PRAGMA max_page_count = 20")
        outbox = Outbox(2**20, file)
        for batch in BATCHES:
            outbox.add(batch, time.monotonic())
        assert deliver(outbox) == BATCHES
    assert caplog.text.count("disk is full") == 1


@pytest.mark.parametrize(("is_stopped", "frames"), [(False, 6), (True, 6 + 75)])
def test_a_replay_that_never_reached_its_server_is_kept_only_if_it_was_stopped(
    is_stopped, frames, tmp_path, monkeypatch
):
    monkeypatch.setattr(retry, "FIRST_CONTACT_S", 0.3)
    monkeypatch.setattr(agent, "RETRY_S", 0.01)
    stop = threading.Event()

    class Stopped(Replay):
        def __iter__(self):
            yield from super().__iter__()
            if is_stopped:
                stop.set()

    leave(tmp_path, BATCHES[:1])
    with (
        closing(Cable(0)) as cable,
        cable.cut(),
        open_link("door", url=f"http://127.0.0.1:{cable.port}", key="key") as link,
        open_buffer_file(tmp_path, "door", "server") as file,
        pytest.raises(UnavailableError),
    ):
        Agent(Stopped([walk_of()]), link, stop, fast=True, buffer_file=file).run()
    assert sum(batch.frames for batch in delivered(tmp_path)) == frames


def test_the_last_frames_of_a_walk_are_cut_though_nothing_is_being_sent():
    batcher = Batcher()
    ticks = ticks_with(seen(walk_of(), "a"), after=31)
    assert sum(batch.frames for tick in ticks for batch in batcher.add(tick)) == 75


def test_a_camera_leaves_alone_the_file_that_another_thread_has_just_made(tmp_path, monkeypatch):
    made, mkstemp = threading.Event(), buffer_file.mkstemp

    def slowly(suffix, prefix, folder):
        new = mkstemp(suffix, prefix, folder)
        made.set()
        time.sleep(0.2 * prefix.startswith("door"))
        return new

    def has_a_file(camera):
        with open_buffer_file(tmp_path, camera, "server") as file:
            return file is not None and file.path.exists()

    monkeypatch.setattr(buffer_file, "mkstemp", slowly)
    with ThreadPoolExecutor() as threads:
        door = threads.submit(has_a_file, "door")
        made.wait()
        assert has_a_file("hall")
        assert door.result()
