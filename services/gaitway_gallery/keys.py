"""Routes for keys."""

from collections import defaultdict
from contextlib import suppress

from fastapi import APIRouter

from gaitway.documents.base import Label, Moment, Page
from gaitway.documents.keys import IssuedKey, Key, NewKey
from gaitway.errors import UnavailableError
from gaitway.runtime.service import Context, Shared
from gaitway.runtime.streams import streams_of
from gaitway.store import audit, keys
from gaitway.store.issuing import issue_key, issued_keys
from gaitway.store.locks import Lock, hold
from gaitway.web.access import Admin, Anyone
from gaitway.web.paging import Paging

router = APIRouter(tags=["keys"])


@router.get("/me")
def who_am_i(caller: Anyone, context: Shared) -> Key:
    """Describes the key that this request carries."""
    with context.database.read() as connection:
        return Key.model_validate(keys.get(connection, caller.key_id))


@router.post("/keys", status_code=201)
def create_key(caller: Admin, context: Shared, new: NewKey) -> IssuedKey:
    """Creates a key. A camera's key is also the password of the Redis user `camera-NAME`."""
    with context.database.write() as connection:
        key = issue_key(connection, caller, new)
    if key.camera:
        # The secret can be shown only now. A job tells Redis once it is back.
        with suppress(UnavailableError):
            admit_cameras(context)
    return key


@router.get("/keys")
def list_keys(_: Admin, context: Shared, paging: Paging, revoked: bool = False) -> Page[Key]:
    """Lists the keys in use, the oldest first. With `revoked`, it lists revoked keys too."""
    with context.database.read() as connection:
        found = issued_keys(connection, with_revoked=revoked)
    return paging.page_of_all(found, lambda key: (key.created_at, key.id), tuple[Moment, Label])


@router.delete("/keys/{key}", status_code=204)
def revoke_key(caller: Admin, context: Shared, key: Label) -> None:
    """Revokes a key at once, on every replica and on Redis. The last admin key gets 409."""
    with context.database.write() as connection:
        revoked = keys.revoke(connection, key)
        audit.record(connection, caller, "revoke-key", key=revoked.id)
    if revoked.camera:
        admit_cameras(context)


def admit_cameras(context: Context) -> None:
    """Makes the broker's users agree with the stored keys."""
    if context.settings.redis_url is None:
        return
    # A frozen broker should time out here, and not while the lock is held.
    context.shared(streams_of).ping()
    # Without the lock, a replica with an older list could let a revoked key back in.
    with context.database.write() as connection:
        hold(connection, Lock.KEYS)
        digests = defaultdict(list)
        for key in keys.in_use(connection):
            for camera in keys.cameras_of(key):
                digests[camera].append(key.digest)
        context.shared(streams_of).admit(digests)
