"""Routes that ask who a recording shows."""

from functools import partial
from typing import Annotated

import msgspec
from anyio import to_thread
from fastapi import APIRouter, Request, Response
from pydantic import Field

from gaitway import limits
from gaitway.documents.base import Label
from gaitway.recognition import Method, Result, Signature, Verdict, measure
from gaitway.runtime.replica import GalleryReplica, ReplicaSync
from gaitway.runtime.service import Context
from gaitway.store import audit, subjects
from gaitway.store.keys import Caller
from gaitway.walk import Walk
from gaitway.web.access import Operator, Presumed, PresumedOperator
from gaitway.web.uploads import Passes, ReadingOptions, Upload

router = APIRouter(tags=["matching"])


class VerifyOptions(ReadingOptions):
    method: Method = Method.FUSED
    """How walks are compared."""


class MatchOptions(VerifyOptions):
    top: Annotated[int, Field(ge=1, le=limits.TOP)] = 10
    """Candidates to list."""


@router.post("/match", response_model=Result, openapi_extra=MatchOptions.in_openapi())
async def match(presumed: PresumedOperator, request: Request) -> Response:
    """Who is this? Several files are taken as passes of one person. Nothing of them is stored.

    A walk from which nobody can be recognised gets `unusable`; an unreadable file gets 422.
    """
    try:
        recording = Upload(request, options := MatchOptions.of(request))
        judge = partial(_identify, recording.context, presumed, options.method, options.top)
        return await recording.answer(partial(_signature, options.method), judge)
    except Exception:
        await to_thread.run_sync(presumed.confirm)  # A revoked key is told that, and nothing else.
        raise


@router.post(
    "/subjects/{subject}/verify", response_model=Result, openapi_extra=VerifyOptions.in_openapi()
)
async def verify(caller: Operator, subject: Label, request: Request) -> Response:
    """Is this that subject? The result has that one candidate."""
    recording = Upload(request, options := VerifyOptions.of(request))
    judge = partial(_answer, recording.context, caller, options.method, 1, subject)
    return await recording.answer(partial(_signature, options.method), judge)


def _signature(method: Method, walk: Walk, _name: str) -> Signature:
    return measure(walk, [method])


def _identify(
    context: Context, presumed: Presumed, method: Method, top: int, passes: Passes[Signature]
) -> Response:
    """Usually one statement checks the key, checks that the answer is fresh, and audits it."""
    caller, question = presumed.caller, partial(_judge, passes, method, top, None)
    result, uid = context.shared(ReplicaSync).ask(caller.gallery_revision, question)
    if audit.note_if_current(
        context.database, caller, result.gallery_revision, "match", uid, verdict=result.verdict
    ):
        return _as_json(result)
    return _answer(context, presumed.confirm(), method, top, None, passes)


def _answer(
    context: Context,
    caller: Caller,
    method: Method,
    top: int,
    claimed: str | None,
    passes: Passes[Signature],
) -> Response:
    """For a caller whose key has just been checked."""
    question = partial(_judge, passes, method, top, claimed)
    result, uid = context.shared(ReplicaSync).ask(caller.gallery_revision, question)
    action = "match" if claimed is None else "verify"
    audit.note(context.database, caller, action, uid, verdict=result.verdict)
    return _as_json(result)


def _judge(
    passes: Passes[Signature],
    method: Method,
    top: int,
    claimed: str | None,
    replica: GalleryReplica,
) -> tuple[Result, str | None]:
    """The result, and the uid of the subject whom it is about."""
    if claimed is not None and claimed not in replica.members:
        raise subjects.no_such_subject(claimed)
    if passes.usable:
        result = replica.match(passes.usable, method, top, claimed)
    else:
        reason = str(passes.refusals[0])
        result = replica.stamp(Result(Verdict.UNUSABLE, reason=reason, method=method))
    member = replica.members.get(claimed or result.subject or "")
    return result, member.uid if member else None


def _as_json(result: Result) -> Response:
    return Response(msgspec.json.encode(result), media_type="application/json")
