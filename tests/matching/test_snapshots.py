from base64 import b64decode

import pytest
from sqlalchemy import select

from gaitway.store import snapshots
from gaitway_gallery import retention
from tests.site import back_up, client_with_role, enroll, enroll_sighting, items, ok, sighted

JPEG = b"\xff\xd8\xff a picture of the walker"


def pictured(site, subject=None):
    sighting = sighted(site, subject)
    with site.context.database.write() as connection:
        snapshots.put(connection, {sighting: JPEG})
    return sighting


def test_a_snapshot_is_shown_to_operators_audited_exported_and_not_copied(embedded_site, tmp_path):
    site = embedded_site
    enroll(site, "ada", 1, takes=())
    plain, sighting = sighted(site), pictured(site, "ada")
    assert [each["has_snapshot"] for each in items(site, "/sightings")] == [True, False]
    assert site.get(f"/sightings/{plain}/snapshot").status_code == 404
    with client_with_role(site, "viewer") as viewer, client_with_role(site, "operator") as operator:
        assert viewer.get(f"/sightings/{sighting}/snapshot").status_code == 403
        answer = operator.get(f"/sightings/{sighting}/snapshot")
    headers = [
        answer.headers[name] for name in ("content-type", "x-content-type-options", "cache-control")
    ]
    assert (answer.content, headers) == (JPEG, ["image/jpeg", "nosniff", "no-store"])
    [entry] = items(site, "/audit", action="snapshot")
    assert (entry["subject"], entry["detail"]) == ("ada", {"sighting": sighting})
    [exported] = ok(site.get("/subjects/ada/export"))["sightings"]
    assert b64decode(exported["snapshot"]) == JPEG

    ok(enroll_sighting(site, "ada", sighting), 201)
    assert JPEG not in back_up(site, tmp_path / "backup").read_bytes()


@pytest.mark.parametrize("end", ["erasure", "frames_hours", "passers_by_hours"])
def test_a_snapshot_goes_when_the_frames_do(site, settings, end):
    enroll(site, "ada", 1, takes=())
    sighting = pictured(site, None if end == "passers_by_hours" else "ada")
    if end == "erasure":
        ok(site.delete("/subjects/ada"), 204)
    else:
        ok(site.patch("/settings", json={end: 0}))
        retention.sweep(site.context.database)
    assert site.get(f"/sightings/{sighting}/snapshot").status_code == 404
    with site.context.database.read() as connection:
        assert connection.execute(select(snapshots.snapshots)).all() == []
    site.context.database.scrub(wait_s=5)
    assert not any(JPEG in file.read_bytes() for file in settings.data_dir.glob("gaitway.db*"))
