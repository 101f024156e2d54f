"""How far the held `unknown` sightings have been matched again since the last enrolment."""

from sqlalchemy import BigInteger, Column, Integer, Table, Text

from gaitway.store.schema import Instant, metadata

second_look = Table(
    "second_look",
    metadata,
    Column("id", Integer, primary_key=True, autoincrement=False),
    Column("revision", BigInteger, nullable=False),
    Column("before", Instant),
    Column("before_id", Text),
)
