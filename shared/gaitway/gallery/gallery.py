"""Enrols and matches walks in memory."""

from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Self

from gaitway.errors import InvalidInputError, NotFoundError
from gaitway.gallery.measuring import Recording, measure_recording
from gaitway.gallery.members import Member, Row
from gaitway.measured import Measured, Pass, by_subject, fit_passes
from gaitway.recognition import Doubt, Expectation, Index, Method, Quality, Result
from gaitway.recognition.index import DEFAULT_FALSE_ALARM_RATE


class Gallery:
    """Enrols walks and matches others. A method is fitted at its first match after a change.

    `camera`, where a method takes it, is the name of the camera that made the recording.
    """

    def __init__(self, false_alarm_rate: float = DEFAULT_FALSE_ALARM_RATE) -> None:
        if not 0 < false_alarm_rate < 1:
            raise InvalidInputError(
                f"The false-alarm rate is {false_alarm_rate}; give a share between 0 and 1, such"
                " as 0.01."
            )
        self.false_alarm_rate = false_alarm_rate
        self._members: dict[str, Member] = {}
        self._removals: list[Row] = []
        self._indexes: dict[Method, Index] = {}
        self._revision = 0

    @classmethod
    def load(cls, file: str | PathLike[str]) -> Self:
        """Reads what `save` or `gaitway backup` wrote, in this release or an earlier one."""
        from gaitway.gallery import saving  # It loads the store's libraries, which takes a while.

        saved = saving.load(Path(file))
        gallery = cls(saved.false_alarm_rate)
        gallery._members, gallery._removals = saved.members, saved.removals
        return gallery

    def save(self, file: str | PathLike[str]) -> None:
        """Writes the subjects and their walks' frames as a backup, which is not encrypted."""
        from gaitway.gallery import saving

        saving.save(saving.Saved(self._members, self.false_alarm_rate, self._removals), Path(file))

    @property
    def subjects(self) -> list[str]:
        return list(self._members)

    def enroll(
        self, subject: str, recording: Recording, *, camera: str | None = None
    ) -> list[Quality]:
        """Enrols each usable pass. It raises if there is none, or if a file shows several people.

        A subject holds a walk once. Enrolling it again corrects its times or its camera.
        """
        if not (isinstance(subject, str) and subject):
            raise InvalidInputError(f"The subject is {subject!r}; give an id as text, like '7'.")
        measured = measure_recording(recording, enrolling=True).at(_checked(camera))
        if not measured.passes:
            raise measured.refusals[0]
        if not isinstance(recording, Measured | list):
            measured.require_one_person(Index())
        own = self._members.setdefault(subject, Member()).passes
        for offered in measured.passes:
            held = own.get(offered.digest)
            if (kept := _corrected(held, offered) if held else offered) is not held:
                own[offered.digest] = kept
                self._note_change()
        return [signature.quality for signature in measured.signatures]

    def doubt(self, subject: str, method: Method | str = Method.FUSED) -> Doubt | None:
        """Returns the doubt about a subject whose walks are unlike each other, if there is one.

        Its groups list each walk by its `digest()`. Every method gives the same answer, so name
        the one that you match by, to spare a fit.
        """
        self._member(subject)
        return self._index(_method_named(method)).doubt(subject)

    def settle(self, subject: str) -> None:
        """Declares that all of the subject's present walks show one person."""
        member = self._member(subject)
        member.settled.update(member.passes)
        self._note_change()

    def remove(self, subject: str) -> None:
        self._member(subject)
        del self._members[subject]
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
        method = _method_named(method)
        if top < 1:
            raise InvalidInputError(f"top is {top}; ask for 1 candidate or more.")
        if claimed is not None:
            self._member(claimed)
        probe = measure_recording(recording, enrolling=False).at(_checked(camera))
        index = self._index(method)
        result = probe.match(index, method, top, self.false_alarm_rate, claimed)
        named = tuple(
            replace(each, name=self._members[each.subject].record.get("name"))
            for each in result.candidates
        )
        revision = self._revision
        return replace(result, candidates=named, gallery_revision=revision, model_version=revision)

    def expectations(self, method: Method | str = Method.FUSED) -> list[Expectation]:
        """Returns the errors to expect of the method, for each kind of walk that is enrolled."""
        expected = self._index(_method_named(method)).expectations(self.false_alarm_rate)
        return [each for each in expected if each.method == method]

    def _index(self, method: Method) -> Index:
        if method not in self._indexes:
            members = self._members.items()
            held = [(subject, each) for subject, own in members for each in own.passes.values()]
            settled = {(subject, digest) for subject, own in members for digest in own.settled}
            index = Index(fit_passes(held, [method]))
            index.put(by_subject(held, settled))
            self._indexes[method] = index
        return self._indexes[method]

    def _member(self, subject: str) -> Member:
        if subject not in self._members:
            raise NotFoundError(f"No subject {subject!r} is enrolled.")
        return self._members[subject]

    def _note_change(self) -> None:
        self._indexes.clear()
        self._revision += 1


def _method_named(method: Method | str) -> Method:
    if method not in list(Method):
        raise InvalidInputError(f"There is no method {method!r}. Use {', '.join(Method)}.")
    return Method(method)


def _checked(camera: str | None) -> str | None:
    if not isinstance(camera, str | None):
        raise InvalidInputError(f"The camera is {camera!r}; give its name as text, like '090'.")
    return camera or None


def _corrected(held: Pass, offered: Pass) -> Pass:
    """Returns `held` itself unless the same walk is offered with other times or another camera."""
    camera = offered.signature.camera or held.signature.camera
    kept = held if held.signature.quality == offered.signature.quality else offered
    if kept.signature.camera == camera:
        return kept
    return replace(kept, signature=kept.signature.at(camera))
