"""Opens a process's stream transport. Services get it with `context.shared(streams_of)`."""

from gaitway.runtime.service import Context
from gaitway.streams.local import LocalStreams
from gaitway.streams.transport import Streams


def streams_of(context: Context) -> Streams:
    if context.settings.redis_url is None:
        return LocalStreams()
    from gaitway.streams.redis_streams import RedisStreams

    return RedisStreams(context.settings.redis_url)
