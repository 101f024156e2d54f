"""Routes that ask who a recording shows."""

from dataclasses import replace
from functools import partial
from typing import Annotated

from fastapi import APIRouter, Query

from gaitway import limits
from gaitway.documents.base import Label
from gaitway.recognition import Method, Result, Signature, Verdict, refused
from gaitway.recognition.results import Cause
from gaitway.runtime.replica import GalleryReplica, ReplicaSync
from gaitway.runtime.service import Context, Shared
from gaitway.store import audit, remeasuring, subjects
from gaitway.store.keys import Caller
from gaitway.web.access import Operator
from gaitway.web.recording_schemas import RECORDING_IN_OPENAPI
from gaitway.web.uploads import Passes, Uploaded

router = APIRouter(tags=["matching"])

ChosenMethod = Annotated[Method, Query(description="How walks are compared.")]


@router.post("/match", openapi_extra=RECORDING_IN_OPENAPI)
async def match(
    caller: Operator,
    context: Shared,
    upload: Uploaded,
    method: ChosenMethod = Method.FUSED,
    top: Annotated[int, Query(ge=1, le=limits.TOP, description="Candidates to list.")] = 10,
) -> Result:
    """Who is this? Several files are taken as passes of one person. Nothing of them is stored.

    A walk from which nobody can be recognised gets `unusable`; an unreadable file gets 422.
    """
    identify = partial(_match_and_audit, context, caller, method, top, None)
    return await upload.answer_probe(method, identify)


@router.post("/subjects/{subject}/verify", openapi_extra=RECORDING_IN_OPENAPI)
async def verify(
    caller: Operator,
    context: Shared,
    subject: Label,
    upload: Uploaded,
    method: ChosenMethod = Method.FUSED,
) -> Result:
    """Is this that subject? The result has that one candidate."""
    compare = partial(_match_and_audit, context, caller, method, 1, subject)
    return await upload.answer_probe(method, compare)


def _upgrade_progress(context: Context) -> str:
    with context.database.read() as connection:
        left = remeasuring.count_outdated(connection)
    step = (
        f"Walks still to measure again: {left:,}. The candidates may lack their subjects."
        if left
        else "All are measured, and the model is being fitted."
    )
    return f"Nobody is named until Gaitway has taken over an earlier release's walks. {step}"


def _match_and_audit(
    context: Context,
    caller: Caller,
    method: Method,
    top: int,
    claimed: str | None,
    passes: Passes[Signature],
) -> Result:
    def search(replica: GalleryReplica) -> tuple[Result, str | None]:
        """Returns the result, and the uid of the subject whom it is about."""
        if claimed is not None and claimed not in replica.members:
            raise subjects.no_such_subject(claimed)
        if passes.usable:
            result = replica.match(passes.usable, method, top, claimed)
        else:
            result = replica.stamp(refused(passes.refusals[0], method))
        if replica.awaits_refit and result.verdict == Verdict.UNKNOWN:
            result = replace(result, reason=_upgrade_progress(context), cause=Cause.UNSURE)
        member = replica.members.get(claimed or result.subject or "")
        return result, member.uid if member else None

    result, uid = context.shared(ReplicaSync).ask(caller.gallery_revision, search)
    action = "match" if claimed is None else "verify"
    audit.note(context.database, caller, action, uid, verdict=result.verdict)
    return replace(result, skipped=tuple(map(str, passes.refusals)))
