"""Writes a gallery as a backup, and reads one from a backup.

A loaded subject keeps its uid, consent and expiry, so that a server which restores the gallery
again still knows whom it has erased.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path

from gaitway.errors import InvalidInputError
from gaitway.gallery.members import Member, RecordedPass, Row
from gaitway.measured import Pass
from gaitway.parallel import parallel_map
from gaitway.recognition import Signature, is_current, measure_enrolled
from gaitway.store.backup_file import Contents, open_backup, write_file
from gaitway.store.remeasuring import changes_due
from gaitway.store.removals import removals
from gaitway.store.schema import now, random_id
from gaitway.store.subjects import subjects
from gaitway.store.walks import derived, walks
from gaitway.walk import Walk

_SUBJECT_FACTS = ("name", "consent", "expires_at")
_WALK_RECORD = ("id", "created_at", "sighting_id")


@dataclass(frozen=True)
class Saved:
    """removals: the uids of the subjects whom a server erased or merged."""

    members: dict[str, Member]
    false_alarm_rate: float
    removals: list[Row]


def save(gallery: Saved, file: Path) -> None:
    members = gallery.members
    for subject, member in members.items():
        blank = dict.fromkeys(_SUBJECT_FACTS) | {"attributes": {}, "created_at": now()}
        member.record = member.record or {"uid": random_id(), "id": subject, **blank}
    walk_count = sum(len(each.passes) + len(each.unusable) for each in members.values())
    tables = {
        subjects: Contents(len(members), (member.record for member in members.values())),
        walks: Contents(walk_count, (row for each in members.values() for row in _rows_of(each))),
        removals: Contents(len(gallery.removals), gallery.removals),
    }
    write_file(file, tables, {"false_alarm_rate": gallery.false_alarm_rate})


def load(file: Path) -> Saved:
    """Leaves out subjects whose `expires_at` has passed, since a server would erase them."""
    with open_backup(file) as backup:
        members = {
            row["uid"]: Member(record=_subject_record(row))
            for row in backup.rows(subjects)
            if row["expires_at"] is None or row["expires_at"] > now()
        }
        rows = [row for row in backup.rows(walks) if row["subject_uid"] in members]
        old = [r for r in rows if not is_current(r["signature_version"], r["quality"]["kinds"])]
        for row, changes in zip(old, parallel_map(changes_due, old), strict=True):
            row |= changes
        for row in rows:
            _add(members[row["subject_uid"]], row)
        by_id = {member.record["id"]: member for member in members.values()}
        rate = backup.manifest.policy["false_alarm_rate"]
        return Saved(dict(sorted(by_id.items())), rate, backup.rows(removals))


def _subject_record(row: Row) -> Row:
    return {name: row[name] for name in ("uid", "id", "attributes", "created_at", *_SUBJECT_FACTS)}


def _add(member: Member, row: Row) -> None:
    if row["signature"] is None:
        member.unusable.append({"sighting_id": None, "settled": False, "camera": None} | row)
        return
    member.passes[row["digest"]] = RecordedPass(
        row["digest"],
        Signature.from_bytes(row["signature"]).at(row.get("camera")),
        row["samples"] or cache(partial(_samples_of, row["frames"])),
        frames=partial(bytes, row["frames"]),
        source=row["source"],
        record={name: row.get(name) for name in _WALK_RECORD},
    )
    if row.get("settled"):
        member.settled.add(row["digest"])


def _samples_of(frames: bytes) -> bytes:
    return measure_enrolled(Walk.from_bytes(frames))[1]


def _rows_of(member: Member) -> Iterator[Row]:
    yield from member.unusable
    for each in map(_recorded, member.passes.values()):
        yield {
            **(each.record or {"id": random_id(), "created_at": now(), "sighting_id": None}),
            **derived(each.signature, each.samples if isinstance(each.samples, bytes) else None),
            "subject_uid": member.record["uid"],
            "digest": each.digest,
            "source": each.source,
            "frames": each.frames(),
            "settled": each.digest in member.settled,
            "camera": each.signature.camera,
        }


def _recorded(each: Pass) -> RecordedPass:
    if not isinstance(each, RecordedPass):
        raise InvalidInputError(
            "A walk was enrolled as bare measurements, and only one with its frames can be saved."
        )
    return each
