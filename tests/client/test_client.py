from contextlib import closing
from datetime import UTC, datetime

import pytest

from gaitway import Client, errors
from gaitway.recordings import to_json
from tests.servers import ADMIN_KEY, free_port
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
