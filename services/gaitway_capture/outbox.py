"""The batches that a camera has yet to send, or may have to send again."""

from collections import deque
from collections.abc import Iterable
from dataclasses import dataclass

from gaitway import limits
from gaitway.streams.batch import Batch, encode
from gaitway.streams.transport import Receipt
from gaitway_capture.buffer_file import RESERVED_BYTES, BufferFile, size_in_file

RESEND_S = 30.0


@dataclass(eq=False)
class QueuedBatch:
    """Times are monotonic. `position` is how many batches the server had taken with this one.

    row: where the batch is in the buffer file, while it is there.
    is_inherited: whether an earlier agent made it.
    """

    batch: Batch
    made_s: float
    size_bytes: int = 0
    sent_s: float | None = None
    position: int = 0
    row: int | None = None
    is_inherited: bool = False


class Outbox:
    """Keeps what was sent for 30 s, and beyond that until the server has stored it.

    Past `capacity_bytes` it drops the oldest: first copies of sent batches, then unsent ones.
    Each batch is also in `file` until it is stored, and the outbox starts with those in it.
    """

    def __init__(self, capacity_bytes: int, file: BufferFile | None = None) -> None:
        self.capacity_bytes = capacity_bytes - (RESERVED_BYTES if file else 0)
        self.waiting_bytes = 0
        self.dropped_frames = 0
        self._waiting: deque[QueuedBatch] = deque()
        self._sent: deque[QueuedBatch] = deque()
        self._sent_bytes = 0
        self._epoch: str | None = None
        self._taken = self._stored = 0
        self._file = file
        for row, made_s, batch in file.batches() if file else ():
            size_bytes = size_in_file(encode(batch))
            self._append(QueuedBatch(batch, made_s, size_bytes, row=row, is_inherited=True))

    @property
    def unsent_frames(self) -> int:
        return sum(queued.batch.frames for queued in self._waiting if queued.sent_s is None)

    @property
    def frames_in_file(self) -> int:
        return sum(each.batch.frames for each in (*self._sent, *self._waiting) if each.row)

    @property
    def all_stored(self) -> bool:
        return not self._waiting and not (self._sent and self._sent[-1].position > self._stored)

    def add(self, batch: Batch, now_s: float) -> None:
        if not batch.pieces:
            return
        data = encode(batch)
        queued = QueuedBatch(batch, now_s, size_in_file(data) if self._file else len(data))
        self._append(queued)
        if self._file and self._waiting:
            queued.row = self._file.add(data, now_s)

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
        self._remove_from_file(each for each in self._sent if each.position <= self._stored)
        while self._sent and self._is_done_with(self._sent[0], now_s):
            self._sent_bytes -= self._sent.popleft().size_bytes

    def give_up(self, queued: QueuedBatch) -> None:
        self._remove_from_file([queued])
        if self._remove(queued) and queued.sent_s is None:
            self.dropped_frames += queued.batch.frames

    def send_again(self) -> None:
        self._waiting.extendleft(reversed(self._sent))
        self._sent.clear()
        self.waiting_bytes += self._sent_bytes
        self._sent_bytes, self._epoch = 0, None

    def note_time(self) -> None:
        if self._file:
            self._file.note_time()

    def clear_file(self, *, keep_inherited: bool = False) -> None:
        everything = (*self._sent, *self._waiting)
        self._remove_from_file(b for b in everything if not (keep_inherited and b.is_inherited))

    def _append(self, queued: QueuedBatch) -> None:
        self._waiting.append(queued)
        self.waiting_bytes += queued.size_bytes
        while self.waiting_bytes + self._sent_bytes > self.capacity_bytes:
            if self._sent:
                self._remove_from_file([self._sent[0]])
                self._sent_bytes -= self._sent.popleft().size_bytes
            else:
                self.give_up(self._waiting[0])

    def _remove_from_file(self, batches: Iterable[QueuedBatch]) -> None:
        saved = {queued.row: queued for queued in batches if queued.row}
        if self._file and saved:
            self._file.remove(saved.keys())
        for queued in saved.values():
            queued.row = None

    def _remove(self, queued: QueuedBatch) -> bool:
        if not self._waiting or self._waiting[0] is not queued:
            return False
        self.waiting_bytes -= self._waiting.popleft().size_bytes
        return True

    def _is_done_with(self, queued: QueuedBatch, now_s: float) -> bool:
        return queued.position <= self._stored and now_s - (queued.sent_s or 0) > RESEND_S
