"""The gallery, sightings, events, keys and the audit log."""

from datetime import UTC, datetime
from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None

SERIAL = sa.BigInteger().with_variant(sa.Integer(), "sqlite")
INSTANT = sa.DateTime(timezone=True)


def upgrade() -> None:
    _gallery()
    _model()
    _sightings()
    _events()
    _keys_and_audit()


def _gallery() -> None:
    state = op.create_table(
        "gallery_state",
        _key("id", sa.Integer()),
        _column("revision", sa.BigInteger()),
        _column("walks_revision", sa.BigInteger()),
        _column("walks_changed_at", INSTANT),
        _column("fitted_revision", sa.BigInteger()),
        _column("model_version", sa.BigInteger()),
        _column("policy", sa.JSON()),
    )
    counters = ("revision", "walks_revision", "fitted_revision", "model_version")
    start = {"id": 1, "walks_changed_at": datetime.now(UTC), "policy": {}}
    op.bulk_insert(state, [start | dict.fromkeys(counters, 0)])
    op.create_table(
        "subjects",
        _key("uid", sa.Text()),
        _column("id", sa.Text()),
        sa.Column("name", sa.Text()),
        _column("search_text", sa.Text()),
        _column("attributes", sa.JSON()),
        sa.Column("consent", sa.Text()),
        sa.Column("expires_at", INSTANT),
        _column("created_at", INSTANT),
        _column("revision", sa.BigInteger()),
        sa.UniqueConstraint("id", name="subjects_unique_id"),
    )
    _indexes("subjects", "revision", "expires_at")
    op.create_table(
        "removals",
        _key("uid", sa.Text()),
        _column("revision", sa.BigInteger()),
        _column("erased", sa.Boolean()),
        sa.Column("merged_into", sa.Text()),
    )
    _indexes("removals", "revision", "merged_into")
    op.create_table(
        "walks",
        _key("id", sa.Text()),
        _link("subject_uid", "subjects.uid", nullable=False),
        _column("digest", sa.Text()),
        _column("source", sa.Text()),
        _column("created_at", INSTANT),
        _column("quality", sa.JSON()),
        _column("signature_version", sa.Integer()),
        sa.Column("signature", sa.LargeBinary()),
        sa.Column("samples", sa.LargeBinary()),
        _column("frames", sa.LargeBinary()),
        sa.UniqueConstraint("subject_uid", "digest", name="walks_unique_subject_uid_digest"),
    )
    _indexes("walks", "signature_version")


def _model() -> None:
    op.create_table(
        "models",
        _key("version", sa.BigInteger()),
        _column("signature_version", sa.Integer()),
        _column("fitted_at", INSTANT),
        _column("fit_s", sa.Double()),
        _column("walks", sa.Integer()),
        sa.Column("data", sa.LargeBinary()),
    )
    op.create_table(
        "replicas",
        _key("id", sa.Text()),
        _column("model_version", sa.BigInteger()),
        _column("seen_at", INSTANT),
    )


def _sightings() -> None:
    op.create_table(
        "sightings",
        _key("id", sa.Text()),
        _column("camera", sa.Text()),
        _column("started_at", INSTANT),
        _column("ended_at", INSTANT),
        _column("created_at", INSTANT),
        sa.Column("updated_at", INSTANT),
        _column("late", sa.Boolean()),
        _column("verdict", sa.Text()),
        _link("subject_uid", "subjects.uid"),
        _column("result", sa.JSON()),
        sa.Column("quality", sa.JSON()),
        _column("review", sa.Text()),
        _link("reviewed_subject_uid", "subjects.uid"),
        sa.Column("reviewed_at", INSTANT),
        _column("passer_by", sa.Boolean()),
    )
    _indexes("sightings", "started_at id", "camera started_at", "subject_uid started_at")
    _indexes("sightings", "verdict started_at", "review started_at", "reviewed_subject_uid")
    _indexes("sightings", "passer_by created_at")
    op.create_table(
        "candidates",
        _link("sighting_id", "sightings.id", primary_key=True),
        _key("rank", sa.Integer()),
        _link("subject_uid", "subjects.uid", nullable=False),
        _column("distance", sa.Double()),
        _column("cues", sa.JSON()),
    )
    _indexes("candidates", "subject_uid")
    op.create_table(
        "counts",
        _key("hour", INSTANT),
        _key("camera", sa.Text()),
        _key("outcome", sa.Text()),
        _column("sightings", sa.BigInteger()),
    )


def _events() -> None:
    counter = op.create_table(
        "event_counter", _key("id", sa.Integer()), _column("latest", sa.BigInteger())
    )
    op.bulk_insert(counter, [{"id": 1, "latest": 0}])
    op.create_table(
        "events",
        _key("id", sa.BigInteger()),
        _column("type", sa.Text()),
        _column("at", INSTANT),
        _link("sighting_id", "sightings.id"),
        _link("subject_uid", "subjects.uid"),
        _column("data", sa.JSON()),
    )
    _indexes("events", "at", "sighting_id", "subject_uid")
    op.create_table(
        "webhooks",
        _key("id", sa.Text()),
        _column("url", sa.Text()),
        _column("secret", sa.Text()),
        _column("events", sa.JSON()),
        _column("created_at", INSTANT),
        sa.Column("last_attempt_at", INSTANT),
        sa.Column("last_error", sa.Text()),
    )
    op.create_table(
        "deliveries",
        _link("webhook_id", "webhooks.id", primary_key=True),
        _link("event_id", "events.id", sa.BigInteger(), primary_key=True),
        _column("attempts", sa.Integer()),
        _column("due_at", INSTANT),
    )
    _indexes("deliveries", "event_id", "webhook_id due_at")


def _keys_and_audit() -> None:
    op.create_table(
        "keys",
        _key("id", sa.Text()),
        _column("digest", sa.Text()),
        _column("name", sa.Text()),
        _column("role", sa.Text()),
        sa.Column("camera", sa.Text()),
        _column("created_at", INSTANT),
        sa.Column("revoked_at", INSTANT),
        sa.UniqueConstraint("digest", name="keys_unique_digest"),
    )
    op.create_table(
        "audit",
        sa.Column("id", SERIAL, primary_key=True),
        _column("at", INSTANT),
        sa.Column("key_id", sa.Text()),
        _column("action", sa.Text()),
        sa.Column("subject_uid", sa.Text()),
        _column("detail", sa.JSON()),
    )
    _indexes("audit", "subject_uid")
    refusal = "'the audit log is append-only'"
    if op.get_bind().dialect.name == "sqlite":
        for change in ("update", "delete"):
            op.execute(
                f"CREATE TRIGGER audit_refuses_{change} BEFORE {change} ON audit "
                f"BEGIN SELECT RAISE(ABORT, {refusal}); END"
            )
    else:
        op.execute(
            "CREATE FUNCTION audit_refuses() RETURNS trigger LANGUAGE plpgsql "
            f"AS $$ BEGIN RAISE EXCEPTION {refusal}; END $$"
        )
        op.execute(
            "CREATE TRIGGER audit_refuses BEFORE UPDATE OR DELETE OR TRUNCATE ON audit "
            "EXECUTE FUNCTION audit_refuses()"
        )


def _column(name: str, kind: Any) -> sa.Column[Any]:
    return sa.Column(name, kind, nullable=False)


def _key(name: str, kind: Any) -> sa.Column[Any]:
    return sa.Column(name, kind, primary_key=True, autoincrement=False)


def _link(name: str, target: str, kind: Any = sa.Text, **options: Any) -> sa.Column[Any]:
    return sa.Column(name, kind, sa.ForeignKey(target, ondelete="CASCADE"), **options)


def _indexes(table: str, *column_lists: str) -> None:
    for columns in column_lists:
        op.create_index(f"{table}_by_{columns.replace(' ', '_')}", table, columns.split())
