"""A worker's state for one camera whose stream it has leased."""

import time
from collections import deque
from collections.abc import Sequence
from datetime import UTC, datetime

from msgspec.structs import asdict

from gaitway.errors import GaitwayError
from gaitway.store.cameras import Health, Rejection
from gaitway.streams.batch import Batch, Setup, decode
from gaitway.streams.transport import Entry
from gaitway_features.assembly import Assembler, Passage

_HEAD_BYTES = 64
_OLDEST_ENTRY_S = 365 * 24 * 3600


class Camera:
    def __init__(self, name: str) -> None:
        self.name = name
        self.assembler = Assembler(name)
        self.closed: deque[Passage] = deque()
        self.rejections: list[Rejection] = []
        self._unacknowledged: deque[tuple[int, str]] = deque()
        self._serial = 0
        self._newest: tuple[Batch, float] | None = None
        self._last_frame_s: float | None = None
        self._kinds: set[str] = set()

    def take(self, entries: Sequence[Entry], now_s: float) -> int:
        """Decodes and assembles stream entries, and returns how many frames they held."""
        frames, wall_s = 0, time.time()
        for entry in entries:
            self._serial += 1
            self._unacknowledged.append((self._serial, entry.id))
            # Whoever writes to Redis may choose an entry's id, and with it its time.
            received_s = min(max(entry.received_s, wall_s - _OLDEST_ENTRY_S), wall_s)
            try:
                batch = decode(entry.data)
            except GaitwayError as error:
                self._reject(entry, received_s, str(error))
                continue
            self.closed += self.assembler.add(batch, received_s, self._serial, now_s)
            self._note(batch, received_s - batch.waited_s)
            frames += batch.frames
        return frames

    def settled(self) -> list[str]:
        """Returns the entries before the first that an open track needs. Store `closed` first.

        Only such a prefix is acknowledged, so a stream's length tells its camera what is stored.
        """
        needed = (track.unstored_from for track in self.assembler.tracks)
        first_needed = min(filter(None, needed), default=self._serial + 1)
        ids = []
        while self._unacknowledged and self._unacknowledged[0][0] < first_needed:
            ids.append(self._unacknowledged.popleft()[1])
        return ids

    def new_health(self) -> Health | None:
        """Returns the camera's health, if it has been heard since the last call."""
        if self._newest is None:
            return None
        (batch, made_s), self._newest = self._newest, None
        frame_s = self._last_frame_s
        return Health(
            self.name,
            heard_at=datetime.now(UTC),
            last_frame_at=None if frame_s is None else datetime.fromtimestamp(frame_s, UTC),
            kinds=sorted(batch.kinds or self._kinds),
            fps=batch.fps,
            problem=batch.problem,
            clock_error_s=None if batch.wall_s is None else round(batch.wall_s - made_s, 1),
            dropped_frames=batch.dropped_frames,
            **asdict(batch.setup or Setup()),
        )

    def _note(self, batch: Batch, made_s: float) -> None:
        self._newest = batch, made_s
        for piece in batch.pieces:
            self._kinds.update(piece.kinds)
            if piece.times_s:
                self._last_frame_s = made_s

    def _reject(self, entry: Entry, received_s: float, reason: str) -> None:
        at = datetime.fromtimestamp(received_s, UTC)
        storable = reason.replace("\0", "")
        head = entry.data[:_HEAD_BYTES]
        self.rejections.append(Rejection(self.name, entry.id, at, storable, len(entry.data), head))
