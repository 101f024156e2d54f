"""Live walks, the frames that they consumed, and cameras."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"

INSTANT = sa.DateTime(timezone=True)


def upgrade() -> None:
    _live_walks()
    _cameras()


def _live_walks() -> None:
    op.create_table(
        "live_walks",
        sa.Column("id", sa.Text(), primary_key=True),
        sa.Column("revision", sa.Integer(), nullable=False),
        sa.Column("camera", sa.Text(), nullable=False),
        sa.Column("started_at", INSTANT, nullable=False),
        sa.Column("ended_at", INSTANT, nullable=False),
        sa.Column("stored_at", INSTANT, nullable=False),
        sa.Column("pending", sa.Boolean(), nullable=False),
        sa.Column("reason", sa.Text()),
        sa.Column("cause", sa.Text()),
        sa.Column("signature_version", sa.Integer(), nullable=False),
        sa.Column("signature", sa.LargeBinary()),
        sa.Column("frames", sa.LargeBinary(), nullable=False),
    )
    op.create_index("live_walks_by_pending_stored_at", "live_walks", ["pending", "stored_at"])
    if op.get_bind().dialect.name == "postgresql":
        # Neither would shrink, so Postgres need not try to compress them.
        op.execute(
            "ALTER TABLE live_walks"
            " ALTER frames SET STORAGE EXTERNAL, ALTER signature SET STORAGE EXTERNAL"
        )
    op.create_table(
        "consumed",
        sa.Column("track", sa.Text(), primary_key=True),
        sa.Column("first_frame", sa.BigInteger(), primary_key=True, autoincrement=False),
        sa.Column("last_frame", sa.BigInteger(), nullable=False),
        sa.Column("walk_id", sa.Text(), nullable=False),
        sa.Column("walk_start_s", sa.Double(), nullable=False),
        sa.Column("at", INSTANT, nullable=False),
    )
    op.create_index("consumed_by_at", "consumed", ["at"])


def _cameras() -> None:
    op.create_table(
        "cameras",
        sa.Column("name", sa.Text(), primary_key=True),
        sa.Column("heard_at", INSTANT, nullable=False),
        sa.Column("last_frame_at", INSTANT),
        sa.Column("kinds", sa.JSON(), nullable=False),
        sa.Column("fps", sa.Double()),
        sa.Column("problem", sa.Text()),
        sa.Column("clock_error_s", sa.Double()),
        sa.Column("dropped_frames", sa.BigInteger(), nullable=False),
        sa.Column("announced_online", sa.Boolean(), nullable=False),
    )
    op.create_table(
        "rejected_entries",
        sa.Column("camera", sa.Text(), primary_key=True),
        sa.Column("entry_id", sa.Text(), primary_key=True),
        sa.Column("at", INSTANT, nullable=False),
        sa.Column("reason", sa.Text(), nullable=False),
        sa.Column("size_bytes", sa.BigInteger(), nullable=False),
        sa.Column("head", sa.LargeBinary(), nullable=False),
    )
    op.create_index("rejected_entries_by_at", "rejected_entries", ["at"])
