"""Gives each sighting of nobody known its visitor, after the matcher and apart from it."""

import logging
from collections.abc import Sequence
from typing import Any

from prometheus_client import Histogram
from sqlalchemy import Connection, Row

from gaitway import linking
from gaitway.errors import WALK_FAULTS
from gaitway.linking import LinkIndex
from gaitway.runtime.service import Context
from gaitway.store import links, policy
from gaitway.store.links import Group, Stay
from gaitway.store.schema import now, random_id
from gaitway.store.who import Linking
from gaitway_matching.visitors.index import HeldIndex

log = logging.getLogger(__name__)

SIGHTINGS_AT_A_TIME = 32


class Linker:
    """Replicas take turns, a batch at a time, and a batch commits whole or not at all."""

    def __init__(self, context: Context) -> None:
        self._database = context.database
        self._held = context.shared(HeldIndex)
        self._fitted_walks: int | None = None
        self._delay = Histogram(
            "gaitway_visitor_delay_seconds",
            "Time from a new sighting to its visitor.",
            registry=context.registry,
        )

    def step(self) -> bool:
        if (fitted_walks := self._held.fitted_walks()) is None:
            return False
        has_learnt = self._fitted_walks is not None and fitted_walks > self._fitted_walks
        with self._database.read() as connection:
            if not policy.read(connection).is_linking:
                return False
            if not (has_learnt or links.any_waiting(connection)):
                self._fitted_walks = fitted_walks
                return False
        with self._database.write() as connection:
            links.begin(connection)
            if not policy.read(connection).is_linking:
                return False
            if has_learnt:
                # A model that has seen more may find that early links were missed, or wrong.
                links.reopen(connection, linking.MOST_FITTED)
            done = self._link_batch(connection)
        self._fitted_walks = fitted_walks
        return done == SIGHTINGS_AT_A_TIME

    def _link_batch(self, connection: Connection) -> int:
        changed: set[str] = set()
        done = []
        for row in links.claim(connection, SIGHTINGS_AT_A_TIME):
            # The index is lent for one walk at a time, so that searches get their turns.
            with self._held.current(connection) as index:
                if index is None:
                    break
                changed.update(_link(connection, index, row))
            done.append(row)
        new = [row for row in done if row.linking == Linking.NEW]
        links.announce(connection, changed, [row.id for row in new])
        for row in new:
            self._delay.observe((now() - row.created_at).total_seconds())
        return len(done)


def _link(connection: Connection, index: LinkIndex, row: Row[Any]) -> Sequence[str]:
    """Links one sighting, and returns the sightings whose visitor has changed."""
    stay = Stay(row.id, row.camera, row.started_at, row.ended_at)
    # Linking an earlier sighting of the batch may have moved this one.
    before = row.visitor and links.visitor_of(connection, row.id)
    own = before
    if own and _must_leave(connection, index, stay, own):
        own = None
        links.assign(connection, row.id, None, Linking.WAITING)
    groups: dict[str, Group] = {}
    if row.id in index:
        groups = _one_person(connection, stay, own, *_alike(connection, index, row.id))
    elif not before:
        links.assign(connection, row.id, None, Linking.BARRED)
        return []
    # The id that people have decided on survives, or else that of the visitor best known.
    visitor = max(
        groups, key=lambda id_: (groups[id_].is_decided, len(groups[id_].walks)), default=own
    )
    state = Linking.DECIDED if visitor in groups and groups[visitor].is_decided else Linking.LINKED
    visitor = visitor or random_id()
    moved = [links.move(connection, other, visitor, state) for other in groups.keys() - {visitor}]
    links.assign(connection, row.id, visitor, state)
    return [id_ for ids in moved for id_ in ids] + ([] if visitor == before else [row.id])


def _must_leave(connection: Connection, index: LinkIndex, stay: Stay, visitor: str) -> bool:
    """Returns whether a sighting must leave its visitor: its walk has grown to share a picture with
    another of theirs, or a later model finds it unlike them.

    Sightings that an operator has decided on never reach this check.
    """
    if links.seen_beside(connection, [stay], visitor):
        return True
    [group] = links.groups_of(connection, [stay.id]).values()
    return stay.id in index and linking.is_stray(index, stay.id, group.walks)


def _alike(
    connection: Connection, index: LinkIndex, walk_id: str
) -> tuple[list[str], dict[str, Group]]:
    """Returns the visitors that the walk seems to belong to, likeliest first, and those near it."""
    near: dict[str, Group] = {}

    def groups_of(ids: list[str]) -> dict[str, list[str]]:
        near.update(links.groups_of(connection, [walk_id, *ids]))
        return {visitor: group.walks for visitor, group in near.items()}

    try:
        return linking.join(index, walk_id, groups_of), near
    except WALK_FAULTS:
        log.exception("A walk could not be linked.", extra={"walk": walk_id})
        return [], near


def _one_person(
    connection: Connection, stay: Stay, own: str | None, alike: list[str], near: dict[str, Group]
) -> dict[str, Group]:
    """Returns the walk's own visitor with those of the alike ones that may be merged.

    No two of them were in one picture at once, and people have decided on one of them at most.
    """
    chosen = {own: near[own]} if own and own in near else {}
    for visitor in alike:
        is_taken = any(group.is_decided for group in chosen.values())
        if visitor == own or (is_taken and near[visitor].is_decided):
            continue
        stays = {stay, *(each for id_ in chosen for each in links.stays_of(connection, id_))}
        if not links.seen_beside(connection, stays, visitor):
            chosen[visitor] = near[visitor]
    return chosen
