"""What an admin is told about a rule: how often it would have fired, and why it may not."""

from sqlalchemy import Connection, select

from gaitway import limits
from gaitway.documents.rules import DraftRule, Preview, Rule
from gaitway.store import alerts, cameras, policy, rules, sightings
from gaitway.store.walks import walks
from gaitway_matching.rules.firing import fits, without_repeats

EXAMPLES = 5


class Site:
    """The facts that can keep a rule from firing."""

    def __init__(self, connection: Connection) -> None:
        self._keeps_strangers = policy.read(connection).keeps_passers_by
        self._has_gallery = connection.scalar(select(walks.c.id).limit(1)) is not None
        self._cameras = {health.name: health for health, _ in cameras.every(connection)}

    def problem_of(self, rule: Rule | DraftRule) -> str | None:
        if rule.subjects == []:
            return "None of its subjects is enrolled any more."
        if rule.on == "stranger" and not self._keeps_strangers:
            return "It cannot fire: with `passers_by_hours` 0, strangers are only counted."
        if rule.on == "stranger" and not self._has_gallery:
            return "It cannot fire yet: nobody is a stranger until somebody is enrolled."
        if unheard := [name for name in rule.cameras or () if name not in self._cameras]:
            return f"No camera named {unheard[0]} has been heard."
        lineless = [name for name, health in self._cameras.items() if not health.has_line]
        if rule.direction and (blind := sorted(set(rule.cameras or ()).intersection(lineless))):
            return f"The camera {blind[0]} has no `line`, so its walks have no direction."
        if rule.direction and len(lineless) == len(self._cameras):
            return "No camera has a `line`, so no walk has a direction."
        return None


def preview(snapshot: Connection, rule: Rule | DraftRule) -> Preview:
    conditions = rules.conditions_of(snapshot, rule)
    examined, since = alerts.newest_span(snapshot, limits.PREVIEWED_SIGHTINGS)
    held = alerts.seen_since(snapshot, since, conditions) if since else []
    fitting = [walk for walk in held if fits(conditions, walk)]
    firing = without_repeats(conditions, fitting, [])
    return Preview(
        alerts=len(firing),
        fitting=len(fitting),
        examined=examined,
        since=since,
        latest=sightings.by_ids(snapshot, [walk.id for walk in firing[-EXAMPLES:]]),
        problem=Site(snapshot).problem_of(rule),
    )
