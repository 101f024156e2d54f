"""Groups one camera's tracks into passages: the tracks of one person going past once."""

from collections import Counter
from collections.abc import Collection, Sequence
from enum import StrEnum
from typing import NamedTuple

from gaitway import limits
from gaitway.continuity import END_FRAMES, continues
from gaitway.streams.batch import Batch, Piece
from gaitway_features.tracks import Track

LONGEST_BREAK_S = 1.5
"""A track that has been absent for longer has left."""

SILENCE_S = 3.0
"""After this long without a frame a walk is stored as it is, though more of it may yet come."""

IDLE_S = 120.0
"""After this long without a frame its tracks are freed."""


class Closing(StrEnum):
    ENDED = "ended"
    LEFT = "left"
    SILENCE = "silence"
    LENGTH = "length"


class Passage(NamedTuple):
    camera: str
    tracks: Sequence[Track]
    closing: Closing

    @property
    def pieces(self) -> list[Piece]:
        return [piece for track in self.tracks for piece in track.pieces.values()]


class _Moment(NamedTuple):
    run: str
    sensor_s: float
    server_s: float


class Assembler:
    """Holds a camera's open tracks, by run. Whoever takes a passage must store it."""

    def __init__(self, camera: str) -> None:
        self._camera = camera
        self._runs: dict[str, dict[str, Track]] = {}
        self._newest_start = self._newest_frame = _Moment("", 0.0, 0.0)

    @property
    def tracks(self) -> list[Track]:
        return [track for run in self._runs.values() for track in run.values()]

    def add(self, batch: Batch, received_s: float, serial: int, now_s: float) -> list[Passage]:
        """Returns the passages that the batch closes. `received_s` is on the server's clock."""
        origin_s = received_s - batch.waited_s - batch.sensor_s
        run = self._runs.setdefault(batch.run, {})
        for piece in batch.pieces:
            key = f"{self._camera}/{batch.run}/{piece.track}"
            if key not in run and piece.times_s:
                first_s = min(piece.times_s)
                started_s = self._kept_in_order(batch.run, first_s, origin_s + first_s)
                run[key] = Track(key, started_s - first_s, received_s, first_s=first_s)
            if track := run.get(key):
                track.add(piece, origin_s, serial, now_s)
                if (
                    batch.run != self._newest_frame.run
                    or track.last_s > self._newest_frame.sensor_s
                ):
                    self._newest_frame = _Moment(batch.run, track.last_s, track.last_seen_s)
        return self._close_finished(run, batch.sensor_s) + self._close_surplus(run)

    def close_silent(self, now_s: float, silence_s: float = SILENCE_S) -> list[Passage]:
        """Returns the passages that have fallen silent. The stream must have been read to its end.

        The tracks stay, since a track that resumes one of them may be on its way.
        """
        passages = []
        for run in self._runs.values():
            if not any(_has_waited(track, now_s, silence_s) for track in run.values()):
                continue
            for chain in _chains(list(run.values()), early=()):
                if all(now_s - track.heard_s >= silence_s for track in chain):
                    passages += self._passage(chain, Closing.SILENCE)
        self._runs = {
            name: kept
            for name, run in self._runs.items()
            if (kept := {key: track for key, track in run.items() if not _is_idle(track, now_s)})
        }
        return passages

    def _kept_in_order(self, run: str, first_s: float, started_s: float) -> float:
        """Delays a track's start, so that the walks of a fast replay keep their order, and those
        that followed each other do not overlap."""
        for before in (self._newest_start, self._newest_frame):
            if run == before.run and first_s > before.sensor_s:
                started_s = max(started_s, before.server_s + 0.001)
        self._newest_start = _Moment(run, first_s, started_s)
        return started_s

    def _close_finished(self, run: dict[str, Track], sensor_s: float) -> list[Passage]:
        going = [t for t in run.values() if not t.ended and sensor_s - t.last_s <= LONGEST_BREAK_S]
        if len(going) == len(run) and not any(_is_too_long([track]) for track in going):
            return []
        passages = []
        early = [track for track in going if track.frames < END_FRAMES]
        for chain in _chains(list(run.values()), early):
            if chain[-1] not in going:
                closing = Closing.ENDED if chain[-1].ended else Closing.LEFT
            elif (len(chain) == 1 or chain[-1] not in early) and _is_too_long(chain):
                closing = Closing.LENGTH
            else:
                continue
            passages += self._passage(chain, closing)
            for track in chain:
                del run[track.key]
        return passages

    def _close_surplus(self, run: dict[str, Track]) -> list[Passage]:
        """Bounds the memory of a camera whose clock stands still."""
        surplus = sorted(run.values(), key=lambda track: track.heard_s)[: -limits.BODIES]
        return [p for track in surplus for p in self._passage([run.pop(track.key)], Closing.LEFT)]

    def _passage(self, chain: Sequence[Track], closing: Closing) -> list[Passage]:
        """Returns the chain as one passage, or nothing if all of it has been stored already."""
        if all(track.unstored_from is None for track in chain):
            return []
        for track in chain:
            track.unstored_from = None
        return [Passage(self._camera, chain, closing)]


def _chains(tracks: Sequence[Track], early: Collection[Track]) -> list[list[Track]]:
    """Joins tracks end to start, but only where neither end has a second candidate."""
    successors = {
        lost: {found for found in tracks if _resumes(lost, found, early=found in early)}
        for lost in tracks
    }
    # After a short track, the next could also follow on from the one before. That is no conflict.
    links = [
        (lost, found)
        for lost, founds in successors.items()
        for found in founds.difference(*(successors[between] for between in founds))
    ]
    losts, founds = Counter(lost for lost, _ in links), Counter(found for _, found in links)
    following = {lost: found for lost, found in links if losts[lost] == founds[found] == 1}
    chains = [[track] for track in tracks if track not in following.values()]
    for chain in chains:
        while chain[-1] in following:
            chain.append(following[chain[-1]])
    return chains


def _resumes(lost: Track, found: Track, *, early: bool) -> bool:
    break_s = found.first_s - lost.last_s
    if lost.ended or not 0 < break_s <= LONGEST_BREAK_S:
        return False
    before, after = lost.tail, found.head
    return bool(before and after and continues(before, after, break_s, early=early))


def _is_too_long(chain: Sequence[Track]) -> bool:
    return (
        chain[-1].last_s - chain[0].first_s >= limits.LIVE_WALK_S
        or sum(track.frames for track in chain) >= limits.LIVE_WALK_FRAMES
    )


def _has_waited(track: Track, now_s: float, silence_s: float) -> bool:
    return track.unstored_from is not None and now_s - track.heard_s >= silence_s


def _is_idle(track: Track, now_s: float) -> bool:
    return track.unstored_from is None and now_s - track.heard_s > IDLE_S
