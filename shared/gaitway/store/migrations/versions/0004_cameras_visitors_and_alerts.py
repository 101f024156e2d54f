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
    _rules_and_alerts()
    _readers_of_events()


def _cameras_of_walks() -> None:
    op.add_column("walks", sa.Column("camera", sa.Text()))
    infer_cameras(op.get_bind())


def _directions_and_snapshots() -> None:
    op.add_column("live_walks", sa.Column("direction", sa.Text()))
    op.add_column("sightings", sa.Column("direction", sa.Text()))
    crossed = sa.text("direction IS NOT NULL")
    for name, column in (("crossings_by_direction", "direction"), ("crossings_by_who", "who_uid")):
        op.create_index(
            name,
            "sightings",
            [column, "started_at"],
            sqlite_where=crossed,
            postgresql_where=crossed,
        )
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


def _rules_and_alerts() -> None:
    op.create_table(
        "rules",
        sa.Column("id", sa.Text(), primary_key=True),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("on", sa.Text(), nullable=False),
        sa.Column("subject_uids", sa.JSON()),
        sa.Column("cameras", sa.JSON()),
        sa.Column("direction", sa.Text()),
        sa.Column("hours", sa.JSON()),
        sa.Column("cooldown_s", sa.Double(), nullable=False),
        sa.Column("enabled", sa.Boolean(), nullable=False),
        sa.Column("created_at", INSTANT, nullable=False),
        sa.Column("enabled_at", INSTANT, nullable=False),
    )
    rule, sighting = (
        sa.ForeignKey(f"{to}.id", ondelete="CASCADE") for to in ("rules", "sightings")
    )
    op.create_table(
        "alerts",
        sa.Column("id", sa.Text(), primary_key=True),
        sa.Column("rule_id", sa.Text(), rule, nullable=False),
        sa.Column("sighting_id", sa.Text(), sighting, nullable=False),
        sa.Column("created_at", INSTANT, nullable=False),
        sa.Column("late", sa.Boolean(), nullable=False),
        sa.Column("corrected_at", INSTANT),
        sa.Column("withdrawn", sa.Boolean(), nullable=False),
        sa.Column("who_uid", sa.Text()),
        sa.Column("cause", sa.Text()),
        sa.Column("direction", sa.Text()),
        sa.UniqueConstraint("sighting_id", "rule_id", name="alerts_unique_sighting_id_rule_id"),
    )
    for columns in (["created_at", "id"], ["rule_id", "created_at"]):
        op.create_index(f"alerts_by_{'_'.join(columns)}", "alerts", columns)
    op.add_column("events", sa.Column("rule_id", sa.Text()))
    op.create_index("events_by_rule_id", "events", ["rule_id"])


def _readers_of_events() -> None:
    for name in ("cameras", "subject_uids", "rules"):
        op.add_column("webhooks", sa.Column(name, sa.JSON()))
    op.create_table(
        "cursors",
        sa.Column("reader", sa.Text(), primary_key=True),
        sa.Column("event_id", sa.BigInteger(), nullable=False),
        sa.Column("holder", sa.Text()),
        sa.Column("held_until", INSTANT),
    )
    # Earlier releases queued each event for its webhooks as they wrote it.
    for reader in ("rules", "webhooks"):
        op.execute(
            f"INSERT INTO cursors (reader, event_id) SELECT '{reader}', latest FROM event_counter"
        )
