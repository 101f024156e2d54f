"""Limits each request's body, and logs and times each answer."""

import logging
import time

import anyio
from fastapi import Request
from prometheus_client import Histogram
from starlette.datastructures import Headers, MutableHeaders
from starlette.exceptions import HTTPException
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from gaitway import limits
from gaitway.errors import GaitwayError, InvalidInputError
from gaitway.runtime.service import Context
from gaitway.web.problems import problem_for

log = logging.getLogger("gaitway.requests")

_LOGGED_STATUSES = {401, 403, 408, 413, 429, 500, 503}
_BODY_LIMIT = "gaitway.body_limit"


def allow_body(request: Request, size_bytes: int) -> None:
    """Raises this request's limit. Call it once the caller is known, before reading the body."""
    request.scope[_BODY_LIMIT] = size_bytes


class RequestMiddleware:
    def __init__(self, app: ASGIApp, context: Context) -> None:
        self._app = app
        self._timeout_s = context.settings.client_timeout_s
        self._seconds = Histogram(
            "gaitway_request_seconds",
            "Time until an answer starts.",
            ["route", "status"],
            registry=context.registry,
        )

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        started = time.perf_counter()
        answered = False

        async def answer(message: Message) -> None:
            nonlocal answered
            if message["type"] == "http.response.start":
                answered = True
                headers = MutableHeaders(scope=message)
                headers.setdefault("x-content-type-options", "nosniff")
                # Answers hold personal data, which no browser or proxy should keep past erasure.
                headers.setdefault("cache-control", "no-store")
                self._record(scope, message["status"], time.perf_counter() - started)
            await send(message)

        if "\0" in scope["path"] or b"%00" in scope["query_string"]:
            refusal = InvalidInputError("An address may hold no NUL.")
            return await problem_for(refusal)(scope, receive, answer)
        try:
            await self._app(scope, _limited(scope, _timed(receive, self._timeout_s)), answer)
        except Exception:
            if answered:
                raise
            log.exception("A request failed.", extra={"route": _route(scope)})
            fault = GaitwayError("Gaitway met a fault of its own; the server's log has it.")
            await problem_for(fault)(scope, receive, answer)

    def _record(self, scope: Scope, status: int, seconds: float) -> None:
        route = _route(scope)
        self._seconds.labels(route, status).observe(seconds)
        level = logging.INFO if status in _LOGGED_STATUSES else logging.DEBUG
        if log.isEnabledFor(level):
            state = scope.get("state", {})
            facts = {
                "status": status,
                "ms": round(seconds * 1000, 1),
                "key_id": state.get("key_id"),
            }
            if "cause" in state:
                facts["cause"] = state["cause"]
            log.log(level, route, extra=facts)


def _route(scope: Scope) -> str:
    """Returns the route's pattern. The path is never used, since it may name a subject."""
    route = scope.get("route")
    known = scope["method"] in (getattr(route, "methods", None) or ())
    return f"{scope['method']} {scope['route'].path}" if known else "other"


def _timed(receive: Receive, timeout_s: float) -> Receive:
    """Gives up on a body that stalls or trickles. Waiting uses time up, and bytes earn it back."""
    left_s, has_ended = timeout_s, False

    async def receive_in_time() -> Message:
        nonlocal left_s, has_ended
        if has_ended:  # A streamed answer listens for its client to leave, for as long as it runs.
            return await receive()
        with anyio.move_on_after(left_s) as waiting:
            message = await receive()
        if waiting.cancelled_caught:
            detail = "The request's body stopped arriving, or came too slowly."
            raise HTTPException(408, detail, {"Connection": "close"})
        earned_s = len(message.get("body", b"")) / limits.BODY_BYTES_PER_S
        left_s = min(waiting.deadline - anyio.current_time() + earned_s, timeout_s)
        has_ended = not message.get("more_body")
        return message

    return receive_in_time


def _limited(scope: Scope, receive: Receive) -> Receive:
    declared = int(Headers(scope=scope).get("content-length", 0))
    received = 0

    def check(size_bytes: int) -> None:
        limit = scope.get(_BODY_LIMIT, limits.DOCUMENT_BYTES)
        if size_bytes > limit:
            # FastAPI lets only this type of error through while it reads a body.
            raise HTTPException(413, f"This request's body may have {limit:,} bytes at most.")

    async def receive_within_limit() -> Message:
        nonlocal received
        check(declared)
        message = await receive()
        received += len(message.get("body", b""))
        check(received)
        return message

    return receive_within_limit
