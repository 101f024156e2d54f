"""Keys and their roles. Only a key's SHA-256 digest is stored."""

import hashlib
import secrets
from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import Column, Connection, Table, Text, bindparam, select

from gaitway.documents.keys import Role
from gaitway.errors import ConflictError, NotFoundError
from gaitway.store.locks import Lock, hold
from gaitway.store.schema import Instant, metadata, now, random_id
from gaitway.store.state import gallery_state

keys = Table(
    "keys",
    metadata,
    Column("id", Text, primary_key=True),
    Column("digest", Text, nullable=False, unique=True),
    Column("name", Text, nullable=False),
    Column("role", Text, nullable=False),
    Column("camera", Text),
    Column("created_at", Instant, nullable=False),
    Column("revoked_at", Instant),
)

_PRESET_NAME = "GAITWAY_ADMIN_KEY"
IN_USE = keys.c.revoked_at.is_(None)
_CALLER = select(
    *keys.c["id", "role", "camera"],
    select(gallery_state.c.revision).scalar_subquery().label("revision"),
).where(keys.c.digest == bindparam("digest"), IN_USE)


@dataclass(frozen=True)
class StoredKey:
    id: str
    digest: str
    name: str
    role: Role
    camera: str | None
    created_at: datetime
    revoked_at: datetime | None = None


@dataclass(frozen=True)
class Caller:
    """The key of a request, and the gallery's revision when the key was checked."""

    key_id: str
    role: Role
    camera: str | None
    gallery_revision: int


def cameras_of(key: StoredKey | Caller) -> list[str]:
    return key.camera.split(",") if key.camera else []


def new_secret() -> str:
    return "gw_" + secrets.token_urlsafe(32)


def digest_of(secret: str) -> str:
    """A fast hash is enough for 256 random bits, and Redis takes this form as a password."""
    return hashlib.sha256(secret.encode()).hexdigest()


def find_caller(connection: Connection, secret: str) -> Caller | None:
    row = connection.execute(_CALLER, {"digest": digest_of(secret)}).first()
    return Caller(row.id, Role(row.role), row.camera, row.revision) if row else None


def create(
    connection: Connection, secret: str, name: str, role: Role, camera: str | None = None
) -> StoredKey:
    key = StoredKey(random_id(), digest_of(secret), name, role, camera, now())
    connection.execute(keys.insert(), vars(key))
    return key


def create_first_admin(connection: Connection) -> str | None:
    """Returns the new key, or None if there is an admin key already."""
    hold(connection, Lock.KEYS)
    if _admins(connection):
        return None
    create(connection, secret := new_secret(), "first admin", Role.ADMIN)
    return secret


def preset_admin(connection: Connection, secret: str) -> bool:
    """A new value revokes the one before. Returns whether it did. A revoked value stays revoked."""
    hold(connection, Lock.KEYS)
    if connection.scalar(select(keys.c.id).filter_by(digest=digest_of(secret))):
        return False
    earlier = keys.update().where(keys.c.name == _PRESET_NAME, IN_USE)
    revoked = connection.execute(earlier.values(revoked_at=now())).rowcount
    create(connection, secret, _PRESET_NAME, Role.ADMIN)
    return bool(revoked)


def get(connection: Connection, key_id: str) -> StoredKey:
    row = connection.execute(select(keys).where(keys.c.id == key_id)).first()
    if row is None:
        raise NotFoundError(f"There is no key with the id {key_id!r}.")
    return StoredKey(*row)


def in_use(connection: Connection) -> list[StoredKey]:
    rows = connection.execute(select(keys).where(IN_USE).order_by(keys.c.created_at, keys.c.id))
    return [StoredKey(*row) for row in rows]


def revoke(connection: Connection, key_id: str) -> StoredKey:
    """The row stays, so that the audit log can name it and no restore brings it back."""
    hold(connection, Lock.KEYS)
    if _admins(connection) == [key_id]:
        raise ConflictError("This is the last admin key. Create another before you revoke it.")
    connection.execute(keys.update().where(keys.c.id == key_id, IN_USE).values(revoked_at=now()))
    return get(connection, key_id)


def _admins(connection: Connection) -> list[str]:
    return list(connection.scalars(select(keys.c.id).where(keys.c.role == Role.ADMIN, IN_USE)))
