"""A gallery in memory: the server's recognition with no server."""

from dataclasses import replace
from os import PathLike
from pathlib import Path

from gaitway.errors import ConflictError, UnusableWalkError
from gaitway.recognition import (
    Enrolled,
    Index,
    Method,
    Quality,
    Result,
    Signature,
    Verdict,
    fit,
    measure,
    take_samples,
)
from gaitway.recordings import read_walks
from gaitway.walk import Walk

Recording = str | PathLike[str] | bytes | Walk | list[Walk]
"""A file's path or content, or what `read_walks` made of one."""


class Gallery:
    """Enrol walks, then match others. It fits itself at the first match after a change."""

    def __init__(self, false_alarm_rate: float = 0.01) -> None:
        self.false_alarm_rate = false_alarm_rate
        self._walks: dict[Enrolled, tuple[Signature, bytes]] = {}
        self._owners: dict[str, str] = {}
        self._index: Index | None = None
        self._fits = 0

    def enroll(self, subject: str, recording: Recording) -> list[Quality]:
        """Enrols each pass in the recording; a walk that is already there is kept once."""
        walks = {walk.digest(): walk for walk in _walks_of(recording)}
        for digest in walks:
            if (owner := self._owners.get(digest, subject)) != subject:
                raise ConflictError(f"This walk is already enrolled as {owner!r}.")
        signatures = {digest: measure(walk) for digest, walk in walks.items()}
        for digest, signature in signatures.items():
            enrolled = Enrolled(subject, digest, signature.quality.kinds)
            self._walks[enrolled] = signature, take_samples(walks[digest])
            self._owners[digest] = subject
        self._index = None
        return [signature.quality for signature in signatures.values()]

    def match(
        self,
        recording: Recording,
        method: Method | str = Method.FUSED,
        top: int = 10,
        claimed: str | None = None,
    ) -> Result:
        """Who is walking? With `claimed`, only whether it is that subject."""
        method = Method(method)
        try:
            probe = [measure(walk) for walk in _walks_of(recording)]
        except UnusableWalkError as error:
            result = Result(Verdict.UNUSABLE, reason=str(error), method=method)
        else:
            result = self.index.match(probe, method, top, self.false_alarm_rate, claimed)
        return replace(result, gallery_revision=len(self._walks), model_version=self._fits)

    @property
    def index(self) -> Index:
        if self._index is None:
            self._index = Index(fit(list(self._walks), self._walks.__getitem__))
            self._index.add((walk.subject, stored[0]) for walk, stored in self._walks.items())
            self._fits += 1
        return self._index


def _walks_of(recording: Recording) -> list[Walk]:
    if isinstance(recording, Walk):
        return [recording]
    if isinstance(recording, list):
        return recording
    return read_walks(recording if isinstance(recording, bytes) else Path(recording))
