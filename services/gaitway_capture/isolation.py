"""Reads a source in a process of its own, so that its crash, hang or load harms no other."""

import multiprocessing
import os
import signal
import threading
import time
from collections.abc import Iterator
from multiprocessing.connection import Connection
from multiprocessing.process import BaseProcess

from gaitway.errors import GaitwayError, UnavailableError
from gaitway_capture.source import Source, SourceFault, Tick

HANG_S = 60.0
"""A process that reports neither a tick nor a fault for this long is replaced."""

RESTART_S = 5.0


class IsolatedSource:
    """The source reaches its process through a pipe, so no process list shows its address."""

    def __init__(self, source: Source) -> None:
        self.kinds, self.live = source.kinds, source.live
        self._source = source
        self._process: BaseProcess | None = None

    def __iter__(self) -> Iterator[Tick | SourceFault]:
        """A live source is started again after any failure. A recording's failure is raised."""
        while True:
            try:
                yield from self._from_a_new_process()
                return
            except GaitwayError as error:
                if not self.live:
                    raise
                yield SourceFault(str(error))
            time.sleep(RESTART_S)

    def close(self) -> None:
        """Ends the process. Any thread may call it."""
        if process := self._process:
            process.kill()

    def _from_a_new_process(self) -> Iterator[Tick | SourceFault]:
        # A fork would inherit the locks of the other threads.
        spawning = multiprocessing.get_context("spawn")
        receiver, sender = spawning.Pipe(duplex=False)
        process = spawning.Process(target=_relay, args=(self._source, sender), daemon=True)
        try:
            with sender:
                process.start()
            self._process = process
            while receiver.poll(HANG_S):
                if (event := receiver.recv()) is None:
                    return
                if isinstance(event, GaitwayError):
                    raise event
                yield event
            raise UnavailableError(f"The process that reads it hung for {HANG_S:g} s.")
        except (EOFError, OSError):
            raise UnavailableError("The process that reads it has failed.") from None
        finally:
            self.close()
            receiver.close()


def _relay(source: Source, sender: Connection) -> None:
    """Sends each event, and then None or the error that ended them."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the parent to handle.
    threading.Thread(target=_end_with_the_parent, daemon=True).start()
    try:
        for event in source:
            sender.send(event)
        sender.send(None)
    except GaitwayError as error:
        sender.send(UnavailableError(str(error)))
    except BrokenPipeError:
        pass


def _end_with_the_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(0)
