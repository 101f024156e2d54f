from datetime import UTC, datetime, timedelta
from unittest import mock

from gaitway import limits
from gaitway.store import cursors, events
from gaitway.store.events import HINDSIGHT
from gaitway.store.schema import now
from gaitway_gallery.retention import sweep
from tests.alerting import (
    add_rule,
    add_subjects,
    alerted,
    alerts_of,
    caught_up,
    logged,
    passes,
    revise,
)
from tests.servers import metric, wait_for
from tests.site import (
    client_with_role,
    enroll,
    items,
    listening,
    ok,
    open_site,
    pass_by,
    review,
    settled_model,
)

NIGHT = {"start": "22:00", "end": "06:00", "time_zone": "Europe/Berlin"}


def at(hour, minute=0):
    return datetime(2026, 7, 1, hour, minute, tzinfo=UTC)


def test_rules_fire_on_what_they_name_and_their_previews_agree(site):
    add_subjects(site, "ada", "bob")
    before = passes(site, "ada", camera="attic", at=at(9))
    rules = {
        "ada": add_rule(site, subjects=["ada"]),
        "anybody out": add_rule(site, cameras=["door"], direction="out"),
        "night": add_rule(site, hours=NIGHT),
        "cooled": add_rule(site, cameras=["door", "lobby"], cooldown_s=600),
        "stranger": add_rule(site, "stranger"),
        "cooled stranger": add_rule(site, "stranger", cooldown_s=600),
        "off": add_rule(site, enabled=False),
    }
    ada_out = passes(site, "ada", camera="door", direction="out", at=at(19, 55))
    bob_in = passes(site, "bob", camera="door", direction="in", at=at(19, 56))
    stranger = passes(site, at=at(12))
    caught_up(site)
    ada_again = passes(site, "ada", direction="out", at=at(20, 1))
    ada_later = passes(site, "ada", camera="door", at=at(20, 5))
    stranger_again = passes(site, at=at(12, 9))
    passes(site, cause="unsure")
    passes(site, cause="no-gallery")

    fired = {name: alerted(site, rule) for name, rule in rules.items()}
    assert fired == {
        "ada": [ada_out, ada_again, ada_later],
        "anybody out": [ada_out],
        "night": [ada_again, ada_later],
        "cooled": [ada_out, bob_in, ada_later],
        "stranger": [stranger, stranger_again],
        "cooled stranger": [stranger],
        "off": [],
    }
    fired |= {
        "ada": [before, *fired["ada"]],
        "off": [before, ada_out, bob_in, ada_again, ada_later],
    }
    for name, rule in rules.items():
        preview = ok(site.get(f"/rules/{rule}/preview"))
        assert [each["id"] for each in preview["latest"]] == fired[name][::-1], name
        assert (preview["alerts"], preview["examined"]) == (len(fired[name]), 9)
    draft = ok(site.post("/rules/preview", json={"on": "subject", "cooldown_s": 600}))
    assert (draft["alerts"], draft["fitting"], draft["since"]) == (4, 5, "2026-07-01T09:00:00Z")
    assert {a["sighting"]["id"] for a in alerts_of(site, subject="bob", camera="door")} == {bob_in}
    first = ok(site.get("/alerts", params={"limit": 10}))
    assert first["items"] + items(site, "/alerts", cursor=first["next"]) == items(site, "/alerts")


def test_a_visitor_is_one_alert_even_if_linked_later(embedded_site):
    site = embedded_site
    rule = add_rule(site, "stranger")
    first = passes(site, visitor="v1")
    waiting, other = passes(site, linking="new"), passes(site, linking="new")
    assert alerted(site, rule) == [first]
    revise(site, waiting, linking=None, visitor="v1")
    revise(site, other, linking=None, visitor="v2")
    passes(site, visitor="v2")
    assert alerted(site, rule) == [first, other]


def test_real_strangers_alert_once_each_and_naming_one_only_follows_up(embedded_site):
    site = embedded_site
    for person in (1, 2, 3):
        enroll(site, f"p{person}", person, takes=(0, 1))
    settled_model(site)
    ok(site.patch("/settings", json={"link_visitors": True}))
    stranger, anybody = add_rule(site, "stranger"), add_rule(site)
    walks = [
        pass_by(site, person, take, camera=f"c{take}")["id"]
        for take, person in enumerate((8, 8, 9, 8), 10)
    ]
    wait_for(lambda: all(each["visitor"] for each in items(site, "/sightings")))
    assert alerted(site, stranger) == [walks[0], walks[2]]
    visitor = ok(site.get(f"/sightings/{walks[0]}"))["visitor"]
    assert site.post(f"/visitors/{visitor}/enroll", json={"subject": "eve"}).is_success
    assert [alert["withdrawn"] for alert in alerts_of(site, rule=stranger)] == [True, False]
    assert alerted(site, anybody) == []


def test_a_correction_is_followed_up_and_a_withdrawn_alert_cools_nothing(site):
    add_subjects(site, "ada", "bob", "twin")
    ada, bob = (add_rule(site, subjects=[name], cooldown_s=600) for name in ("ada", "bob"))
    anybody = add_rule(site)
    with listening(site, rule=ada) as stream:
        sighting = passes(site, "ada")
        alert = next(stream)
        assert (alert.type, alert.data["sighting"]["id"]) == ("alert", sighting)
        assert alert.data["rule"] == {"id": ada, "name": "the rule", "on": "subject"}
        passes(site, "ada", id=sighting, direction="in")
        ok(review(site, sighting, "confirmed"))
        assert logged(site, "alert-update") == []
        ok(review(site, sighting, "wrong", "bob"))
        follow_up = next(stream)
    assert (follow_up.type, follow_up.data["id"]) == ("alert-update", alert.data["id"])
    assert ok(site.get(f"/alerts/{alert.data['id']}"))["withdrawn"]
    states = {a["rule"]["id"]: (a["withdrawn"], bool(a["corrected_at"])) for a in alerts_of(site)}
    assert states == {ada: (True, True), anybody: (False, True), bob: (False, False)}
    real = passes(site, "ada")
    assert alerted(site, ada) == [sighting, real]

    # Neither a merge nor a change of the rule is a correction.
    ok(site.post("/subjects/twin/merge", json={"other": "ada"}))
    ok(site.patch(f"/rules/{anybody}", json={"cameras": ["attic"]}))
    ok(review(site, real, "confirmed"))
    assert ok(site.get(f"/rules/{ada}"))["subjects"] == ["twin"]
    assert len(logged(site, "alert-update")) == 2


def test_old_sightings_raise_no_flood_and_a_late_alert_says_so(embedded_site):
    site = embedded_site
    [uid] = add_subjects(site, "ada")
    before = passes(site, "ada")
    subject, stranger = add_rule(site), add_rule(site, "stranger")
    ok(review(site, before, "confirmed"))
    named_later = passes(site)
    assert not alerts_of(site)[0]["late"]
    revise(site, named_later, HINDSIGHT, who_uid=uid, cause=None)
    old = passes(site, cause="unsure")
    caught_up(site)
    with mock.patch.object(events, "now", return_value=now() + timedelta(hours=2)):
        ok(review(site, old, "confirmed", "ada"))
    ok(site.patch(f"/rules/{subject}", json={"enabled": False}))
    while_off = passes(site, "ada")
    ok(site.patch(f"/rules/{subject}", json={"enabled": True}))
    ok(review(site, while_off, "confirmed"))
    buffered = passes(site, "ada", at=now() - timedelta(hours=3))
    assert [(a["sighting"]["id"], a["late"]) for a in alerts_of(site, rule=subject)] == [
        (buffered, True)
    ]
    assert [alert["withdrawn"] for alert in alerts_of(site, rule=stranger)] == [True]

    prompt = passes(site)
    assert not alerts_of(site)[-1]["late"]
    revise(site, prompt, ended_at=now() - timedelta(seconds=11))
    with listening(site, logged(site, "alert")[-1].id - 1) as resumed:
        assert next(resumed).data["late"]


def test_a_walk_is_one_alert_through_replicas_and_a_failure_before_the_commit(postgres_settings):
    with open_site(postgres_settings) as first, open_site(postgres_settings) as second:
        rule = add_rule(first, "stranger")
        with mock.patch.object(cursors, "advance", side_effect=OSError):
            walks = [passes(first)]
            wait_for(lambda: metric(first, 'gaitway_job_failures_total{job="raise alerts"}'))
        walks += [passes(replica) for replica in (first, second) * 10]
        for walk in walks[::4]:
            passes(second, id=walk)
        assert alerted(second, rule) == walks
        assert sorted(entry.sighting_id for entry in logged(first, "alert")) == sorted(walks)


def test_erasure_and_retention_reach_rules_and_alerts(site):
    add_subjects(site, "ada", "bob")
    add_rule(site, name="Lovelace leaves", subjects=["ada"])
    both = add_rule(site, subjects=["ada", "bob"])
    passes(site, "ada")
    bobs = passes(site, "bob")
    assert len(alerts_of(site)) == 3
    ok(site.delete("/subjects/ada"), 204)
    assert [(rule["id"], rule["subjects"]) for rule in items(site, "/rules")] == [(both, ["bob"])]
    assert "Lovelace" not in site.get("/audit").text
    add_subjects(site, "ada")
    passes(site, "ada")
    assert [alert["sighting"]["id"] for alert in alerts_of(site)] == [bobs]
    ok(site.patch("/settings", json={"sightings_days": 1e-9}))
    sweep(site.context.database)
    assert alerts_of(site) == logged(site, "alert") == []


def test_admins_manage_rules_and_mistakes_are_named(embedded_site, monkeypatch):
    site = embedded_site
    add_subjects(site, "ada")
    rule = add_rule(site, subjects=["ada"], hours=NIGHT, cameras=["dor"])
    for fields, words in [
        ({"subjects": []}, "leave it out"),
        ({"subjects": ["eve"]}, "'eve'"),
        ({"on": "stranger", "subjects": ["ada"]}, "no subjects"),
        ({"on": None}, "on"),
        ({"name": " "}, "spaces"),
        ({"hours": NIGHT | {"time_zone": "../Berlin"}}, "no time zone"),
        ({"hours": NIGHT | {"end": "22:00"}}, "whole day"),
        ({"hours": {"start": "22:00", "end": "06:00"}}, "time_zone"),
        ({"cooldown_s": -1}, "cooldown_s"),
        ({"camera": "door"}, "camera"),
    ]:
        created = site.post("/rules", json={"name": "x", "on": "subject"} | fields)
        for answer in (created, site.patch(f"/rules/{rule}", json=fields)):
            assert answer.status_code in (404, 422), fields
            assert words in answer.text, fields
    assert site.patch(f"/rules/{rule}", json={"on": "stranger"}).status_code == 422
    assert "dor" in items(site, "/rules")[0]["problem"]
    change = {"cameras": None, "direction": "in"}
    changed = ok(site.patch(f"/rules/{rule}", json=change))
    assert (changed["subjects"], changed["hours"], changed["cameras"]) == (["ada"], NIGHT, None)
    assert "`line`" in changed["problem"]
    assert "enrolled" in ok(site.post("/rules/preview", json={"on": "stranger"}))["problem"]
    ok(site.patch("/settings", json={"passers_by_hours": 0}))
    assert "counted" in ok(site.post("/rules/preview", json={"on": "stranger"}))["problem"]
    monkeypatch.setattr(limits, "RULES", 1)
    assert site.post("/rules", json={"name": "x", "on": "subject"}).status_code == 409

    passes(site, "ada", direction="in", at=at(22))
    assert alerts_of(site)[0]["created_at"] == items(site, "/rules")[0]["last_alert_at"]
    with client_with_role(site, "operator") as operator:
        assert len(items(operator, "/alerts")) == 1
        for answer in (operator.get("/rules"), operator.delete(f"/rules/{rule}")):
            assert answer.status_code == 403
    assert items(site, "/audit", action="create-rule")[0]["target_name"] == "the rule"
    ok(site.delete(f"/rules/{rule}"), 204)
    ok(site.delete(f"/rules/{rule}"), 404)
    assert alerts_of(site) == logged(site, "alert") == []
    actions = [entry["action"] for entry in items(site, "/audit") if "rule" in entry["detail"]]
    assert actions == ["delete-rule", "change-rule", "create-rule"]
