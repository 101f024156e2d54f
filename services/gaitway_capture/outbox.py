"""The batches that a camera has yet to send, or may have to send again."""

from collections import deque
from dataclasses import dataclass

from gaitway import limits
from gaitway.streams.batch import Batch, encode
from gaitway.streams.transport import Receipt

RESEND_S = 30.0


@dataclass(eq=False)
class QueuedBatch:
    """Times are monotonic. `position` is how many batches the server had taken with this one."""

    batch: Batch
    made_s: float
    size_bytes: int = 0
    sent_s: float | None = None
    position: int = 0


class Outbox:
    """Keeps what was sent for 30 s, and beyond that until the server has stored it.

    Past `capacity_bytes` it drops the oldest: first copies of sent batches, then unsent ones.
    """

    def __init__(self, capacity_bytes: int) -> None:
        self.capacity_bytes = capacity_bytes
        self.waiting_bytes = 0
        self.dropped_frames = 0
        self._waiting: deque[QueuedBatch] = deque()
        self._sent: deque[QueuedBatch] = deque()
        self._sent_bytes = 0
        self._epoch: str | None = None
        self._taken = self._stored = 0

    @property
    def unsent_frames(self) -> int:
        return sum(queued.batch.frames for queued in self._waiting if queued.sent_s is None)

    @property
    def all_stored(self) -> bool:
        return not self._waiting and not (self._sent and self._sent[-1].position > self._stored)

    def add(self, batch: Batch, now_s: float) -> None:
        if batch.pieces:
            queued = QueuedBatch(batch, now_s, len(encode(batch)))
            self._waiting.append(queued)
            self.waiting_bytes += queued.size_bytes
        while self.waiting_bytes + self._sent_bytes > self.capacity_bytes:
            if self._sent:
                self._sent_bytes -= self._sent.popleft().size_bytes
            else:
                self.give_up(self._waiting[0])

    def next(self, now_s: float) -> QueuedBatch | None:
        """Returns the oldest waiting batch, which stays until it is `taken` or given up."""
        while self._waiting and now_s - self._waiting[0].made_s > limits.BATCH_AGE_S:
            self.give_up(self._waiting[0])
        return self._waiting[0] if self._waiting else None

    def taken(self, queued: QueuedBatch, receipt: Receipt, now_s: float) -> None:
        """Notes a receipt. Those of heartbeats count too, since they tell what is stored."""
        self._taken += 1
        if self._remove(queued):
            queued.sent_s, queued.position = now_s, self._taken
            self._sent.append(queued)
            self._sent_bytes += queued.size_bytes
        if self._epoch not in (None, receipt.epoch):
            self.send_again()
        self._epoch, self._stored = receipt.epoch, self._taken - receipt.backlog
        while self._sent and self._is_done_with(self._sent[0], now_s):
            self._sent_bytes -= self._sent.popleft().size_bytes

    def give_up(self, queued: QueuedBatch) -> None:
        if self._remove(queued) and queued.sent_s is None:
            self.dropped_frames += queued.batch.frames

    def send_again(self) -> None:
        self._waiting.extendleft(reversed(self._sent))
        self._sent.clear()
        self.waiting_bytes += self._sent_bytes
        self._sent_bytes, self._epoch = 0, None

    def _remove(self, queued: QueuedBatch) -> bool:
        if not self._waiting or self._waiting[0] is not queued:
            return False
        self.waiting_bytes -= self._waiting.popleft().size_bytes
        return True

    def _is_done_with(self, queued: QueuedBatch, now_s: float) -> bool:
        return queued.position <= self._stored and now_s - (queued.sent_s or 0) > RESEND_S
