"""Routes that ask who a recording shows."""

from functools import partial
from typing import Annotated

import msgspec
from fastapi import APIRouter, Query, Response

from gaitway import limits
from gaitway.documents.base import Label
from gaitway.recognition import Method, Result, Signature, Verdict, measure
from gaitway.store import audit, subjects
from gaitway.store.keys import Caller
from gaitway.store.subjects import Member
from gaitway.walk import Walk
from gaitway.web.access import Operator
from gaitway.web.follower import Follower, Mirror
from gaitway.web.service import Context
from gaitway.web.uploads import RECORDING_IN_OPENAPI, Passes, Recording

router = APIRouter(tags=["matching"])


@router.post("/match", response_model=Result, openapi_extra=RECORDING_IN_OPENAPI)
async def match(
    caller: Operator,
    recording: Recording,
    top: Annotated[int, Query(ge=1, le=limits.TOP, description="Candidates to list.")] = 10,
    method: Method = Method.FUSED,
) -> Response:
    """Who is this? Several files are taken as passes of one person. Nothing of them is stored.

    A walk from which nobody can be recognised gets `unusable`; an unreadable file gets 422.
    """
    judge = partial(_answer, recording.context, caller, method, top, None)
    return await recording.answer(_signature, judge)


@router.post(
    "/subjects/{subject}/verify", response_model=Result, openapi_extra=RECORDING_IN_OPENAPI
)
async def verify(
    caller: Operator,
    subject: Label,
    recording: Recording,
    method: Method = Method.FUSED,
) -> Response:
    """Is this that subject? The result has that one candidate."""
    judge = partial(_answer, recording.context, caller, method, 1, subject)
    return await recording.answer(_signature, judge)


def _signature(walk: Walk, _name: str) -> Signature:
    return measure(walk)


def _answer(
    context: Context,
    caller: Caller,
    method: Method,
    top: int,
    claimed: str | None,
    passes: Passes[Signature],
) -> Response:
    def question(mirror: Mirror) -> tuple[Result, Member | None]:
        if claimed is not None and claimed not in mirror.members:
            raise subjects.no_such_subject(claimed)
        if passes.usable:
            result = mirror.match(passes.usable, method, top, claimed)
        else:
            reason = str(passes.refusals[0])
            result = mirror.stamp(Result(Verdict.UNUSABLE, reason=reason, method=method))
        return result, mirror.members.get(claimed or result.subject or "")

    result, member = context.shared(Follower).ask(caller.gallery_revision, question)
    action = "match" if claimed is None else "verify"
    audit.note(context.database, caller, action, member and member.uid, verdict=result.verdict)
    return Response(msgspec.json.encode(result), media_type="application/json")
