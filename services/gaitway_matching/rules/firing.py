"""Decides on which sightings a rule fires. Live alerts and previews both ask here."""

from bisect import bisect_right, insort
from collections import defaultdict
from collections.abc import Iterable
from datetime import datetime, timedelta

from gaitway.recognition.results import Cause
from gaitway.store.alerts import SightingFacts
from gaitway.store.rules import Conditions


def fits(rule: Conditions, walk: SightingFacts) -> bool:
    if rule.on == "stranger":
        is_about = walk.who_uid is None and walk.cause == Cause.STRANGER
    elif rule.subject_uids is None:
        is_about = walk.who_uid is not None
    else:
        is_about = walk.who_uid in rule.subject_uids
    return (
        is_about
        and (rule.cameras is None or walk.camera in rule.cameras)
        and rule.direction in (None, walk.direction)
        and (rule.hours is None or rule.hours.include(walk.started_at))
    )


def without_repeats(
    rule: Conditions, fitting: Iterable[SightingFacts], earlier: Iterable[SightingFacts]
) -> list[SightingFacts]:
    """Returns those of the fitting walks that raise an alert, after the `earlier` ones did.

    A visitor raises one alert. A subject has a cool-down of their own, and strangers who are no
    visitors share one. It reaches both ways in the walks' time, as walks may arrive in any order.
    """
    cooldown = timedelta(seconds=rule.cooldown_s)
    alerted: dict[str | None, list[datetime]] = defaultdict(list)
    for walk in earlier:
        insort(alerted[walk.who_uid or walk.visitor], walk.started_at)
    firing = []
    for walk in fitting:
        times = alerted[walk.who_uid or walk.visitor]
        if walk.visitor and not walk.who_uid:
            is_repeat = bool(times)
        else:
            first = bisect_right(times, walk.started_at - cooldown)
            is_repeat = first < len(times) and times[first] < walk.started_at + cooldown
        if not is_repeat:
            insort(times, walk.started_at)
            firing.append(walk)
    return firing
