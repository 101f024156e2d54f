"""Works out who a sighting shows. Every write of a sighting goes through `derive`.

The inputs are the match (`verdict`, `subject_uid`) and the review (`reviewed_at`,
`reviewed_subject_uid`). Filters, counts, exports, retention and erasure read only the outputs.
"""

from collections import Counter
from collections.abc import Iterable, Mapping
from enum import StrEnum
from typing import Any

from sqlalchemy import Connection

from gaitway.documents.sightings import Outcome, ReviewState
from gaitway.recognition.results import Verdict
from gaitway.store import counts, walks

Row = Mapping[str, Any]
"""A row of the table `sightings`."""

UNREVIEWED: Row = {"reviewed_at": None, "reviewed_subject_uid": None}


class Linking(StrEnum):
    """Where a sighting of nobody known stands with the linker. Any other has no such state."""

    NEW = "new"
    """It has just been made, and its alerts wait for its visitor."""
    WAITING = "waiting"
    """The linker is to look at it, or look again, whenever linking is on."""
    LINKED = "linked"
    DECIDED = "decided"
    """An operator has split or joined its visitor. Two such visitors are never merged."""
    BARRED = "barred"
    """It gets no visitor: its frames are gone, or it may show a subject who was erased."""


def derive(connection: Connection, row: Row) -> Row:
    """Returns the row with its `who_uid`, `review`, `outcome` and link brought up to date."""
    review = _review_state(row)
    who_uid = row["subject_uid" if review == ReviewState.UNREVIEWED else "reviewed_subject_uid"]
    derived = {**row, "review": review, "who_uid": who_uid}
    return derived | {"outcome": _outcome(connection, derived)} | _link(derived)


def recount(connection: Connection, before: Iterable[Row], after: Iterable[Row]) -> None:
    """Moves sightings from the counts that they were in to the counts that they are in now."""
    changes: Counter[counts.CountKey] = Counter()
    for sign, rows in ((-1, before), (1, after)):
        for row in rows:
            changes[counts.key(row["started_at"], row["camera"], row["outcome"])] += sign
    counts.add(connection, changes)


def _link(row: Row) -> dict[str, Any]:
    """Only a usable walk of nobody known can show a visitor."""
    if row["who_uid"] or row["verdict"] == Verdict.UNUSABLE:
        return {"visitor": None, "linking": None}
    return {"visitor": row.get("visitor"), "linking": row.get("linking") or Linking.WAITING}


def _review_state(row: Row) -> ReviewState:
    if row["reviewed_at"] is None:
        return ReviewState.UNREVIEWED
    named = row["reviewed_subject_uid"]
    if named and (row["verdict"] != Verdict.MATCH or named == row["subject_uid"]):
        return ReviewState.CONFIRMED
    return ReviewState.WRONG


def _outcome(connection: Connection, row: Row) -> Outcome:
    if row["verdict"] == Verdict.MATCH and row["review"] != ReviewState.UNREVIEWED:
        return Outcome(row["review"])
    if row["verdict"] == Verdict.UNKNOWN and row["who_uid"]:
        enrolled = walks.kinds_before(connection, row["who_uid"], row["created_at"])
        could_match = row["quality"] and not enrolled.isdisjoint(row["quality"]["kinds"])
        return Outcome.MISSED if could_match else Outcome.NEWCOMER
    return Outcome(row["verdict"])
