"""Asks the index whether a subject's walks are all one person's. No doubt is stored."""

from collections.abc import Sequence

from gaitway.errors import SeveralPeopleError
from gaitway.recognition import Doubts
from gaitway.runtime.replica import GalleryReplica, ReplicaSync
from gaitway.runtime.service import Context
from gaitway.store import subjects, walks
from gaitway.store.keys import Caller
from gaitway.store.subjects import SubjectRef
from gaitway.store.walks import PreparedWalk
from gaitway.web.uploads import Passes


def doubted_ids(context: Context, caller: Caller) -> list[str]:
    sync = context.shared(ReplicaSync)
    return sync.ask(caller.gallery_revision, lambda replica: replica.index.doubted())


def about_offered(
    context: Context, caller: Caller, subject: SubjectRef, offered: Sequence[PreparedWalk]
) -> list[Doubts]:
    """Returns the doubts about each walk. A stored copy of one is not counted beside it."""
    with context.database.read() as connection:
        uid = subjects.find_uid(connection, subject.id) or ""  # It may be about to be created.
        stored = dict(walks.signatures(connection, [uid])).get(uid, [])
        copies = {copy.id for walk in offered if (copy := walks.stored_copy(connection, uid, walk))}
    held = [walk for walk in stored if walk.id not in copies]

    def doubts(replica: GalleryReplica) -> list[Doubts]:
        signatures = [walk.signature for walk in offered]
        return replica.index.doubts(subject.id, signatures, held, replica.policy.false_alarm_rate)

    return context.shared(ReplicaSync).ask(caller.gallery_revision, doubts)


def require_one_person_per_file(
    context: Context, caller: Caller, passes: Passes[PreparedWalk]
) -> None:
    def check(replica: GalleryReplica) -> None:
        for label, numbered in passes.files:
            try:
                replica.index.require_one_person({n: w.signature for n, w in numbered.items()})
            except SeveralPeopleError as error:
                raise SeveralPeopleError(f"{label}: {error}" if label else str(error)) from None

    context.shared(ReplicaSync).ask(caller.gallery_revision, check)
