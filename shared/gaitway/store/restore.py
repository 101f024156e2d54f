"""Replaces a store's gallery with a backup's, in one transaction that running replicas follow."""

from dataclasses import dataclass

from sqlalchemy import Connection, Table, select

from gaitway.documents.policy import Policy
from gaitway.recognition import SIGNATURE_VERSION
from gaitway.store import audit, models, policy, removals, state
from gaitway.store.backup import Backup, Progress, Rows
from gaitway.store.database import Database
from gaitway.store.keys import keys
from gaitway.store.schema import in_batches, upsert
from gaitway.store.subjects import subjects
from gaitway.store.walks import walks
from gaitway.store.webhooks import webhooks

_removals = removals.removals


@dataclass(frozen=True)
class Restored:
    subjects: int
    walks: int
    kept_erased: int
    removed: int


def subjects_missing_from(connection: Connection, backup: Backup) -> set[str]:
    return set(connection.scalars(select(subjects.c.uid))) - {
        row["uid"] for row in backup.rows(subjects)
    }


def restore_backup(database: Database, backup: Backup, progress: Progress) -> Restored:
    with database.write() as connection:
        removals.begin(connection)
        # Elsewhere, old keys and webhooks could let back in whom an admin has since shut out.
        if _never_had_a_subject(connection):
            _restore_site(connection, backup)
        missing = subjects_missing_from(connection, backup)
        for uid in missing:
            removals.remove(connection, uid)
        policy.write(connection, Policy.model_validate(backup.manifest.policy))
        revision = state.advance(connection, walks_changed=True)
        erased = _join_removals(connection, backup, revision)
        everyone = backup.rows(subjects)
        people = [row | {"revision": revision} for row in everyone if row["uid"] not in erased]
        _replace_subjects(connection, people)
        walk_count = _replace_walks(connection, backup, erased, progress)
        done = Restored(len(people), walk_count, len(everyone) - len(people), len(missing))
        _replace_model(connection, backup, revision, fits=done.kept_erased == 0)
        audit.record(connection, None, "restore", **vars(done))
    database.scrub()
    return done


def _never_had_a_subject(connection: Connection) -> bool:
    return not any(connection.scalar(select(t.c.uid).limit(1)) for t in (subjects, _removals))


def _restore_site(connection: Connection, backup: Backup) -> None:
    for table in (keys, webhooks):
        _insert(connection, table, backup.rows(table))
    for batch in backup.batches(audit.audit):
        renumbered = [{name: row[name] for name in row.keys() - {"id"}} for row in batch]
        connection.execute(audit.audit.insert(), renumbered)


def _join_removals(connection: Connection, backup: Backup, revision: int) -> set[str]:
    """Returns the uids that either side has erased."""
    if theirs := [row | {"revision": revision} for row in backup.rows(_removals)]:
        insert = upsert(connection, _removals)
        joined = {
            "erased": _removals.c.erased | insert.excluded.erased,
            "merged_into": insert.excluded.merged_into,
        }
        connection.execute(
            insert.on_conflict_do_update(index_elements=["uid"], set_=joined), theirs
        )
    return set(connection.scalars(select(_removals.c.uid).where(_removals.c.erased)))


def _replace_subjects(connection: Connection, people: Rows) -> None:
    """Rows are updated in place, so that their sightings stay."""
    # Ids may have changed hands since the backup. No real id holds a slash.
    connection.execute(subjects.update().values(id="/" + subjects.c.uid))
    if people:
        insert = upsert(connection, subjects)
        values = {column.name: column for column in insert.excluded if column.name != "uid"}
        connection.execute(
            insert.on_conflict_do_update(index_elements=["uid"], set_=values), people
        )
    for uids in in_batches([row["uid"] for row in people]):
        connection.execute(_removals.delete().where(_removals.c.uid.in_(uids)))


def _replace_walks(
    connection: Connection, backup: Backup, erased: set[str], progress: Progress
) -> int:
    connection.execute(walks.delete())
    count = 0
    for batch in progress(backup.batches(walks), backup.batch_count(walks)):
        kept = [row for row in batch if row["subject_uid"] not in erased]
        _insert(connection, walks, kept)
        count += len(kept)
    return count


def _replace_model(connection: Connection, backup: Backup, revision: int, *, fits: bool) -> None:
    """A model that was fitted on anyone who is now erased is not brought back."""
    for row in backup.rows(models.models):
        del row["version"]
        if (
            fits
            and backup.manifest.model_is_current
            and row["signature_version"] == SIGNATURE_VERSION
        ):
            return models.publish(connection, models.Fit(**row), revision)
    # One short of the walks' revision: a new fit is due, and one begun before now is too old.
    return models.publish(connection, None, revision - 1)


def _insert(connection: Connection, table: Table, rows: Rows) -> None:
    if rows:
        connection.execute(upsert(connection, table).on_conflict_do_nothing(), rows)
