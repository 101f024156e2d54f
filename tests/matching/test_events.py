import json
from contextlib import ExitStack
from itertools import takewhile
from operator import itemgetter

from gaitway.documents.events import EventType
from tests.alerting import add_rule, add_subjects, passes
from tests.matching.test_webhooks import receiving
from tests.servers import wait_for
from tests.site import (
    client_with_role,
    enroll,
    items,
    listening,
    ok,
    open_site,
    ranked,
    review,
    sighted,
)


def test_each_kind_of_change_is_a_typed_event(site):
    enroll(site, "ada", 1)
    twin = enroll(site, "twin", 1, takes=())
    sighted(site)
    with listening(site) as events:
        sighting = sighted(site, "ada")
        seen = [next(events)]
        ok(site.post(f"/sightings/{sighting}/review", json={"decision": "confirmed"}))
        ok(site.post("/subjects/ada/merge", json={"other": "twin"}))
        seen += [next(events), next(events)]
        ok(site.delete("/subjects/ada"), 204)
        seen.append(next(events))
    assert [event.type for event in seen] == ["sighting", "review", "merge", "erasure"]
    assert [event.data.get("review") for event in seen[:2]] == ["unreviewed", "confirmed"]
    assert (seen[2].data["subject"], seen[2].data["other_uid"]) == ("ada", twin["uid"])
    assert seen[3].data == {"subject_uid": seen[0].data["subject_uid"], "visitor": None}


def test_an_event_for_an_unknown_walk_names_no_candidate(embedded_site):
    enroll(embedded_site, "ada-resembled", 1)
    with listening(embedded_site) as events:
        sighting = sighted(embedded_site, None, ["ada-resembled"])
        assert "ada-resembled" not in str(next(events))
    assert ranked(ok(embedded_site.get(f"/sightings/{sighting}"))) == ["ada-resembled"]


def test_a_listener_resumes_on_another_replica_with_no_gap(settings):
    with open_site(settings) as first, open_site(settings) as second:
        with listening(first) as events:
            sighted(first)
            last = next(events)
        missed = [sighted(first), sighted(second)]
        with listening(second, last.id) as events:
            later = sighted(first)
            assert [next(events).data["id"] for _ in range(3)] == [*missed, later]


def test_an_id_from_another_store_does_not_silence_the_stream(embedded_site):
    with listening(embedded_site, 5000) as events:
        sighting = sighted(embedded_site)
        assert next(events).data["id"] == sighting


def test_a_revoked_key_hears_nothing_more(embedded_site):
    with client_with_role(embedded_site, "viewer") as viewer, listening(viewer) as events:
        ok(embedded_site.delete(f"/keys/{viewer.key_id}"), 204)
        sighted(embedded_site)
        assert list(events) == []


def test_the_stream_and_webhooks_are_filtered_alike(site):
    add_subjects(site, "ada", "bob", "twin")
    rule = add_rule(site, subjects=["bob"])
    filters = [{"camera": ["door", "attic"]}, {"subject": ["twin"]}, {"rule": [rule]}]
    with receiving() as receiver, ExitStack() as stack:
        streams = [stack.enter_context(listening(site, **query)) for query in filters]
        for number, query in enumerate(filters):
            hook = {f"{name}s": values for name, values in query.items()}
            ok(site.post("/webhooks", json={"url": f"{receiver.url}/{number}", **hook}), 201)
        ok(site.post("/subjects/ada/merge", json={"other": "twin"}))
        passes(site, camera="door")
        adas = passes(site, "ada")
        expected = [[], [], []]

        def check(*more):
            for stream, types, later in zip(streams, expected, more, strict=True):
                assert [next(stream).type for _ in later] == later
                types += later
            wait_for(lambda: len(receiver.got) >= sum(map(len, expected)))
            for number, types in enumerate(expected):
                got = [json.loads(g["body"]) for g in receiver.got if g["path"][-1] == str(number)]
                assert [event["type"] for event in sorted(got, key=itemgetter("id"))] == types

        check(["merge", "sighting"], ["merge", "sighting"], ["merge"])
        ok(review(site, adas, "wrong", "bob"))
        check([], ["review"], ["alert"])
        assert items(site, "/webhooks")[1]["subjects"] == ["ada"]
        ok(site.delete("/subjects/ada"), 204)
        check(["erasure"], ["erasure"], ["erasure"])
        passes(site, "bob", camera="attic")
        check(["sighting", "alert"], [], ["alert"])
    assert items(site, "/webhooks")[1]["subjects"] == []
    for query in ({"subject": "ada"}, {"rule": "nosuch"}):
        assert site.get("/events", params=query).status_code == 404


def test_a_subjects_listener_hears_whatever_takes_their_name_away(embedded_site):
    site = embedded_site
    add_subjects(site, "ada", "bob")
    matched, missed = passes(site, "ada"), passes(site)
    ok(review(site, missed, "confirmed", "ada"))
    with listening(site, subject="ada") as events:
        passes(site, "bob", id=matched)
        ok(review(site, missed, "confirmed", "bob"))
        last = passes(site, "ada")
        heard = takewhile(lambda event: event.data["id"] != last, events)
        assert [(event.type, event.data["who"]["subject"]) for event in heard] == [
            ("update", "bob"),
            ("review", "bob"),
        ]


def test_the_description_gives_each_type_of_event_a_schema(embedded_site):
    answers = ok(embedded_site.get("/openapi.json"))["paths"]["/events"]["get"]["responses"]
    schema = answers["200"]["content"]["text/event-stream"]["schema"]
    assert set(schema["discriminator"]["mapping"]) == set(EventType)
    assert schema["type"] == "object"
