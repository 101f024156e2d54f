"""Redis or Valkey as the services use it: they also read streams and manage cameras' users."""

import logging
import re
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager

import redis

from gaitway.streams.redis_publisher import STREAM_PREFIX, RedisPublisher, redis_errors
from gaitway.streams.redis_reader import RedisReader, entries_by_camera
from gaitway.streams.transport import PREVIEW_MS, Entry, Reader

log = logging.getLogger(__name__)

_USER_PREFIX = "camera-"
_CAMERA_USER = re.compile(rf"user {_USER_PREFIX}(\S+) .*~{STREAM_PREFIX}\1 ")
_CAMERA_COMMANDS = ("+xadd", "+xlen", "+select")
_PREVIEW_ENTRIES = 100
_LAST_SEQUENCE = 2**64 - 1


class RedisStreams(RedisPublisher):
    def reader(self, worker: str) -> Reader:
        return RedisReader(self._redis, worker)

    def preview(
        self, cameras: Collection[str], since_ms: int
    ) -> tuple[dict[str, list[Entry]], int]:
        with redis_errors():
            seconds, microseconds = self._redis.time()
            now_ms = seconds * 1000 + microseconds // 1000
            after = f"{max(since_ms, now_ms - PREVIEW_MS) - 1}-{_LAST_SEQUENCE}"
            reply = cameras and self._redis.xread(
                {STREAM_PREFIX + camera: after for camera in cameras}, count=_PREVIEW_ENTRIES
            )
        return {
            camera: [entry for entry in entries if entry.received_s < now_ms / 1000]
            for camera, entries in entries_by_camera(reply).items()
        }, now_ms

    def admit(self, cameras: Mapping[str, Collection[str]]) -> None:
        with redis_errors():
            try:
                if self._set_users(cameras):
                    self._redis.acl_save()
            except redis.ResponseError as error:
                # Cameras can still come in over HTTP, and the next call sets what a restart lost.
                log.warning("Redis did not save the cameras' users: %s", error)

    def ping(self) -> None:
        with redis_errors():
            self._redis.ping()

    def _set_users(self, cameras: Mapping[str, Collection[str]]) -> bool:
        present = {
            found[1]: set(re.findall(r" #(\w+)", str(rule)))
            for rule in self._redis.acl_list()
            if (found := _CAMERA_USER.match(str(rule)))
        }
        changes = self._redis.pipeline()
        for camera in {*present, *cameras}:
            hashes = set(cameras.get(camera, ()))
            if present.get(camera, set()) != hashes:
                # Only deleting a user closes the connections that a revoked key had opened.
                changes.acl_deluser(_USER_PREFIX + camera)
                if hashes:
                    changes.acl_setuser(
                        _USER_PREFIX + camera,
                        enabled=True,
                        hashed_passwords=[f"+{each}" for each in hashes],
                        keys=[STREAM_PREFIX + camera],
                        commands=_CAMERA_COMMANDS,
                    )
        return bool(changes.execute())

    def _epoch_of(self, connection: redis.Connection) -> str:
        """Returns Redis's run id, so that a camera sees the same epoch through every replica."""
        connection.send_command("INFO", "server")  # type: ignore[no-untyped-call]
        info: bytes = connection.read_response()
        return info.partition(b"run_id:")[2].split()[0].decode()

    @contextmanager
    def _publishing_errors(self) -> Iterator[None]:
        """If Redis refuses the server's own credentials, that is no fault of the camera's."""
        with redis_errors():
            yield
