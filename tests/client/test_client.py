import io
import subprocess
from contextlib import closing
from datetime import UTC, datetime
from pkgutil import resolve_name

import pytest

from gaitway import Client, errors
from gaitway.recordings import to_json
from gaitway_cli.services import EVERYTHING
from tests.servers import ADMIN_KEY, free_port, serving, wait_for
from tests.site import enroll, sighted, walk_of


@pytest.fixture
def client(embedded_site):
    with Client(str(embedded_site.base_url), ADMIN_KEY) as client:
        yield client


def test_the_life_of_a_subject(client, tmp_path):
    odd = "Zoë 100% ?#&"
    expiry = datetime(2999, 1, 1, tzinfo=UTC)
    assert client.create_subject(odd, "Zoë", expires_at=expiry).expires_at == expiry
    (tmp_path / "walk.json").write_bytes(to_json(walk_of(1, 1)))
    for recording in (walk_of(1, 0), tmp_path / "walk.json", to_json(walk_of(1, 2))):
        assert client.enroll(odd, recording).walks[0].created
    assert len(list(client.walks(odd))) == client.subject(odd).walks == 3
    assert client.change_subject(odd, name="Z").name == "Z"
    assert client.match(walk_of(1, 9), top=1).candidates[0].subject == odd
    assert client.verify(odd, walk_of(1, 9), method="nambiar").candidates[0].name == "Z"
    assert client.model().subjects == 1
    client.erase_subject(odd)
    assert list(client.subjects()) == []


def test_several_recordings_and_open_files(client, tmp_path):
    client.create_subject("ada")
    for take in (0, 1):
        (tmp_path / f"{take}.json").write_bytes(to_json(walk_of(1, take)))
    behind_a_header = io.BytesIO(b"header" + to_json(walk_of(1, 2)))
    behind_a_header.read(6)
    with (tmp_path / "0.json").open("rb") as binary, (tmp_path / "1.json").open() as text:
        enrolled = client.enroll("ada", [binary, text, behind_a_header], camera="front door")
        assert not binary.closed
    assert [(walk.source, walk.camera) for walk in enrolled.walks] == [
        (source, "front door") for source in ("0.json", "1.json", "recording")
    ]
    assert client.match(tmp_path.glob("*.json")).candidates[0].subject == "ada"
    with subprocess.Popen(["cat", tmp_path / "0.json"], stdout=subprocess.PIPE) as piped:
        assert client.verify("ada", piped.stdout).candidates[0].subject == "ada"
    for bad, cause in (([], "not 0"), (7, "not int"), ([[b""]], "not list")):
        with pytest.raises(errors.InvalidInputError, match=cause):
            client.match(bad)


def test_walks_sightings_and_the_site_come_back_typed(client, embedded_site):
    client.create_subject("ada")
    client.create_subject("twin")
    first, second = (sighted(embedded_site, "ada", take=take, direction="in") for take in (1, 2))
    [walk] = client.enroll_sighting("ada", first).walks
    assert client.walk_frames("ada", walk.id) == client.sighting_frames(first)
    assert client.measurements(first).quality == client.sighting(first).quality
    client.review(second, "confirmed")
    assert [each.created for each in client.refresh("ada").walks] == [True, False]
    client.delete_walk("ada", walk.id)
    assert client.merge_subjects("ada", "twin").walks == client.settle("ada").walks == 1
    assert len(client.export_subject("ada").sightings) == 2
    assert [each.sighting for each in client.presence("ada", direction="in")] == [second]
    assert sum(each.sightings for each in client.counts(camera="lobby")) == 2
    assert client.sightings_csv(search="ada", tz="Europe/Paris").count(b"Europe/Paris") == 2
    assert [entry.subject for entry in client.audit(action="merge")] == ["ada"]
    with closing(client.events(after=0, types="merge")) as events:
        assert next(events).document.other == "twin"

    before = client.settings()
    assert client.change_settings(frames_hours=2, if_match=before.etag).frames_hours == 2
    with pytest.raises(errors.PreconditionFailedError):
        client.change_settings(frames_hours=3, if_match=before.etag)
    assert client.me().role == "admin"
    assert "gaitway_request_seconds" in client.metrics()


def test_rules_alerts_and_visitors_come_back_typed(client, embedded_site):
    client.create_subject("ada")
    rule = client.create_rule("Ada", "subject", subjects=["ada"], cameras=["yard"])
    assert client.change_rule(rule.id, cameras=None) == client.rule(rule.id) == next(client.rules())
    seen = sighted(embedded_site, "ada")
    with closing(client.events(after=0, rule=rule.id, subject=["ada"], types="alert")) as events:
        alert = next(events).document
    assert client.alert(alert.id) == next(client.alerts(rule=rule.id)) == alert
    assert alert.sighting.id == client.preview_rule(rule.id).latest[0].id == seen
    assert client.preview_draft_rule("stranger").alerts == 0
    assert len(client.export_subject("ada").alerts) == 1
    client.delete_rule(rule.id)

    client.change_settings(link_visitors=True)
    one, other = (sighted(embedded_site, person=5, camera=camera) for camera in ("yard", "hall"))
    wait_for(lambda: client.sighting(one).visitor and client.sighting(other).visitor)
    assert client.similar(one, top=1)[0].sighting.id == other
    assert client.search(walk_of(5, 50), top=1)[0].sighting.id in (one, other)
    [visitor] = client.visitors(min_sightings=2)
    apart = client.split_visitor(visitor.id, [other], if_match=visitor.etag)
    assert client.join_visitors(visitor.id, apart.id).sightings == 2
    assert client.visitor(visitor.id).sightings == 2
    assert client.enroll_visitor(visitor.id, "eve", name="Eve").subject == "eve"


def test_cameras_come_back_typed(embedded_settings):
    batch = {"version": 1, "run": "4f9c2a71", "sensor_s": 12.5}
    joints = [[[0.1, -0.2, 3.0]] * 25]
    batch["pieces"] = [{"track": "7", "first_frame": 0, "times_s": [12.5], "joints": joints}]
    with (
        serving(embedded_settings, *map(resolve_name, EVERYTHING)) as site,
        Client(str(site.base_url), ADMIN_KEY) as client,
    ):
        client.check_ready(exclude=["index"])
        assert client.push_frames("lobby", batch).epoch
        [view] = client.live_views(["lobby", "yard"]).items
        assert (view.camera, view.frames[0]["time_s"]) == ("lobby", 12.5)
        assert wait_for(lambda: list(client.cameras()))[0].name == "lobby"
        assert list(client.rejected_entries("lobby")) == []
        hook = client.create_webhook(f"{site.base_url}/healthz", events=["merge"])
        assert [each.events for each in client.webhooks()] == [["merge"]]
        client.delete_webhook(hook.id)


def test_lists_go_on_past_one_page(client):
    for number in range(101):
        client.create_subject(f"s{number}")
    assert len({subject.id for subject in client.subjects()}) == 101


def test_sightings_reviews_and_events(client, embedded_site):
    enroll(embedded_site, "ada", 1)
    sighting = sighted(embedded_site, "ada")
    assert client.review(sighting, "confirmed").reviewed_subject == "ada"
    wanted = {"review": "confirmed", "since": datetime(2020, 1, 1, tzinfo=UTC)}
    assert [each.id for each in client.sightings(**wanted)] == [sighting]
    events = client.events(after=0)
    assert [next(events).type, next(events).type] == ["sighting", "review"]
    events.close()


def test_preconditions_and_the_newer_filters(client, embedded_site):
    stale = client.create_subject("z", "Zoë").etag
    assert client.change_subject("z", if_match=stale, consent="Form 1").etag != stale
    with pytest.raises(errors.PreconditionFailedError):
        client.erase_subject("z", if_match=stale)
    sighted(embedded_site, camera="yard")
    sighted(embedded_site, "z")
    [sighting] = client.sightings(search="zoe")
    assert client.review(sighting.id, "confirmed", if_match=sighting.etag).who.basis == "confirmed"
    client.request("PATCH", "/settings", json={"passers_by_hours": 0})
    with pytest.raises(errors.WouldDeleteError):
        client.review(sighting.id, "wrong", may_delete=False)
    with closing(client.events(after=0, camera="lobby", types=["review"])) as events:
        assert next(events).id == 3


def test_the_servers_errors_come_back_as_themselves(client):
    with pytest.raises(errors.NotFoundError, match="'nobody'"):
        client.subject("nobody")
    with pytest.raises(errors.UnreadableRecordingError):
        client.match(b"no recording")
    with pytest.raises(errors.InvalidInputError):
        client.erase_subject("ada/walks/1")
    with (
        Client(str(client.http.base_url), client.create_key("viewer").key) as viewer,
        pytest.raises(errors.ForbiddenError),
    ):
        viewer.create_subject("ada")
    with (
        Client(f"http://127.0.0.1:{free_port()}", ADMIN_KEY) as unheard,
        pytest.raises(errors.UnavailableError, match="Cannot reach"),
    ):
        unheard.model()
