"""Replaces a store's gallery with a backup's, in one transaction that running replicas follow."""

from dataclasses import dataclass
from typing import Any

from pydantic import TypeAdapter, ValidationError
from sqlalchemy import Connection, Table, func, select

from gaitway.documents.policy import Policy
from gaitway.documents.subjects import SubjectId
from gaitway.errors import InvalidInputError
from gaitway.recognition import SIGNATURE_VERSION
from gaitway.store import audit, models, policy, removals, state
from gaitway.store.backup_file import Backup, Progress, Rows
from gaitway.store.database import Database
from gaitway.store.keys import keys
from gaitway.store.rules import rules
from gaitway.store.schema import in_batches, upsert
from gaitway.store.subjects import search_text, subjects
from gaitway.store.walks import infer_cameras, misfiled_walks, walks
from gaitway.store.webhooks import webhooks

_removals = removals.removals
_SUBJECT_ID: TypeAdapter[str] = TypeAdapter(SubjectId)
_ORIGIN = ("sighting_id", "camera")


@dataclass(frozen=True)
class Restored:
    subjects: int
    walks: int
    kept_erased: int
    removed: int


def subjects_missing_from(connection: Connection, backup: Backup) -> set[str]:
    """Returns the uids of the store's subjects that a restore would remove."""
    coming = {row["uid"] for row in backup.rows(subjects)} - _left_out(connection, backup)
    return set(connection.scalars(select(subjects.c.uid))) - coming


def restore_backup(database: Database, backup: Backup, progress: Progress) -> Restored:
    everyone = backup.rows(subjects)
    for row in everyone:
        _require_usable_id(row["id"])
    with database.write(long=True) as connection:
        removals.begin(connection)
        # In a store that is in use, old keys, webhooks and rules would undo an admin's revocations.
        if _never_had_a_subject(connection):
            _restore_site(connection, backup)
        missing, erased = subjects_missing_from(connection, backup), _left_out(connection, backup)
        for uid in missing:
            removals.remove(connection, uid)
        policy.write(connection, _policy(connection, backup))
        revision = state.advance(connection, walks_changed=True)
        _join_removals(connection, backup, revision)
        people = [row for row in everyone if row["uid"] not in erased]
        _replace_subjects(connection, people, revision)
        walk_count = _replace_walks(connection, backup, erased, progress)
        done = Restored(len(people), walk_count, len(everyone) - len(people), len(missing))
        is_whole = walk_count == backup.manifest.rows[walks.name] and not done.kept_erased
        _replace_model(connection, backup, revision, is_whole=is_whole)
        audit.record(connection, None, "restore", **vars(done))
    database.scrub()
    return done


def _require_usable_id(subject_id: str) -> None:
    """The library takes ids that no route could name, and so no admin could erase."""
    try:
        _SUBJECT_ID.validate_python(subject_id)
    except ValidationError as error:
        raise _refusal(f"the subject {subject_id!r}", error) from None


def _policy(connection: Connection, backup: Backup) -> Policy:
    """A setting that the backup lacks stays as it is."""
    try:
        return Policy.model_validate(policy.read(connection).model_dump() | backup.manifest.policy)
    except ValidationError as error:
        raise _refusal(f"this {error.errors()[0]['loc'][0]}", error) from None


def _refusal(what: str, error: ValidationError) -> InvalidInputError:
    cause = error.errors()[0]["msg"].removeprefix("Value error, ")
    return InvalidInputError(f"A server cannot take {what}: {cause}. Nothing was changed.")


def _never_had_a_subject(connection: Connection) -> bool:
    return not any(connection.scalar(select(t.c.uid).limit(1)) for t in (subjects, _removals))


def _restore_site(connection: Connection, backup: Backup) -> None:
    for table in (keys, webhooks, rules):
        _insert(connection, table, backup.rows(table))
    for batch in backup.batches(audit.audit):
        renumbered = [{name: row[name] for name in row.keys() - {"id"}} for row in batch]
        connection.execute(audit.audit.insert(), renumbered)


def _left_out(connection: Connection, backup: Backup) -> set[str]:
    """Returns the uids of erased subjects, and of the backup's subjects that have one merged in.

    A merged record holds the name, note and walks of both, which cannot be separated again.
    """
    erased = set(connection.scalars(select(_removals.c.uid).where(_removals.c.erased)))
    return erased | {
        row["merged_into"]
        for row in backup.rows(_removals)
        if row["uid"] in erased and not row["erased"]
    }


def _join_removals(connection: Connection, backup: Backup, revision: int) -> None:
    if theirs := [row | {"revision": revision} for row in backup.rows(_removals)]:
        insert = upsert(connection, _removals)
        joined = {
            "erased": _removals.c.erased | insert.excluded.erased,
            "merged_into": func.coalesce(insert.excluded.merged_into, _removals.c.merged_into),
        }
        connection.execute(
            insert.on_conflict_do_update(index_elements=["uid"], set_=joined), theirs
        )


def _replace_subjects(connection: Connection, people: Rows, revision: int) -> None:
    """Writes the backup's subjects over the stored rows, so that their sightings stay."""
    changed = {"revision": revision, "edit_revision": revision}
    people = [
        row | changed | {"search_text": search_text(row["id"], row["name"])} for row in people
    ]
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
    # Earlier formats do not say which sighting or camera a walk came from, and the store may know.
    origins = select(*walks.c["id", *_ORIGIN])
    known = {row.id: row._asdict() for row in connection.execute(origins)}
    connection.execute(walks.delete())
    _insert(connection, misfiled_walks, backup.rows(misfiled_walks))
    misfiled = set(connection.scalars(select(misfiled_walks.c.id)))
    count = 0
    for batch in progress(backup.batches(walks), backup.batch_count(walks)):
        kept = [
            _for_this_store(row, known.get(row["id"], {}))
            for row in batch
            if row["subject_uid"] not in erased and row["id"] not in misfiled
        ]
        _insert(connection, walks, kept)
        count += len(kept)
    infer_cameras(connection)
    return count


def _for_this_store(row: dict[str, Any], stored: dict[str, Any]) -> dict[str, Any]:
    """Fills in the walk's origin, and has a later release's signature measured again."""
    origin = {name: row.get(name) or stored.get(name) for name in _ORIGIN}
    version = row["signature_version"]
    return row | origin | {"signature_version": version if version <= SIGNATURE_VERSION else 0}


def _replace_model(
    connection: Connection, backup: Backup, revision: int, *, is_whole: bool
) -> None:
    """Brings the backup's model back only if all that it was fitted on came back too."""
    for row in backup.rows(models.models):
        del row["version"]
        if (
            is_whole
            and backup.manifest.model_is_current
            and row["signature_version"] == SIGNATURE_VERSION
        ):
            return models.publish(connection, models.Fit(**row), revision)
    # With this revision a new fit is due, and a fit that began before the restore is discarded.
    return models.publish(connection, None, revision - 1)


def _insert(connection: Connection, table: Table, rows: Rows) -> None:
    if rows:
        connection.execute(upsert(connection, table).on_conflict_do_nothing(), rows)
