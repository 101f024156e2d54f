"""Who each sighting shows, counts that add up, and walks tied to their sightings."""

from collections import Counter, defaultdict
from datetime import UTC, datetime, timedelta
from itertools import pairwise
from typing import Any

import sqlalchemy as sa
from alembic import op
from sqlalchemy.dialects.postgresql import JSONB

from gaitway.store.subjects import search_text

revision = "0003"
down_revision = "0002"

INSTANT = sa.DateTime(timezone=True)


def upgrade() -> None:
    _new_columns()
    _new_tables()
    tables = sa.MetaData()
    tables.reflect(op.get_bind())
    sightings, walks, subjects = (tables.tables[n] for n in ("sightings", "walks", "subjects"))
    _derive_who(sightings)
    _give_causes(sightings, tables.tables["live_walks"])
    _count_each_sighting_once(sightings, walks, tables.tables["counts"])
    _tie_walks(walks, sightings, tables.tables["audit"], tables.tables["replaced_reviews"])
    _fold_accents(subjects)
    for columns in (["who_uid", "started_at"], ["who_uid", "created_at"], ["cause", "started_at"]):
        op.create_index(f"sightings_by_{'_'.join(columns)}", "sightings", columns)
    op.create_index("sightings_by_created_at", "sightings", ["created_at"])
    op.create_index("walks_by_sighting_id", "walks", ["sighting_id"])


def _new_columns() -> None:
    op.drop_index("sightings_by_passer_by_created_at", "sightings")
    op.drop_column("sightings", "passer_by")
    op.add_column("sightings", sa.Column("cause", sa.Text()))
    op.add_column("sightings", sa.Column("who_uid", sa.Text()))
    op.add_column("sightings", sa.Column("outcome", sa.Text(), nullable=False, server_default=""))
    op.add_column(
        "subjects", sa.Column("edit_revision", sa.BigInteger(), nullable=False, server_default="0")
    )
    op.add_column("walks", sa.Column("sighting_id", sa.Text()))
    op.add_column(
        "walks", sa.Column("settled", sa.Boolean(), nullable=False, server_default=sa.false())
    )
    op.add_column("live_walks", sa.Column("received_at", INSTANT))
    op.add_column("gallery_state", sa.Column("erased_at", INSTANT))
    op.add_column("webhooks", sa.Column("name", sa.Text()))


def _new_tables() -> None:
    sighting = sa.ForeignKey("sightings.id", ondelete="CASCADE")
    subject = sa.ForeignKey("subjects.uid", ondelete="SET NULL")
    op.create_table(
        "replaced_reviews",
        sa.Column("sighting_id", sa.Text(), sighting, primary_key=True),
        sa.Column("reviewed_at", INSTANT),
        sa.Column("reviewed_subject_uid", sa.Text(), subject),
    )
    op.create_index(
        "replaced_reviews_by_reviewed_subject_uid", "replaced_reviews", ["reviewed_subject_uid"]
    )
    op.create_table("misfiled_walks", sa.Column("id", sa.Text(), primary_key=True))


def _derive_who(sightings: sa.Table) -> None:
    unreviewed = sightings.c.review == "unreviewed"
    who = sa.case((unreviewed, sightings.c.subject_uid), else_=sightings.c.reviewed_subject_uid)
    op.execute(sightings.update().values(who_uid=who, outcome=sightings.c.verdict))


def _give_causes(sightings: sa.Table, live_walks: sa.Table) -> None:
    """Release 0.2 did not tell strangers from doubtful walks, so both become `unsure`."""
    own = sa.select(live_walks.c.cause).where(live_walks.c.id == sightings.c.id).scalar_subquery()
    cause = sa.case(
        (sightings.c.verdict == "unusable", sa.func.coalesce(own, "other")),
        (sightings.c.result["evidence"].as_string().is_(None), "no-gallery"),
        else_="unsure",
    )
    unmatched = sightings.update().where(sightings.c.verdict != "match")
    op.execute(unmatched.values(cause=cause))
    reason = "No subject is near enough to this walk."
    if op.get_bind().dialect.name == "sqlite":
        result: Any = sa.func.json_set(sightings.c.result, "$.reason", reason)
    else:
        result = sa.cast(sightings.c.result, JSONB).concat({"reason": reason})
    unexplained = sightings.c.result["reason"].as_string().is_(None)
    op.execute(unmatched.where(unexplained).values(result=result))


def _count_each_sighting_once(sightings: sa.Table, walks: sa.Table, counts: sa.Table) -> None:
    """A reviewed sighting used to be counted under its verdict and again under its review.

    Those that are still held are counted afresh. For the rest, the review's count is taken off
    the verdict's.
    """
    connection = op.get_bind()
    hours: dict[tuple[Any, str], Counter[str]] = defaultdict(Counter)
    for count in connection.execute(counts.select()):
        hours[count.hour, count.camera][count.outcome] = count.sightings
    by_unix_hour = {(_unix_hour(hour), camera): tally for (hour, camera), tally in hours.items()}
    held = []
    for row in connection.execute(sightings.select().where(sightings.c.review != "unreviewed")):
        tally = by_unix_hour.get((_unix_hour(row.started_at), row.camera), Counter())
        review, outcome = _review_and_outcome(row, walks)
        tally[row.verdict] -= 1
        if row.subject_uid or row.who_uid:
            tally[row.review if row.subject_uid else "missed"] -= 1
        held.append((row.id, tally, review, outcome))
    for tally in hours.values():
        tally["match"] -= tally["confirmed"] + tally["wrong"]
        tally["missed"] = min(tally["missed"], tally["unknown"])
        tally["unknown"] -= tally["missed"]
    for sighting_id, tally, review, outcome in held:
        tally[outcome] += 1
        op.execute(
            sightings.update().filter_by(id=sighting_id).values(review=review, outcome=outcome)
        )
    op.execute(counts.delete())
    rows = [
        {"hour": hour, "camera": camera, "outcome": outcome, "sightings": number}
        for (hour, camera), tally in hours.items()
        for outcome, number in (+tally).items()
    ]
    op.bulk_insert(counts, rows)


def _unix_hour(moment: datetime) -> int:
    """SQLite gives UTC without a zone, and Postgres gives the session's zone."""
    return int((moment if moment.tzinfo else moment.replace(tzinfo=UTC)).timestamp() // 3600)


def _review_and_outcome(sighting: sa.Row[Any], walks: sa.Table) -> tuple[str, str]:
    agrees = sighting.who_uid and sighting.subject_uid in (None, sighting.who_uid)
    review = "confirmed" if agrees else "wrong"
    if sighting.verdict == "match":
        return review, review
    if sighting.verdict == "unusable" or sighting.who_uid is None:
        return review, sighting.verdict
    earlier = sa.select(walks.c.id).where(
        walks.c.subject_uid == sighting.who_uid, walks.c.created_at < sighting.created_at
    )
    return review, "missed" if op.get_bind().scalar(earlier.limit(1)) else "newcomer"


def _tie_walks(walks: sa.Table, sightings: sa.Table, audit: sa.Table, replaced: sa.Table) -> None:
    """Enrolling a sighting logged `enroll` and then `review`, with one key and in one instant."""
    connection = op.get_bind()
    query = audit.select().where(audit.c.action.in_(["enroll", "review"]))
    entries = connection.execute(query.order_by(audit.c.key_id, audit.c.id)).all()
    reviews = Counter(entry.detail.get("sighting") for entry in entries)
    for first, then in pairwise(entries):
        if (
            (first.action, then.action) != ("enroll", "review")
            or (first.key_id, first.subject_uid) != (then.key_id, then.subject_uid)
            or then.at - first.at > timedelta(seconds=1)
        ):
            continue
        sighting_id = then.detail["sighting"]
        enrolled = walks.c.id.in_(first.detail["walks"]), walks.c.source.startswith("camera ")
        tied = connection.execute(walks.update().where(*enrolled).values(sighting_id=sighting_id))
        if tied.rowcount and reviews[sighting_id] == 1:
            held = sa.select(sightings.c.id).filter_by(id=sighting_id)
            op.execute(replaced.insert().from_select(["sighting_id"], held))


def _fold_accents(subjects: sa.Table) -> None:
    for row in op.get_bind().execute(sa.select(*subjects.c["uid", "id", "name", "search_text"])):
        if (folded := search_text(row.id, row.name)) != row.search_text:
            op.execute(subjects.update().filter_by(uid=row.uid).values(search_text=folded))
