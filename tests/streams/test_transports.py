from contextlib import closing

import pytest
import redis

from gaitway import limits
from gaitway.errors import ForbiddenError, SlowDownError, UnauthenticatedError, UnavailableError
from gaitway.store.keys import digest_of
from gaitway.streams.local import LocalStreams
from gaitway.streams.redis_publisher import RedisPublisher
from gaitway.streams.redis_streams import RedisStreams
from tests.servers import wait_for


@pytest.fixture
def on_redis(redis_server):
    with closing(RedisStreams(redis_server.url)) as streams:
        yield streams


@pytest.fixture(params=["local", "redis"])
def streams(request):
    return LocalStreams() if request.param == "local" else request.getfixturevalue("on_redis")


def read_all(reader):
    """An empty read may only mean that the unacknowledged entries have run out."""
    reader.lease()
    found, empty_reads = {}, 0
    while empty_reads < 2:
        read = {camera: entries for camera, entries in reader.read(0).items() if entries}
        empty_reads += not read
        for camera, entries in read.items():
            found.setdefault(camera, []).extend(entries)
    return found


def data_of(read):
    return {camera: [entry.data for entry in entries] for camera, entries in read.items()}


def as_camera(server, name, key):
    return closing(RedisPublisher(f"redis://camera-{name}:{key}@127.0.0.1:{server.port}/1"))


def test_entries_come_in_order_and_go_only_when_acknowledged(streams):
    sent = [b"%d" % number for number in range(120)]
    assert [streams.publish("door", data).backlog for data in sent] == [*range(1, 121)]
    first = streams.reader("first")
    read = read_all(first)
    assert data_of(read) == {"door": sent}
    first.acknowledge({"door": [entry.id for entry in read["door"][:100]]})
    assert streams.publish("door", b"last").backlog == 21
    first.leave()
    assert data_of(read_all(streams.reader("second"))) == {"door": [*sent[100:], b"last"]}


def test_a_full_stream_is_acknowledged_at_once(streams):
    for _ in range(limits.BACKLOG_BATCHES):
        streams.publish("door", b"")
    reader = streams.reader("only")
    reader.acknowledge({"door": [entry.id for entry in read_all(reader)["door"]]})
    assert streams.publish("door", b"last").backlog == 1


def test_a_camera_far_ahead_of_the_workers_is_told_to_wait(streams):
    for _ in range(limits.BACKLOG_BATCHES):
        streams.publish("door", b"")
    with pytest.raises(SlowDownError):
        streams.publish("door", b"")
    assert streams.publish("other", b"").backlog == 1
    reader = streams.reader("worker")
    entries = read_all(reader)["door"]
    assert len(entries) == limits.BACKLOG_BATCHES
    reader.acknowledge({"door": [entries[0].id]})
    assert streams.publish("door", b"").backlog == limits.BACKLOG_BATCHES


def test_a_preview_gives_each_entry_once(streams):
    cursor, shown = 0, []
    for number in range(50):
        streams.publish("door", b"%d" % number)
        streams.publish("other", b"not asked for")
        while len(shown) <= number:
            read, cursor = streams.preview({"door", "absent"}, cursor)
            shown += [entry.data for entries in read.values() for entry in entries]
    assert shown == [b"%d" % number for number in range(50)]


def test_cameras_spread_evenly_and_none_is_ever_shared(on_redis):
    for camera in range(7):
        on_redis.publish(f"camera{camera}", b"")
    held = {}
    for name in "bca":
        held[on_redis.reader(name)] = set()
        for reader in 2 * [*held]:
            held[reader] = reader.lease()
            assert sum(map(len, held.values())) == len(set().union(*held.values()))
        assert sorted(map(len, held.values())) == {1: [7], 2: [3, 4], 3: [2, 2, 3]}[len(held)]


def test_what_a_stalled_worker_reads_after_losing_its_camera_is_not_lost(on_redis):
    on_redis.publish("door", b"before")
    stalled, successor = on_redis.reader("stalled"), on_redis.reader("successor")
    read_all(stalled)
    stalled.leave()
    assert data_of(read_all(successor)) == {"door": [b"before"]}
    on_redis.publish("door", b"after")
    assert data_of(stalled.read(0)) == {"door": [b"after"]}
    assert data_of(read_all(successor)) == {"door": [b"before", b"after"]}


def test_a_restart_changes_the_epoch_and_deals_unacknowledged_entries_again(on_redis, redis_server):
    epoch = on_redis.publish("door", b"kept").epoch
    with closing(RedisStreams(redis_server.url)) as replica:
        assert replica.publish("door", b"too").epoch == epoch
    reader = on_redis.reader("worker")
    read_all(reader)
    redis_server.kill()
    with pytest.raises(UnavailableError):
        reader.read(0)
    redis_server.start()
    assert on_redis.publish("door", b"new").epoch != epoch
    assert data_of(read_all(reader)) == {"door": [b"kept", b"too", b"new"]}


def test_a_full_redis_makes_cameras_wait_while_workers_empty_it(on_redis, redis_server):
    on_redis.publish("door", b"old")
    with redis.Redis.from_url(redis_server.url) as client:
        client.config_set("maxmemory", 1)
        with pytest.raises(SlowDownError, match="full"):
            on_redis.publish("door", b"new")
        reader = on_redis.reader("worker")
        reader.acknowledge({"door": [entry.id for entry in read_all(reader)["door"]]})
    assert on_redis.backlog("door") == 0


def test_a_camera_may_write_its_own_stream_and_nothing_else(on_redis, redis_server):
    on_redis.admit({"door": [digest_of("secret")], "hall": [digest_of("other")]})
    with as_camera(redis_server, "door", "secret") as door:
        assert door.publish("door", b"").backlog == 1
        with pytest.raises(ForbiddenError):
            door.publish("hall", b"")
    with as_camera(redis_server, "hall", "secret") as wrong, pytest.raises(UnauthenticatedError):
        wrong.publish("hall", b"")
    with redis.Redis(port=redis_server.port, username="camera-door", password="secret") as client:
        for command in ("XRANGE gaitway:frames:door - +", "DEL gaitway:frames:door", "KEYS *"):
            with pytest.raises(redis.exceptions.NoPermissionError):
                client.execute_command(*command.split())


def test_users_outlive_a_restart_and_a_revoked_key_is_cut_off(on_redis, redis_server):
    on_redis.admit({"door": [digest_of("old"), digest_of("new")]})
    redis_server.kill()
    redis_server.start()
    with (
        as_camera(redis_server, "door", "old") as old,
        as_camera(redis_server, "door", "new") as new,
    ):
        epoch = old.publish("door", b"").epoch
        on_redis.admit({"door": [digest_of("new"), digest_of("old")]})
        assert old.publish("door", b"").epoch == epoch, "an unchanged user keeps its connection"
        on_redis.admit({"door": [digest_of("new")]})
        wait_for(lambda: is_refused(old))
        assert new.publish("door", b"").backlog == 3
        on_redis.admit({})
        wait_for(lambda: is_refused(new))


def is_refused(publisher):
    with pytest.raises((UnavailableError, UnauthenticatedError)) as refusal:
        publisher.publish("door", b"")
    return refusal.type is UnauthenticatedError
