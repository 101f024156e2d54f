"""Issues keys under names that tell them apart."""

from itertools import chain, count

from sqlalchemy import Connection, select

from gaitway.documents.keys import IssuedKey, Key, NewKey
from gaitway.store import audit, keys
from gaitway.store.keys import Caller
from gaitway.store.locks import Lock, hold


def issue_key(connection: Connection, caller: Caller | None, new: NewKey) -> IssuedKey:
    """A name that a key in use already has gets a number, as in `desk 2`."""
    hold(connection, Lock.KEYS)
    taken = {key.name.casefold() for key in keys.in_use(connection)}
    names = chain([new.name], (f"{new.name} {number}" for number in count(2)))
    name = next(name for name in names if name.casefold() not in taken)
    secret = keys.new_secret()
    key = keys.create(connection, secret, name, new.role, new.camera)
    audit.record(connection, caller, "create-key", key=key.id, role=key.role)
    return IssuedKey(**vars(key), key=secret)


def issued_keys(connection: Connection, *, with_revoked: bool) -> list[Key]:
    query = select(keys.keys) if with_revoked else select(keys.keys).where(keys.IN_USE)
    return [Key.model_validate(row) for row in connection.execute(query)]
