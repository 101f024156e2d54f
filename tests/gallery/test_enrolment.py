from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pytest

from gaitway.recordings import read_walks, to_json
from gaitway.walk import Walk
from tests.site import enroll, items, match, ok, ranked, settled_model, sighted, upload_of, walk_of


def standing_still():
    skeletons = walk_of(1).skeletons
    pose = np.broadcast_to(skeletons.joints_m[30], skeletons.joints_m.shape)
    return {"file": ("still.json", to_json(Walk(replace(skeletons, joints_m=pose))))}


def test_the_same_walk_is_stored_once_however_it_is_sent(site):
    enroll(site, "ada", 1, takes=())
    with ThreadPoolExecutor(4) as threads:
        answers = list(
            threads.map(lambda _: site.post("/subjects/ada/walks", files=upload_of(1)), range(4))
        )
    assert sorted(answer.status_code for answer in answers) == [200, 200, 200, 201]
    again = ok(site.post("/subjects/ada/walks", content=to_json(walk_of(1))))
    assert [walk["id"] for walk in items(site, "/subjects/ada/walks")] == [again["walks"][0]["id"]]


def test_the_reply_says_how_good_the_walk_was_and_what_is_lacking(embedded_site):
    enroll(embedded_site, "ada", 1, takes=())
    reply = ok(embedded_site.post("/subjects/ada/walks", files=upload_of(1)), 201)
    [walk] = reply["walks"]
    assert (walk["source"], walk["quality"]["direction"]) == ("walk.json", "towards")
    assert walk["quality"]["cycles"] >= 1
    assert 1.2 < walk["measurements"]["height_m"] < 2.2
    assert any("away" in tip for tip in reply["advice"])
    assert ok(embedded_site.get("/subjects/ada"))["advice"] == reply["advice"]

    away = ok(embedded_site.post("/subjects/ada/walks", files=upload_of(1, heading_deg=180)), 201)
    assert not any("away" in tip for tip in away["advice"])


def test_a_walk_filed_under_the_wrong_subject_is_flagged(embedded_site):
    for person in range(1, 7):
        enroll(embedded_site, f"p{person}", person, takes=range(3))
    settled_model(embedded_site)
    [right] = ok(embedded_site.post("/subjects/p1/walks", files=upload_of(1, 0)), 200)["walks"]
    [wrong] = ok(embedded_site.post("/subjects/p1/walks", files=upload_of(2, 0)), 201)["walks"]
    assert right["doubts"] == {"looks_like": None, "unlike_own_walks": False}
    assert wrong["doubts"] == {"looks_like": "p2", "unlike_own_walks": True}


def test_bad_recordings_are_refused_with_their_cause_and_store_nothing(embedded_site):
    enroll(embedded_site, "ada", 1, takes=())
    for request, code in [
        ({"files": standing_still()}, "unusable-walk"),
        ({"files": {"file": ("empty.csv", b"")}}, "unreadable-recording"),
        ({"content": to_json(walk_of(1))[:5000]}, "unreadable-recording"),
        ({"files": {"recording": upload_of(1)["file"]}}, "invalid-input"),
        ({"files": upload_of(1), "data": {"fps": "15"}}, "invalid-input"),
    ]:
        assert ok(embedded_site.post("/subjects/ada/walks", **request), 422)["code"] == code
    assert items(embedded_site, "/subjects/ada/walks") == []
    assert embedded_site.post("/subjects/nobody/walks", files=upload_of(1)).status_code == 404


def test_of_several_files_the_usable_ones_are_enrolled(embedded_site):
    enroll(embedded_site, "ada", 1, takes=())
    files = [("file", each["file"]) for each in (upload_of(1), standing_still(), upload_of(1, 1))]
    reply = ok(embedded_site.post("/subjects/ada/walks", files=files), 201)
    assert (len(reply["walks"]), len(reply["skipped"])) == (2, 1)


def test_a_walk_can_be_replayed_and_deleted(site):
    enroll(site, "ada", 1)
    enroll(site, "bob", 2)
    [walk] = items(site, "/subjects/ada/walks")
    [replayed] = read_walks(site.get(f"/subjects/ada/walks/{walk['id']}/frames").content)
    np.testing.assert_array_equal(replayed.skeletons.joints_m, walk_of(1).skeletons.joints_m)
    assert site.delete(f"/subjects/bob/walks/{walk['id']}").status_code == 404
    ok(site.delete(f"/subjects/ada/walks/{walk['id']}"), 204)
    assert ranked(match(site, 1)) == ["bob"]


def test_a_sighting_can_be_enrolled_and_is_then_confirmed(site):
    enroll(site, "ada", 1, takes=())
    sighting = sighted(site, person=1)
    reply = ok(site.post("/subjects/ada/walks/from-sighting", json={"sighting": sighting}), 201)
    assert reply["walks"][0]["source"] == "camera lobby"
    assert ranked(match(site, 1)) == ["ada"]
    reviewed = ok(site.get(f"/sightings/{sighting}"))
    assert (reviewed["review"], reviewed["reviewed_subject"]) == ("confirmed", "ada")
    assert site.post("/subjects/ada/walks/from-sighting", json={"sighting": "x"}).status_code == 404


def test_a_refresh_takes_confirmed_sightings_only_and_may_replace_the_oldest_walks(site):
    enroll(site, "ada", 1, takes=(0, 1, 2))
    oldest_first = [walk["id"] for walk in items(site, "/subjects/ada/walks")]
    sightings = [sighted(site, "ada", take=take) for take in (50, 51, 52)]
    assert site.post("/subjects/ada/refresh").status_code == 409
    for sighting in sightings[:2]:
        ok(site.post(f"/sightings/{sighting}/review", json={"decision": "confirmed"}))

    reply = ok(site.post("/subjects/ada/refresh", json={"replace": True}), 201)
    ok(site.post("/subjects/ada/refresh", json={"replace": True}), 200)

    expected = {oldest_first[2], *(walk["id"] for walk in reply["walks"])}
    assert {walk["id"] for walk in items(site, "/subjects/ada/walks")} == expected
    assert len(expected) == 3


def test_the_same_frames_at_another_rate_correct_the_stored_walk(site):
    enroll(site, "ada", 1, takes=())
    joints = walk_of(1).skeletons.joints_m.reshape(-1, 75).copy()

    def upload(status, zero=0.0, **query):
        joints[0, 63] = zero
        text = "\n".join(",".join(map(str, frame)) for frame in joints)
        answer = site.post("/subjects/ada/walks", files={"file": ("ada.csv", text)}, params=query)
        return ok(answer, status)["walks"][0]

    first, slower = upload(201), upload(201, fps=20)

    assert (slower["id"], slower["created"], slower["replaced"]) == (first["id"], False, True)
    [stored] = items(site, "/subjects/ada/walks")
    assert stored["quality"]["duration_s"] == pytest.approx(
        1.5 * first["quality"]["duration_s"], 0.05
    )
    assert (stored["source"], stored["measurements"]) == ("ada.csv", slower["measurements"])
    assert not upload(200, zero=-0.0, fps=20)["replaced"]
