"""Publishes batches to Redis or Valkey, which is all that a camera's credentials allow."""

import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import redis
from redis.backoff import NoBackoff
from redis.retry import Retry

from gaitway.errors import (
    ForbiddenError,
    InvalidInputError,
    SlowDownError,
    UnauthenticatedError,
    UnavailableError,
)
from gaitway.streams.transport import Receipt, check_backlog

STREAM_PREFIX = "gaitway:frames:"
FIELD = b"batch"
TIMEOUT_S = 3.0


class RedisPublisher:
    is_durable = True

    def __init__(self, url: str, ca_file: Path | None = None) -> None:
        trust = {"ssl_ca_certs": str(ca_file)} if ca_file and url.startswith("rediss:") else {}
        try:
            self._redis = redis.Redis.from_url(
                url,
                protocol=2,
                socket_timeout=TIMEOUT_S,
                socket_connect_timeout=TIMEOUT_S,
                # Callers must see every failure: they know what has to be sent or read again.
                retry=Retry(NoBackoff(), 0),
                redis_connect_func=self._connected,
                **trust,
            )
        except ValueError as error:
            raise InvalidInputError(
                "GAITWAY_REDIS_URL must look like redis://user:password@host:6379 or rediss://..."
            ) from error
        self._epoch = ""

    def publish(self, camera: str, data: bytes) -> Receipt:
        with self._publishing_errors():
            backlog = self.backlog(camera)
            check_backlog(camera, backlog)
            self._redis.xadd(STREAM_PREFIX + camera, {FIELD: data})
        return Receipt(self._epoch, backlog + 1, self.is_durable)

    def backlog(self, camera: str) -> int:
        with self._publishing_errors():
            return self._redis.xlen(STREAM_PREFIX + camera)

    def close(self) -> None:
        self._redis.close()

    def _connected(self, connection: redis.Connection) -> None:
        connection.on_connect()  # type: ignore[no-untyped-call]
        self._epoch = self._epoch_of(connection)

    def _epoch_of(self, connection: redis.Connection) -> str:
        """A camera may not ask which server this is, so it takes every connection for a new one."""
        return uuid.uuid4().hex

    @contextmanager
    def _publishing_errors(self) -> Iterator[None]:
        with redis_errors():
            try:
                yield
            except redis.AuthenticationError as error:
                raise UnauthenticatedError(
                    "Redis refused the user or password in GAITWAY_REDIS_URL."
                    " A camera's user is camera-NAME, and its password is its key."
                ) from error
            except redis.exceptions.NoPermissionError as error:
                raise ForbiddenError("This Redis user may not write that camera.") from error


@contextmanager
def redis_errors() -> Iterator[None]:
    """Turns the Redis client's errors into Gaitway's."""
    try:
        yield
    except redis.OutOfMemoryError as error:
        raise SlowDownError("Redis is full. Keep this batch and send it again shortly.") from error
    except redis.RedisError as error:
        raise UnavailableError(f"Redis is not available: {error}") from error
