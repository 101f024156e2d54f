"""Sends a source's frames to the server. One thread reads the source and another sends, so that
a slow network never makes a sensor wait."""

import logging
import threading
import time
from dataclasses import dataclass
from math import inf

from msgspec.structs import replace

from gaitway import errors, limits
from gaitway.streams.batch import Batch, Setup, encode, for_older_servers
from gaitway.streams.transport import Receipt
from gaitway_capture.batching import Batcher
from gaitway_capture.buffer_file import BufferFile
from gaitway_capture.links import Link
from gaitway_capture.outbox import Outbox, QueuedBatch
from gaitway_capture.retry import Retry
from gaitway_capture.source import Source, SourceFault, Tick

log = logging.getLogger(__name__)

BUFFER_MB = 64
BATCH_S = 0.2
HEARTBEAT_S = 1.0
RETRY_S = 1.0
NO_TICKS_S = 5.0
STARTING_S = 15.0
"""How much longer the first tick may take: a process must start, and a stream open."""

DRAIN_S = 10.0
"""How long a stopped agent goes on delivering."""

LINGER_S = 5.0
"""How long a finished agent waits for workers to store what Redis already holds."""

OLDER_SERVER_S = 60.0
"""How long the newer fields are left out before a server that refused them is tried again."""

_LONGEST_PAUSE_S = 2.0


@dataclass(frozen=True)
class Summary:
    """`complete` says that the source came to its end and every frame was delivered.

    frames: those of the source, and those that an earlier agent left in the buffer file.
    undelivered_frames: those that were dropped or never sent.
    kept_frames: those that remain in the buffer file.
    """

    frames: int
    undelivered_frames: int
    kept_frames: int
    complete: bool


class Agent:
    """An agent runs once. Setting `stop` makes it deliver what it has, and return.

    name: the camera's, for the log of a process that has several.
    """

    def __init__(
        self,
        source: Source,
        link: Link,
        stop: threading.Event,
        *,
        fast: bool = False,
        buffer_bytes: int = BUFFER_MB * 2**20,
        buffer_file: BufferFile | None = None,
        drain_s: float = DRAIN_S,
        setup: Setup | None = None,
        name: str | None = None,
    ) -> None:
        self._source, self._link, self._stop = source, link, stop
        self._drain_s, self._name = drain_s, name
        self._setup = None if setup == Setup() else setup
        self._older_server_until_s = -inf
        self._paced = not (source.live or fast)
        self._changed = threading.Condition()
        self._batcher = Batcher()
        self._outbox = Outbox(buffer_bytes, buffer_file)
        self._outbox.next(time.monotonic())  # drops what has expired since the last run
        self._frames, self._reported_drops = self._outbox.unsent_frames, 0
        self._inherited_drops = self._outbox.dropped_frames
        self._cut_s = time.monotonic()
        self._tick_s = self._cut_s + STARTING_S
        self._finished_s: float | None = None
        self._exhausted = False
        self._problem: str | None = None
        self._source_error: Exception | None = None
        self._retry = Retry(live=source.live, warn=self._log)
        self._durable_since_s = inf

    def run(self) -> Summary:
        if self._frames:
            self._log(f"{self._frames} frames from before the restart are sent first.")
        watcher = threading.Thread(target=self._watch, name="source", daemon=True)
        watcher.start()
        try:
            while not self._is_done():
                if queued := self._next_batch():
                    self._send(queued)
        finally:
            self._finish()
            watcher.join(_LONGEST_PAUSE_S)
            self._tidy_file()
        if self._source_error:
            raise self._source_error
        outbox = self._outbox
        undelivered = outbox.dropped_frames - self._inherited_drops + outbox.unsent_frames
        complete = self._exhausted and not undelivered and self._is_delivered()
        return Summary(self._frames, undelivered, outbox.frames_in_file, complete)

    def _log(self, message: str, level: int = logging.WARNING) -> None:
        log.log(level, "%s", f"Camera {self._name}: {message}" if self._name else message)

    def _tidy_file(self) -> None:
        if self._is_delivered():
            self._outbox.clear_file()
        elif not (self._source.live or self._retry.has_worked or self._stop.is_set()):
            # The recording failed before the server took any of it. Its user will play it again,
            # and must not get each walk twice.
            self._outbox.clear_file(keep_inherited=True)

    def _watch(self) -> None:
        try:
            self._take_all()
        except Exception as error:
            self._source_error = error
        finally:
            self._finish()

    def _take_all(self) -> None:
        due_s, before_s = time.monotonic(), None
        for event in self._source:
            if self._paced and isinstance(event, Tick):
                step_s = 0 if before_s is None else event.time_s - before_s
                due_s, before_s = due_s + min(max(step_s, 0), _LONGEST_PAUSE_S), event.time_s
                self._stop.wait(due_s - time.monotonic())
            with self._changed:
                self._changed.wait_for(self._has_room)
                if self._finished_s is not None:
                    return
                self._take(event)
        self._exhausted = True

    def _has_room(self) -> bool:
        is_full = self._outbox.waiting_bytes > self._outbox.capacity_bytes / 2
        return self._source.live or not is_full or self._finished_s is not None

    def _take(self, event: Tick | SourceFault) -> None:
        problem = event.reason[: limits.TEXT_LENGTH] if isinstance(event, SourceFault) else None
        if problem != self._problem:
            self._log(problem or "The sensor is back.")
        self._problem = problem
        if isinstance(event, Tick):
            self._tick_s = time.monotonic()
            for batch in self._batcher.add(event):
                self._post(batch)
        elif self._batcher.uncut_frames:
            self._post(self._batcher.cut())

    def _post(self, batch: Batch) -> None:
        self._cut_s = time.monotonic()
        self._frames += batch.frames
        self._outbox.add(batch, self._cut_s)
        self._changed.notify_all()

    def _finish(self) -> None:
        with self._changed:
            if self._finished_s is None:
                self._finished_s = time.monotonic()
                self._post(self._batcher.finish())

    def _is_done(self) -> bool:
        if self._stop.is_set():
            self._finish()
        if self._finished_s is None:
            return False
        must_end = self._stop.is_set() or self._source_error is not None
        is_overdue = time.monotonic() > self._finished_s + self._drain_s
        return self._is_delivered() or (must_end and is_overdue)

    def _is_delivered(self) -> bool:
        now_s = time.monotonic()
        with self._changed:
            if self._outbox.next(now_s):
                return False
            return self._outbox.all_stored or now_s > self._durable_since_s + LINGER_S

    def _next_batch(self) -> QueuedBatch | None:
        """Returns the oldest unsent batch, or else a heartbeat when one is due."""
        with self._changed:
            now_s = time.monotonic()
            if queued := self._outbox.next(now_s):
                return queued
            # Quick heartbeats tell the server sooner that a person has left.
            is_busy = self._finished_s is not None or self._batcher.sees_somebody
            wait_s = self._cut_s + (BATCH_S if is_busy else HEARTBEAT_S) - now_s
            if wait_s > 0:
                self._changed.wait(min(wait_s, BATCH_S))
                return None
            batch = self._batcher.cut()
            self._post(batch)
            return self._outbox.next(now_s) or QueuedBatch(batch, self._cut_s)

    def _send(self, queued: QueuedBatch) -> None:
        batch = self._with_status(queued)
        if time.monotonic() < self._older_server_until_s:
            batch = for_older_servers(batch)
        try:
            receipt = self._link.send(encode(batch))
        except (errors.InvalidInputError, errors.TooLargeError) as error:
            if "unknown field" in str(error) and batch != for_older_servers(batch):
                return self._note_older_server()
            self._log(f"The server refused a batch: {error}", logging.ERROR)
            with self._changed:
                self._outbox.give_up(queued)
                self._changed.notify_all()
        except errors.GaitwayError as error:
            self._retry.note_failure(error)
            with self._changed:
                self._outbox.note_time()
                if not isinstance(error, errors.SlowDownError):
                    self._outbox.send_again()
            time.sleep(RETRY_S)
        else:
            self._note_receipt(queued, receipt)

    def _note_older_server(self) -> None:
        """The refused batch stays first in the outbox, and so is sent again."""
        if self._older_server_until_s == -inf:
            self._log("The server is older than 0.4.0, and gets no label, direction or snapshot.")
        self._older_server_until_s = time.monotonic() + OLDER_SERVER_S

    def _with_status(self, queued: QueuedBatch) -> Batch:
        """Returns the batch with the camera's present status, however old its frames are."""
        with self._changed:
            now_s = time.monotonic()
            problem = self._problem
            if self._source.live and not problem and now_s > self._tick_s + NO_TICKS_S:
                problem = "The sensor gives no frames."
            return replace(
                queued.batch,
                waited_s=min(now_s - queued.made_s, limits.BATCH_AGE_S),
                kinds=list(self._source.kinds),
                fps=0.0 if problem else self._batcher.fps,
                problem=problem,
                dropped_frames=self._outbox.dropped_frames,
                setup=self._setup,
            )

    def _note_receipt(self, queued: QueuedBatch, receipt: Receipt) -> None:
        self._retry.note_success()
        with self._changed:
            self._outbox.taken(queued, receipt, time.monotonic())
            self._changed.notify_all()
        if queued.batch.pieces:
            self._durable_since_s = time.monotonic() if receipt.durable else inf
        if dropped := self._outbox.dropped_frames - self._reported_drops:
            self._log(f"{dropped} frames had to be dropped.")
            self._reported_drops += dropped
