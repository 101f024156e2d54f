"""The batches that a camera has yet to send, or may have to send again."""

from collections import deque
from dataclasses import dataclass

from gaitway import limits
from gaitway.streams.batch import Batch, encode
from gaitway.streams.transport import Receipt

RESEND_S = 30.0


@dataclass(eq=False)
class Letter:
    """Times are monotonic. `position` counts all batches that the stream had taken by then."""

    batch: Batch
    made_s: float
    size_bytes: int = 0
    sent_s: float | None = None
    position: int = 0


class Outbox:
    """Keeps what was sent for 30 s, and beyond that until the server has stored it.

    Past `capacity_bytes` the oldest go: first the copies of what was sent, then the unsent.
    """

    def __init__(self, capacity_bytes: int) -> None:
        self.capacity_bytes = capacity_bytes
        self.waiting_bytes = 0
        self.dropped_frames = 0
        self._waiting: deque[Letter] = deque()
        self._sent: deque[Letter] = deque()
        self._sent_bytes = 0
        self._epoch: str | None = None
        self._taken = self._stored = 0

    @property
    def unsent_frames(self) -> int:
        return sum(letter.batch.frames for letter in self._waiting if letter.sent_s is None)

    @property
    def all_stored(self) -> bool:
        return not self._waiting and not (self._sent and self._sent[-1].position > self._stored)

    def add(self, batch: Batch, now_s: float) -> None:
        if batch.pieces:
            letter = Letter(batch, now_s, len(encode(batch)))
            self._waiting.append(letter)
            self.waiting_bytes += letter.size_bytes
        while self.waiting_bytes + self._sent_bytes > self.capacity_bytes:
            if self._sent:
                self._sent_bytes -= self._sent.popleft().size_bytes
            else:
                self.give_up(self._waiting[0])

    def next(self, now_s: float) -> Letter | None:
        """It stays in the outbox until it is `taken` or given up."""
        while self._waiting and now_s - self._waiting[0].made_s > limits.BATCH_AGE_S:
            self.give_up(self._waiting[0])
        return self._waiting[0] if self._waiting else None

    def taken(self, letter: Letter, receipt: Receipt, now_s: float) -> None:
        """Heartbeats are reported too: their receipts tell how far the server has got."""
        self._taken += 1
        if self._remove(letter):
            letter.sent_s, letter.position = now_s, self._taken
            self._sent.append(letter)
            self._sent_bytes += letter.size_bytes
        if self._epoch not in (None, receipt.epoch):
            self.send_again()
        self._epoch, self._stored = receipt.epoch, self._taken - receipt.backlog
        while self._sent and self._is_done_with(self._sent[0], now_s):
            self._sent_bytes -= self._sent.popleft().size_bytes

    def give_up(self, letter: Letter) -> None:
        if self._remove(letter) and letter.sent_s is None:
            self.dropped_frames += letter.batch.frames

    def send_again(self) -> None:
        self._waiting.extendleft(reversed(self._sent))
        self._sent.clear()
        self.waiting_bytes += self._sent_bytes
        self._sent_bytes, self._epoch = 0, None

    def _remove(self, letter: Letter) -> bool:
        if not self._waiting or self._waiting[0] is not letter:
            return False
        self.waiting_bytes -= self._waiting.popleft().size_bytes
        return True

    def _is_done_with(self, letter: Letter, now_s: float) -> bool:
        return letter.position <= self._stored and now_s - (letter.sent_s or 0) > RESEND_S
