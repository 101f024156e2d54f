"""`gaitway up --cameras`: cameras that write straight to the server's streams."""

import os
import threading
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from pathlib import Path

from gaitway.runtime.service import Context
from gaitway.runtime.streams import streams_of
from gaitway_capture.cameras_file import read_cameras
from gaitway_capture.links import Link, StreamsLink
from gaitway_capture.node import Node

# The server stops with its cameras. What it has not stored by then waits in their buffer files.
_DRAIN_S = 1.0


@contextmanager
def own_cameras(context: Context, path: Path) -> Iterator[Callable[[], None]]:
    """Yields the function that starts the cameras. They stop when the server begins to."""
    cameras, settings = read_cameras(path), context.settings
    store = settings.database_url or "the embedded store"

    def connect(camera: str) -> AbstractContextManager[Link]:
        return nullcontext(StreamsLink(camera, context.shared(streams_of), store))

    buffer_dir = Path(os.environ.get("GAITWAY_BUFFER_DIR") or settings.data_dir / "buffer")
    node = Node(connect, context.closing, buffer_dir, drain_s=_DRAIN_S)
    thread = threading.Thread(target=node.run, args=(cameras,), name="cameras")
    try:
        yield thread.start
    finally:
        context.closing.set()
        if thread.is_alive():
            thread.join()
