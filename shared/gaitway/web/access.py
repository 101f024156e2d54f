"""Who may call what. A route names the least role that it needs as a parameter's type."""

import time
from collections import Counter
from typing import Annotated

import anyio
import prometheus_client
from anyio import to_thread
from fastapi import Depends, Request
from fastapi.security import HTTPAuthorizationCredentials, HTTPBearer
from fastapi.security.base import SecurityBase

from gaitway import limits
from gaitway.documents.keys import Role
from gaitway.errors import ForbiddenError, SlowDownError, UnauthenticatedError, UnavailableError
from gaitway.runtime.service import Context, context_of
from gaitway.store import keys
from gaitway.store.keys import Caller

WRONG_KEY_DELAY_S = 1

_bearer = HTTPBearer(scheme_name="key", auto_error=False)
Credentials = Annotated[HTTPAuthorizationCredentials | None, Depends(_bearer)]


class RateLimit:
    """Counts each key's requests in the current second."""

    def __init__(self, _: Context) -> None:
        self._second = 0
        self._requests: Counter[str] = Counter()

    def admit(self, key_id: str) -> None:
        second = int(time.monotonic())
        if second != self._second:
            self._second, self._requests = second, Counter()
        self._requests[key_id] += 1
        if self._requests[key_id] > limits.REQUESTS_PER_S:
            raise SlowDownError(f"A key may make {limits.REQUESTS_PER_S} requests a second.")


class WrongKeys:
    """Slows guessing with a token bucket. A right key never passes through it.

    So nobody is locked out by another client with the same address, as all have behind a proxy.
    """

    def __init__(self, context: Context) -> None:
        self._tokens, self._counted_at_s = float(limits.WRONG_KEYS_AT_ONCE), time.monotonic()
        self._total = prometheus_client.Counter(
            "gaitway_wrong_keys", "Requests with a wrong key.", registry=context.registry
        )

    async def count(self) -> None:
        self._total.inc()
        now_s = time.monotonic()
        refill = (now_s - self._counted_at_s) * limits.WRONG_KEYS_PER_S
        self._tokens = min(self._tokens + refill, limits.WRONG_KEYS_AT_ONCE)
        self._counted_at_s = now_s
        if self._tokens < 1:
            await anyio.sleep(WRONG_KEY_DELAY_S)
            raise SlowDownError("This key is unknown or revoked, as too many have been lately.")
        self._tokens -= 1


def authenticate(context: Context, credentials: Credentials) -> Caller:
    """Asks the store every time, so that a revoked key stops working at once on every replica."""
    if credentials is None:
        raise UnauthenticatedError("Send a key in the header `Authorization: Bearer KEY`.")
    try:
        with context.database.read() as connection:
            caller = keys.find_caller(connection, credentials.credentials)
    except UnavailableError as error:
        # The cause names the database's host and user, and this caller may be anybody.
        raise UnavailableError("The database is not available.") from error
    if caller is None:
        raise UnauthenticatedError("This key is unknown or has been revoked.")
    return caller


class Allow(SecurityBase):
    """A dependency that returns the caller if its key has one of these roles."""

    def __init__(self, *roles: Role) -> None:
        self.model, self.scheme_name = _bearer.model, _bearer.scheme_name
        self._roles = roles

    async def __call__(self, request: Request) -> Caller:
        context, credentials = context_of(request), await _bearer(request)
        try:
            caller = await to_thread.run_sync(authenticate, context, credentials)
        except UnauthenticatedError:
            if credentials:
                await context.shared(WrongKeys).count()
            raise
        request.state.key_id = caller.key_id
        context.shared(RateLimit).admit(caller.key_id)
        if caller.role not in self._roles:
            needed = " or ".join(self._roles)
            raise ForbiddenError(f"This needs the role {needed}; the key's role is {caller.role}.")
        return caller


Admin = Annotated[Caller, Depends(Allow(Role.ADMIN))]
Operator = Annotated[Caller, Depends(Allow(Role.OPERATOR, Role.ADMIN))]
Viewer = Annotated[Caller, Depends(Allow(Role.VIEWER, Role.OPERATOR, Role.ADMIN))]
Anyone = Annotated[Caller, Depends(Allow(*Role))]
