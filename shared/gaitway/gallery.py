"""A gallery in memory, which recognises as the server does but needs none."""

from collections.abc import Callable, Iterator, Sequence
from copy import copy
from dataclasses import replace
from functools import partial
from pathlib import Path

from gaitway.errors import GaitwayError, InvalidInputError, NotFoundError, UnusableWalkError
from gaitway.measured import (
    Measured,
    Pass,
    Samples,
    by_subject,
    fit_passes,
    measure_passes,
    no_samples,
)
from gaitway.parallel import parallel_map
from gaitway.recognition import (
    Doubt,
    Expectation,
    Index,
    Method,
    Quality,
    Result,
    Signature,
    measure,
    measure_enrolled,
)
from gaitway.recognition.index import DEFAULT_FALSE_ALARM_RATE
from gaitway.recognition.model import MOST_WALKS
from gaitway.recordings import read_walks
from gaitway.recordings.reading import Source
from gaitway.walk import Walk

Recording = Source | Walk | list[Walk] | Measured
"""A file's path or content, or what `read_walks` or `measure_file` made of one."""
Reader = Callable[[Path], list[Walk]]


class Gallery:
    """Enrols walks and matches others. A method is fitted at its first match after a change."""

    def __init__(self, false_alarm_rate: float = DEFAULT_FALSE_ALARM_RATE) -> None:
        if not 0 < false_alarm_rate < 1:
            raise InvalidInputError(
                f"The false-alarm rate is {false_alarm_rate}; give a share between 0 and 1, such"
                " as 0.01."
            )
        self.false_alarm_rate = false_alarm_rate
        self._passes: dict[str, dict[str, Pass]] = {}
        self._settled: set[tuple[str, str]] = set()
        self._indexes: dict[Method, Index] = {}
        self._revision = 0

    @property
    def subjects(self) -> list[str]:
        return list(self._passes)

    def enroll(
        self, subject: str, recording: Recording, *, camera: str | None = None
    ) -> list[Quality]:
        """Enrols each usable pass. It raises if there is none, or if a file shows several people.

        A subject holds a walk once. The same frames with other times or another camera replace
        the earlier ones.

        camera: the name of the camera that made the recording.
        """
        if not (isinstance(subject, str) and subject):
            raise InvalidInputError(f"The subject is {subject!r}; give an id as text, like '7'.")
        measured = _measured(recording, measure_enrolled).at(_checked(camera))
        if not measured.passes:
            raise measured.refusals[0]
        if not isinstance(recording, Measured | list):
            measured.require_one_person(Index())
        own = self._passes.setdefault(subject, {})
        for each in measured.passes:
            held = own.get(each.digest)
            if held and each.signature.camera is None:
                each = replace(each, signature=each.signature.at(held.signature.camera))
            if held is None or _facts(held.signature) != _facts(each.signature):
                own[each.digest] = each
                self._note_change()
        return [signature.quality for signature in measured.signatures]

    def doubt(self, subject: str, method: Method | str = Method.FUSED) -> Doubt | None:
        """Returns the doubt about a subject whose walks are unlike each other, if there is one.

        Its groups list each walk by its `digest()`. Every method gives the same answer, so name
        the one that you match by, to spare a fit.
        """
        self._require(subject)
        return self._index(Method(method)).doubt(subject)

    def settle(self, subject: str) -> None:
        """Declares that all of the subject's present walks show one person."""
        self._require(subject)
        self._settled |= {(subject, digest) for digest in self._passes[subject]}
        self._note_change()

    def remove(self, subject: str) -> None:
        self._require(subject)
        self._settled -= {(subject, digest) for digest in self._passes.pop(subject)}
        self._note_change()

    def match(
        self,
        recording: Recording,
        method: Method | str = Method.FUSED,
        top: int = 10,
        claimed: str | None = None,
        *,
        camera: str | None = None,
    ) -> Result:
        """Says who is walking or, with `claimed`, only whether it is that subject."""
        if method not in list(Method):
            raise InvalidInputError(f"There is no method {method!r}. Use {', '.join(Method)}.")
        if top < 1:
            raise InvalidInputError(f"top is {top}; ask for 1 candidate or more.")
        if claimed is not None:
            self._require(claimed)
        probe, method = _measured(recording, no_samples).at(_checked(camera)), Method(method)
        result = probe.match(self._index(method), method, top, self.false_alarm_rate, claimed)
        return replace(result, gallery_revision=self._revision, model_version=self._revision)

    def expectations(self, method: Method | str = Method.FUSED) -> list[Expectation]:
        """Returns the errors to expect of the method, for each kind of walk that is enrolled."""
        expected = self._index(Method(method)).expectations(self.false_alarm_rate)
        return [each for each in expected if each.method == method]

    def _index(self, method: Method) -> Index:
        if method not in self._indexes:
            held = [(subject, p) for subject, own in self._passes.items() for p in own.values()]
            index = Index(fit_passes(held, [method]))
            index.put(by_subject(held, self._settled))
            self._indexes[method] = index
        return self._indexes[method]

    def _require(self, subject: str) -> None:
        if subject not in self._passes:
            raise NotFoundError(f"No subject {subject!r} is enrolled.")

    def _note_change(self) -> None:
        self._indexes.clear()
        self._revision += 1


def measure_files(paths: Sequence[Path], read: Reader, *, enrolling: bool) -> Iterator[Measured]:
    """Measures the files in order, on all cores where that is quicker."""
    # A fit uses at most `MOST_WALKS` walks. With far more files, rereading those few is quicker.
    sample_now = enrolling and len(paths) <= 2 * MOST_WALKS
    return parallel_map(partial(measure_file, read=read, sample_now=sample_now), paths)


def measure_file(path: Path, read: Reader = read_walks, *, sample_now: bool = True) -> Measured:
    """Measures a file's passes. An unreadable file is returned as a refusal, and does not raise.

    sample_now: False saves half the time and most of the memory, but a fit that chooses this
        recording has to read it again.
    """
    try:
        walks = read(path)
    except GaitwayError as refusal:
        return Measured([], [copy(refusal)])  # The traceback would keep the file alive.
    if sample_now:
        return measure_passes(walks)
    return measure_passes(
        walks, lambda walk: (measure(walk), partial(_sample_again, path, read, walks.index(walk)))
    )


def _sample_again(path: Path, read: Reader, number: int) -> bytes:
    return measure_enrolled(read(path)[number])[1]


def _checked(camera: str | None) -> str | None:
    if not isinstance(camera, str | None):
        raise InvalidInputError(f"The camera is {camera!r}; give its name as text, like '090'.")
    return camera or None


def _facts(signature: Signature) -> tuple[Quality, str | None]:
    return signature.quality, signature.camera


def _measured(recording: Recording, take: Callable[[Walk], tuple[Signature, Samples]]) -> Measured:
    if isinstance(recording, Measured):
        return recording
    if isinstance(recording, Walk | list):
        return measure_passes([recording] if isinstance(recording, Walk) else recording, take)
    try:
        walks = read_walks(recording)
    except UnusableWalkError as refusal:
        return Measured([], [refusal])
    return measure_passes(walks, take)
