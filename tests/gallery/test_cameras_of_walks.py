from gaitway.recognition import Index
from gaitway.recordings import to_json
from gaitway.simulation.masks import simulate_masks
from gaitway.store import cameras, models, walks
from gaitway.store.schema import now
from tests.site import enroll, enroll_sighting, items, match, ok, review, sighted, upload_of


def offer(site, take, status, **query):
    answer = site.post("/subjects/ada/walks", files=upload_of(1, take), params=query)
    [walk] = ok(answer, status)["walks"]
    return walk["camera"], walk["created"], walk["replaced"]


def heard(name, kinds):
    unknown = dict.fromkeys(["last_frame_at", "fps", "problem", "clock_error_s"])
    return cameras.Health(name=name, heard_at=now(), kinds=kinds, dropped_frames=0, **unknown)


def known_at(site):
    return {each["camera"]: each["walks"] for each in ok(site.get("/subjects/ada"))["cameras"]}


def test_a_walk_gets_its_camera_from_the_request_or_its_sighting(site):
    enroll(site, "ada", 1)
    assert known_at(site) == {}
    assert offer(site, 0, 201, camera="left diagonal") == ("left diagonal", False, True)
    assert offer(site, 0, 200) == offer(site, 0, 200, camera="") == ("left diagonal", False, False)
    assert offer(site, 1, 201, camera="yard") == ("yard", True, False)

    ok(enroll_sighting(site, "ada", sighted(site, camera="yard", take=2)), 201)
    ok(review(site, sighted(site, "ada", camera="hall", take=3), "confirmed"))
    ok(site.post("/subjects/ada/refresh"), 201)

    assert known_at(site) == {"hall": 1, "left diagonal": 1, "yard": 2}
    exported = ok(site.get("/subjects/ada/export"))["walks"]
    assert [walk["camera"] for walk in exported] == ["left diagonal", "yard", "yard", "hall"]
    assert len(items(site, "/audit", action="enroll")) == 5


def test_the_advice_names_a_camera_that_has_yet_to_see_the_subject(embedded_site):
    site, masks = embedded_site, to_json(simulate_masks(1, 0))
    enroll(site, "ada", 1, takes=())
    enroll(site, "bob", 2)
    assert (
        ok(site.post("/subjects/ada/walks?camera=door", content=masks), 201)["next_camera"] is None
    )
    kinds = {"door": "silhouette", "kinect": "kinect-v2", "yard": "silhouette"}
    with site.context.database.write() as connection:
        cameras.report(connection, [heard(name, [kind]) for name, kind in kinds.items()])

    again = ok(site.post("/subjects/ada/walks", content=masks))
    ada, bob = items(site, "/subjects")

    assert [each["next_camera"] for each in (again, ada, bob)] == ["yard", "yard", None]
    assert again["advice"] == ada["advice"]
    assert "camera yard" in ada["advice"][-1]


def test_the_fit_the_index_and_the_probe_are_told_the_camera(embedded_site, monkeypatch):
    site, probes, plain_match = embedded_site, [], Index.match
    enroll(site, "ada", 1, takes=())
    offer(site, 0, 201, camera="yard")
    offer(site, 0, 201, camera="hall")

    def noting_match(index, probe, *options):
        probes.extend(signature.camera for signature in probe)
        return plain_match(index, probe, *options)

    def noting_fit(enrolled, load):
        probes.extend(load(walk)[0].camera for walk in enrolled)
        return models.Model({})

    monkeypatch.setattr(Index, "match", noting_match)
    monkeypatch.setattr(models, "fit", noting_fit)
    match(site, 1)
    match(site, 1, camera="090")
    ok(site.post("/subjects/ada/verify?camera=gate", files=upload_of(1)))
    with site.context.database.read() as connection:
        models.fit_gallery(connection, keep_samples=lambda *_: None)
        [(_, [held])] = walks.signatures(connection, None)
    assert [*probes, held.signature.camera] == [None, "090", "gate", "hall", "hall"]
