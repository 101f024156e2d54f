"""Reads Redis streams for one feature worker.

A consumer group deals entries to whoever asks, but a track's frames must reach one worker in order.
So each camera is leased to one worker, which first takes over what others left unacknowledged.
"""

import json
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

import redis

from gaitway.streams.redis_publisher import FIELD, STREAM_PREFIX, redis_errors
from gaitway.streams.transport import CAMERA_NAME, LEASE_S, Entry

GROUP = "features"
WORKERS = "gaitway:workers"
LEASES = "gaitway:leases"

_FROM_START, _NEW_ONLY = "0", ">"
_ENTRIES_PER_READ = 4_000

# Returns the worker's streams, and those of them that it must read from the start. The flag lets it
# run when Redis is full, since only the workers can empty it.
_LEASE = """#!lua flags=allow-oom
local workers, leases = KEYS[1], KEYS[2]
local me, group, lease_s = ARGV[1], ARGV[2], ARGV[3]
local now = tonumber(redis.call('TIME')[1])
redis.call('ZREMRANGEBYSCORE', workers, '-inf', now)
redis.call('ZADD', workers, now + lease_s, me)

local alive, count, rank = {}, 0, 0
for _, worker in ipairs(redis.call('ZRANGE', workers, 0, -1)) do
  alive[worker], count = true, count + 1
  if worker < me then rank = rank + 1 end
end
local share = math.floor((#KEYS - 2 + count - 1 - rank) / count)

local held, free, taken = {}, {}, {}
for index = 3, #KEYS do
  local stream = KEYS[index]
  local holder = redis.call('HGET', leases, stream)
  if holder == me and #held < share then held[#held + 1] = stream
  elseif holder == me then redis.call('HDEL', leases, stream)
  elseif not alive[holder] then free[#free + 1] = stream end
end
for index = 1, math.min(#free, share - #held) do
  redis.call('HSET', leases, free[index], me)
  held[#held + 1], taken[#taken + 1] = free[index], free[index]
end

-- Every time, and not only on takeover: a worker that had stalled may read once more.
for _, stream in ipairs(held) do
  local pending = redis.pcall('XPENDING', stream, group)
  if pending.err then redis.call('XGROUP', 'CREATE', stream, group, '0') end
  for _, consumer in ipairs(pending[4] or {}) do
    if consumer[1] ~= me then
      local cursor = '0-0'
      repeat cursor = redis.call('XAUTOCLAIM', stream, group, me, 0, cursor, 'JUSTID')[1]
      until cursor == '0-0'
      redis.call('XGROUP', 'DELCONSUMER', stream, group, consumer[1])
      taken[#taken + 1] = stream
    end
  end
end
return {held, taken}
"""

# Lua unpacks only a few thousand values at a time.
_ACKNOWLEDGE = """#!lua flags=allow-oom
for index, stream in ipairs(KEYS) do
  local ids = cjson.decode(ARGV[index + 1])
  for first = 1, #ids, 1000 do
    local last = math.min(first + 999, #ids)
    redis.call('XACK', stream, ARGV[1], unpack(ids, first, last))
    redis.call('XDEL', stream, unpack(ids, first, last))
  end
end
"""


class RedisReader:
    def __init__(self, client: redis.Redis, worker: str) -> None:
        self._redis = client
        self._worker = worker
        self._lease = client.register_script(_LEASE)
        self._acknowledge = client.register_script(_ACKNOWLEDGE)
        self._cursors: dict[str, str] = {}

    def lease(self) -> set[str]:
        with self._rewinding_on_failure():
            held, taken = self._lease(
                [WORKERS, LEASES, *self._streams()], [self._worker, GROUP, LEASE_S]
            )
        kept = self._cursors | {_camera_of(stream): _FROM_START for stream in taken}
        self._cursors = {camera: kept.get(camera, _FROM_START) for camera in map(_camera_of, held)}
        return set(self._cursors)

    def read(self, wait_s: float) -> dict[str, list[Entry]]:
        if not self._cursors:
            return {}
        with self._rewinding_on_failure():
            reply = self._redis.xreadgroup(
                GROUP,
                self._worker,
                {STREAM_PREFIX + camera: cursor for camera, cursor in self._cursors.items()},
                count=min(50, max(4, _ENTRIES_PER_READ // len(self._cursors))),
                block=max(1, round(wait_s * 1000)),
            )
        read = entries_by_camera(reply)
        for camera, entries in read.items():
            if self._cursors[camera] != _NEW_ONLY:
                self._cursors[camera] = entries[-1].id if entries else _NEW_ONLY
        return read

    def acknowledge(self, ids: Mapping[str, Sequence[str]]) -> None:
        with self._rewinding_on_failure():
            self._acknowledge(
                [STREAM_PREFIX + camera for camera in ids], [GROUP, *map(json.dumps, ids.values())]
            )

    def leave(self) -> None:
        with redis_errors():
            self._redis.zrem(WORKERS, self._worker)

    def _streams(self) -> list[bytes]:
        """A camera may touch nothing but its stream, so it cannot announce itself."""
        found = self._redis.scan_iter(STREAM_PREFIX + "*", count=10_000, _type="stream")
        return sorted({key for key in found if CAMERA_NAME.fullmatch(_camera_of(key))})

    @contextmanager
    def _rewinding_on_failure(self) -> Iterator[None]:
        """After a failure, reads all pending entries again.

        Some may have been in a reply that never came, or a restart may have undone their
        acknowledgement.
        """
        with redis_errors():
            try:
                yield
            except redis.RedisError:
                self._cursors = dict.fromkeys(self._cursors, _FROM_START)
                raise


def entries_by_camera(reply: Any) -> dict[str, list[Entry]]:
    """An entry without the field has no data, and so is set aside like any malformed one."""
    return {
        _camera_of(stream): [
            Entry(id.decode(), int(id.partition(b"-")[0]) / 1000, (fields or {}).get(FIELD, b""))
            for id, fields in entries
        ]
        for stream, entries in reply or ()
    }


def _camera_of(stream: bytes) -> str:
    return stream[len(STREAM_PREFIX) :].decode("latin-1")
