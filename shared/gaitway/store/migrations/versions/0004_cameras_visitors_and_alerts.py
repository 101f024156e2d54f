"""The camera of an enrolled walk, directions, snapshots, visitors and alerts."""

import sqlalchemy as sa
from alembic import op

from gaitway.store.walks import infer_cameras

revision = "0004"
down_revision = "0003"

INSTANT = sa.DateTime(timezone=True)


def upgrade() -> None:
    _cameras_of_walks()
    _directions_and_snapshots()
    _visitors()
    _second_look()


def _cameras_of_walks() -> None:
    op.add_column("walks", sa.Column("camera", sa.Text()))
    infer_cameras(op.get_bind())


def _directions_and_snapshots() -> None:
    op.add_column("live_walks", sa.Column("direction", sa.Text()))
    op.add_column("sightings", sa.Column("direction", sa.Text()))
    op.add_column("cameras", sa.Column("label", sa.Text()))
    for name in ("has_line", "snapshots"):
        flag: sa.Column[bool] = sa.Column(
            name, sa.Boolean(), nullable=False, server_default=sa.false()
        )
        op.add_column("cameras", flag)
    walk = sa.ForeignKey("live_walks.id", ondelete="CASCADE")
    op.create_table(
        "snapshots",
        sa.Column("walk_id", sa.Text(), walk, primary_key=True),
        sa.Column("jpeg", sa.LargeBinary(), nullable=False),
    )


def _visitors() -> None:
    op.add_column("sightings", sa.Column("visitor", sa.Text()))
    op.add_column("sightings", sa.Column("linking", sa.Text()))
    later: sa.Column[bool] = sa.Column(
        "named_later", sa.Boolean(), nullable=False, server_default=sa.false()
    )
    op.add_column("sightings", later)
    op.execute(
        "UPDATE sightings SET linking = 'waiting' WHERE who_uid IS NULL AND verdict != 'unusable'"
    )
    for columns in (["visitor", "started_at"], ["linking", "created_at"]):
        op.create_index(f"sightings_by_{'_'.join(columns)}", "sightings", columns)


def _second_look() -> None:
    op.create_table(
        "second_look",
        sa.Column("id", sa.Integer(), primary_key=True, autoincrement=False),
        sa.Column("revision", sa.BigInteger(), nullable=False),
        sa.Column("before", INSTANT),
        sa.Column("before_id", sa.Text()),
    )
