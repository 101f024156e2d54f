"""Routes that ask who a recording shows."""

from typing import Annotated, Any

from anyio import to_thread
from fastapi import APIRouter, Query, Response
from pydantic_core import to_json

from gaitway import limits
from gaitway.documents.base import Label
from gaitway.recognition import Method, Result, Signature, Verdict, measure
from gaitway.store import audit, subjects
from gaitway.store.keys import Caller
from gaitway.store.subjects import Member
from gaitway.walk import Walk
from gaitway.web.access import Operator
from gaitway.web.follower import Follower, Mirror
from gaitway.web.service import Context, Shared
from gaitway.web.uploads import RECORDING_IN_OPENAPI, Passes, Recording

router = APIRouter(tags=["matching"])

_EXAMPLE = {
    "verdict": "match",
    "subject": "ada",
    "method": "fused",
    "gallery_revision": 41,
    "model_version": 7,
    "candidates": [
        {"subject": "ada", "name": "Ada", "distance": 0.02, "cues": {"body": 0.0, "gait": 0.04}}
    ],
    "left_out": 0,
}
_DOCUMENTED: dict[str, Any] = {
    "response_model": Result,
    "responses": {200: {"content": {"application/json": {"example": _EXAMPLE}}}},
    "openapi_extra": RECORDING_IN_OPENAPI,
}


@router.post("/match", **_DOCUMENTED)
async def match(
    caller: Operator,
    context: Shared,
    recording: Recording,
    top: Annotated[int, Query(ge=1, le=limits.TOP, description="Candidates to list.")] = 10,
    method: Method = Method.FUSED,
) -> Response:
    """Who is this? Several files are taken as passes of one person. Nothing of them is stored.

    A walk from which nobody can be recognised gets `unusable`; an unreadable file gets 422.
    """
    passes = await recording.make_of_each_pass(_signature)
    return await to_thread.run_sync(_answer, context, caller, passes, method, top, None)


@router.post("/subjects/{subject}/verify", **_DOCUMENTED)
async def verify(
    caller: Operator,
    context: Shared,
    subject: Label,
    recording: Recording,
    method: Method = Method.FUSED,
) -> Response:
    """Is this that subject? The result has that one candidate."""
    passes = await recording.make_of_each_pass(_signature)
    return await to_thread.run_sync(_answer, context, caller, passes, method, 1, subject)


def _signature(walk: Walk, _name: str) -> Signature:
    return measure(walk)


def _answer(
    context: Context,
    caller: Caller,
    passes: Passes[Signature],
    method: Method,
    top: int,
    claimed: str | None,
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
    return Response(to_json(result, inf_nan_mode="null"), media_type="application/json")
