"""Keeps a process's index in step with the stored gallery."""

import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import Any, TypeVar

from prometheus_client import Gauge
from sqlalchemy import Connection

from gaitway.errors import NotReadyError, UnavailableError
from gaitway.recognition import Candidate, Index, Method, Result, Signature
from gaitway.runtime.service import Context, Job
from gaitway.store import models, policy, removals, replicas, state, subjects, walks
from gaitway.store.schema import in_batches, random_id

CATCH_UP_WAIT_S = 15
READY_WAIT_S = 2
REPORT_EVERY_S = 2

Answer = TypeVar("Answer")


class GalleryReplica:
    """The gallery at one revision, under one model."""

    def __init__(self, snapshot: Connection) -> None:
        current = state.read(snapshot)
        self.revision, self.model_version = current.revision, current.model_version
        self.policy = policy.read(snapshot)
        self.members = {member.id: member for member in subjects.changed_since(snapshot, -1)}
        self._ids = {member.uid: member.id for member in self.members.values()}
        self.awaits_refit = models.is_outdated(snapshot)
        self.index = Index(models.load(snapshot))
        self.index.put((self._ids[uid], own) for uid, own in walks.signatures(snapshot, None))

    def catch_up(self, snapshot: Connection) -> None:
        """Applies the changes since this revision, and keeps the model."""
        # Everything is read first, so that a lost connection leaves the replica as it was.
        revision, newest_policy = state.read(snapshot).revision, policy.read(snapshot)
        removed = removals.since(snapshot, self.revision)
        changed = subjects.changed_since(snapshot, self.revision)
        uids = [member.uid for member in changed]
        added = [own for batch in in_batches(uids) for own in walks.signatures(snapshot, batch)]
        for uid in (*removed, *uids):
            if (subject := self._ids.pop(uid, None)) is not None:
                self.index.remove(subject)
                del self.members[subject]
        for member in changed:
            self.members[member.id], self._ids[member.uid] = member, member.id
        self.index.put((self._ids[uid], own) for uid, own in added)
        self.revision, self.policy = revision, newest_policy

    def match(
        self, probe: Sequence[Signature], method: Method, top: int, claimed: str | None = None
    ) -> Result:
        result = self.index.match(probe, method, top, self.policy.false_alarm_rate, claimed)
        named = tuple(
            Candidate(each.subject, self.members[each.subject].name, each.distance, each.cues)
            for each in result.candidates
        )
        return self.stamp(result, candidates=named)

    def stamp(self, result: Result, **changes: Any) -> Result:
        """Returns the result with this replica's revision and model version."""
        changes |= {"gallery_revision": self.revision, "model_version": self.model_version}
        return replace(result, **changes)


class ReplicaSync:
    """Answers from a replica that is never older than the revision that a caller has seen.

    Changes to subjects are applied on demand. A new model needs a whole new replica, which a job
    builds while the old one goes on answering.
    """

    def __init__(self, context: Context) -> None:
        self._database = context.database
        self._id = random_id()
        self._editing = threading.Lock()
        self._edits = 0
        with self._database.snapshot(long=True) as snapshot:
            self._replica = GalleryReplica(snapshot)
        self._report()
        context.checks["index"] = self.check
        self.jobs = [
            Job("follow the gallery", self._follow, 0.2),
            Job("report the model in use", self._report, REPORT_EVERY_S, finish=self._unregister),
        ]
        for name, meaning, read in (
            ("gallery_revision", "The revision in memory.", lambda: self._replica.revision),
            ("model_version", "The model in use.", lambda: self._replica.model_version),
            ("subjects", "Subjects in memory.", lambda: len(self._replica.members)),
        ):
            Gauge(f"gaitway_{name}", meaning, registry=context.registry).set_function(read)

    def ask(self, revision: int, question: Callable[[GalleryReplica], Answer]) -> Answer:
        """Calls `question` on the replica once that has reached `revision`.

        Reads are optimistic: they run in parallel, and one that overlapped an edit is repeated
        under the lock.
        """
        with self._locked():
            self._catch_up_to(revision)
            replica, edits = self._replica, self._edits
        try:
            answer = question(replica)
            if self._edits == edits:
                return answer
        except Exception:
            if self._edits == edits:
                raise
        with self._locked():
            return question(self._replica)

    def subjects_by_kind(self) -> dict[str, int]:
        return self.ask(0, lambda replica: dict(replica.index.subjects_by_kind()))

    def check(self) -> None:
        """Fails while a long update of the index would hold requests up."""
        if not self._editing.acquire(timeout=READY_WAIT_S):
            raise NotReadyError("the index is catching up with the gallery")
        self._editing.release()

    @contextmanager
    def _locked(self) -> Iterator[None]:
        if not self._editing.acquire(timeout=CATCH_UP_WAIT_S):
            raise UnavailableError("The index is catching up with the gallery.")
        try:
            yield
        finally:
            self._editing.release()

    def _catch_up_to(self, revision: int, *, long: bool = False) -> None:
        if self._replica.revision < revision:
            self._edits += 1
            with self._database.snapshot(long=long) as snapshot:
                self._replica.catch_up(snapshot)

    def _follow(self) -> None:
        with self._database.read() as connection:
            current = state.read(connection)
        if current.model_version == self._replica.model_version:
            with self._locked():
                self._catch_up_to(current.revision, long=True)
        else:
            self._switch_model()

    def _switch_model(self) -> None:
        with self._database.snapshot(long=True) as snapshot:
            successor = GalleryReplica(snapshot)
        with self._locked(), self._database.snapshot(long=True) as snapshot:
            successor.catch_up(snapshot)
            self._replica = successor
        self._report()

    def _report(self) -> None:
        with self._database.write() as connection:
            replicas.report(connection, self._id, self._replica.model_version)

    def _unregister(self) -> None:
        with self._database.write() as connection:
            replicas.forget(connection, self._id)
