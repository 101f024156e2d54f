import random
from dataclasses import replace
from datetime import UTC, datetime, timedelta

import pytest

from gaitway.documents.rules import Hours
from gaitway.store.alerts import SightingFacts
from gaitway.store.rules import Conditions
from gaitway_matching.rules.firing import without_repeats


@pytest.mark.parametrize(
    ("start", "end", "zone", "utc", "is_inside"),
    [
        ("22:00", "06:00", "UTC", "2027-01-01 22:00:00", True),
        ("22:00", "06:00", "UTC", "2027-01-01 21:59:59", False),
        ("22:00", "06:00", "UTC", "2027-01-02 05:59:59", True),
        ("22:00", "06:00", "UTC", "2027-01-02 06:00:00", False),
        ("18:00", "00:00", "UTC", "2027-01-02 23:59:59", True),
        ("18:00", "00:00", "UTC", "2027-01-02 00:00:00", False),
        ("09:00", "17:00", "Asia/Kolkata", "2027-01-02 03:30:00", True),
        ("09:00", "17:00", "Asia/Kolkata", "2027-01-02 11:30:00", False),
        # The clocks go forward at 01:00 UTC on 28 March, and back on 31 October.
        ("22:00", "06:00", "Europe/London", "2027-03-27 05:30:00", True),
        ("22:00", "06:00", "Europe/London", "2027-03-28 05:30:00", False),
        ("01:00", "02:00", "Europe/London", "2027-03-28 01:30:00", False),
        ("01:00", "02:00", "Europe/London", "2027-10-31 00:30:00", True),
        ("01:00", "02:00", "Europe/London", "2027-10-31 01:30:00", True),
    ],
)
def test_hours_follow_the_clock_of_their_zone(start, end, zone, utc, is_inside):
    hours = Hours(start=start, end=end, time_zone=zone)
    assert hours.include(datetime.fromisoformat(f"{utc}Z")) is is_inside


def test_repeats_are_left_out_as_the_plain_rule_says_in_any_order_and_batches():
    rule, start = Conditions("subject", None, None, None, None, 0), datetime(2027, 1, 1, tzinfo=UTC)
    people = [("ada", None), ("bob", None), (None, "v1"), (None, "v2"), (None, None)]
    for seed in range(200):
        chance = random.Random(seed)
        rule = replace(rule, cooldown_s=chance.choice([0, 1, 5, 30]))
        walks = [
            SightingFacts(str(n), "lobby", None, at, at, at, uid, None, visitor, None)
            for n in range(30)
            for at in [start + timedelta(seconds=chance.randrange(60))]
            for uid, visitor in [chance.choice(people)]
        ]
        expected = []
        for walk in walks:
            gaps_s = [
                abs(walk.started_at - other.started_at).total_seconds()
                for other in expected
                if (other.who_uid, other.visitor) == (walk.who_uid, walk.visitor)
            ]
            if not any(walk.visitor or gap_s < rule.cooldown_s for gap_s in gaps_s):
                expected.append(walk)
        cut = chance.randrange(30)
        first = without_repeats(rule, walks[:cut], [])
        assert first + without_repeats(rule, walks[cut:], first) == expected
