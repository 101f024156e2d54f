"""The stored settings. A change raises the gallery's revision, so replicas learn of it."""

from sqlalchemy import Connection, select

from gaitway.documents.policy import Policy
from gaitway.store import state
from gaitway.store.state import gallery_state

_POLICY = select(gallery_state.c.policy)


def read(connection: Connection) -> Policy:
    return Policy.model_validate(connection.scalar(_POLICY), extra="ignore")


def write(connection: Connection, policy: Policy) -> None:
    state.advance(connection)
    connection.execute(gallery_state.update().values(policy=policy.model_dump()))
