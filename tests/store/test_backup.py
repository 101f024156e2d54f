import json
import random
import zipfile
from pathlib import Path

import pytest

from gaitway.errors import ConflictError, InvalidInputError
from gaitway.store.restore import Restored
from tests.servers import http_client
from tests.site import (
    back_up,
    client_with_role,
    enroll,
    enroll_sighting,
    items,
    match,
    ok,
    open_site,
    ranked,
    restore,
    settled_model,
    sighted,
    upload_of,
)


def answers(site):
    settled_model(site)
    results = [match(site, person) for person in (1, 2, 9)]
    return [result | {"gallery_revision": 0, "model_version": 0} for result in results]


@pytest.mark.parametrize("order", [1, -1], ids=["to postgres", "to sqlite"])
def test_a_site_moves_between_stores_with_the_same_matches(
    embedded_settings, postgres_settings, order, tmp_path
):
    old_settings, new_settings = [embedded_settings, postgres_settings][::order]
    with open_site(old_settings) as old, open_site(new_settings) as new:
        for person in (1, 2, 3, 4):
            details = {"name": "Zoë", "attributes": {"n": [1.5]}, "expires_at": "2999-01-01T00:00Z"}
            enroll(old, f"p{person}", person, takes=(0, 1), **details)
        ok(old.post("/subjects/p2/walks?camera=yard", files=upload_of(2)), 201)
        ok(old.post("/rules", json={"name": "p2", "on": "subject", "subjects": ["p2"]}), 201)
        ok(old.patch("/settings", json={"false_alarm_rate": 0.05}))
        viewer_key = ok(old.post("/keys", json={"role": "viewer"}), 201)["key"]
        expected = answers(old)

        assert restore(new, back_up(old, tmp_path / "backup")) == Restored(4, 8, 0, 0)

        assert answers(new) == expected
        restored, kept = ([s | {"etag": ""} for s in items(at, "/subjects")] for at in (new, old))
        assert restored == kept
        for path in ("/subjects/p2/walks", "/settings", "/rules"):
            assert ok(new.get(path)) == ok(old.get(path))
        assert len(items(new, "/audit", action="enroll")) == 9
        with http_client(new.base_url, viewer_key) as viewer:
            assert ok(viewer.get("/me"))["role"] == "viewer"
    assert (tmp_path / "backup").stat().st_mode & 0o077 == 0


def test_a_restore_undoes_changes_but_not_erasures_or_revocations(site, tmp_path):
    for subject, person in {"ada": 1, "twin": 1, "bob": 2, "cy": 3, "dee": 4}.items():
        enroll(site, subject, person, takes=(len(subject),))
    with client_with_role(site, "viewer") as viewer:
        settled_model(site)
        file = back_up(site, tmp_path / "backup")
        ok(site.post("/subjects/ada/merge", json={"other": "twin"}))
        ok(site.delete("/subjects/ada"), 204)
        ok(site.post("/subjects/cy/merge", json={"other": "dee"}))
        ok(site.patch("/subjects/bob", json={"id": "dee"}))
        enroll(site, "bob", 5)
        sighting = sighted(site, "cy")
        ok(site.delete(f"/keys/{viewer.key_id}"), 204)

        assert restore(site, file) == Restored(subjects=3, walks=3, kept_erased=2, removed=1)

        assert viewer.get("/me").status_code == 401
    assert sorted(ranked(match(site, 2))) == ["bob", "cy", "dee"]
    assert ranked(match(site, 2))[0] == "bob"
    assert settled_model(site)["fitted_walks"] == 3
    assert ok(site.get(f"/sightings/{sighting}"))["subject"] == "cy"
    assert restore(site, file) == Restored(subjects=3, walks=3, kept_erased=2, removed=0)


def test_a_failed_restore_changes_nothing(site, tmp_path):
    enroll(site, "ada", 1)
    whole = back_up(site, tmp_path / "backup").read_bytes()
    enroll(site, "bob", 2)
    before = answers(site)
    inside_the_walks = whole.index(b"walks/000000") + 2000
    flipped = bytearray(whole)
    flipped[inside_the_walks] ^= 1
    for damaged in (b"", b"no backup", whole[:-30], flipped):
        (tmp_path / "damaged").write_bytes(damaged)
        with pytest.raises(InvalidInputError, match="Nothing was changed"):
            restore(site, tmp_path / "damaged")
    with zipfile.ZipFile(tmp_path / "later", "w") as later:
        later.writestr("manifest.json", json.dumps({"kind": "gaitway-backup", "format": 4}))
    with pytest.raises(InvalidInputError, match="later release"):
        restore(site, tmp_path / "later")
    assert answers(site) == before


def test_a_backup_replaces_an_older_one_and_no_other_file(embedded_site, tmp_path):
    back_up(embedded_site, back_up(embedded_site, tmp_path / "backup"))
    (tmp_path / "notes").write_text("mine")
    with pytest.raises(ConflictError):
        back_up(embedded_site, tmp_path / "notes")
    assert (tmp_path / "notes").read_text() == "mine"
    assert {path.name for path in tmp_path.iterdir()} == {"backup", "notes", "data"}


def test_a_backup_made_by_release_0_1_opens_whole(site):
    """Its people are simulated. The file must never be made again."""
    assert restore(site, Path(__file__).with_name("format-1.gaitway")) == Restored(2, 2, 0, 0)
    zoe = ok(site.get("/subjects/zoe"))
    assert (zoe["name"], zoe["attributes"], zoe["consent"]) == ("Zoë", {"n": [1.5]}, "Form 7")
    assert ok(site.get("/settings"))["frames_hours"] == 2
    assert items(site, "/subjects", q="ZOË zoe") == [zoe]
    assert {key["name"] for key in items(site, "/keys")} >= {"desk"}
    assert len(items(site, "/audit", action="enroll")) == 2
    [walk] = items(site, "/subjects/zoe/walks")
    frames = ok(site.get(f"/subjects/zoe/walks/{walk['id']}/frames"))
    assert len(frames["frames"]) == walk["quality"]["frames"] == 60
    settled_model(site)
    assert ok(site.post("/match", json=frames))["subject"] == "zoe"


def test_the_restore_of_a_merged_record_does_not_bring_an_erased_part_back(site, tmp_path):
    enroll(site, "eve", 1, name="Eve", consent="Eve's form")
    enroll(site, "visitor7", 1, takes=(1,))
    apart = back_up(site, tmp_path / "apart")
    ok(site.post("/subjects/visitor7/merge", json={"other": "eve"}))
    merged = back_up(site, tmp_path / "merged")
    restore(site, apart)
    ok(site.delete("/subjects/eve"), 204)

    assert restore(site, merged) == Restored(subjects=0, walks=0, kept_erased=1, removed=1)

    assert restore(site, apart) == Restored(subjects=1, walks=1, kept_erased=1, removed=0)
    assert restore(site, back_up(site, tmp_path / "since")) == Restored(1, 1, 0, 0)


def test_no_order_of_merges_backups_and_restores_brings_an_erased_person_back(site, tmp_path):
    """Each person's consent note is their mark, since a merge keeps both notes."""
    chance, erased = random.Random(1), set()

    def notes():
        found = {each["id"]: set(each["consent"].split()) for each in items(site, "/subjects")}
        assert not erased.intersection(mark for marks in found.values() for mark in marks)
        return found

    for turn in range(4):
        for number in range(4):
            enroll(site, f"p{turn}{number}", 0, takes=(), consent=f"p{turn}{number}")
        files = [back_up(site, tmp_path / f"{turn}")]
        for number in range(3):
            kept, other = chance.sample(sorted(notes()), 2)
            ok(site.post(f"/subjects/{kept}/merge", json={"other": other}))
            files.append(back_up(site, tmp_path / f"{turn}-{number}"))
            restore(site, chance.choice(files))
        subject, marks = chance.choice(sorted(notes().items()))
        ok(site.delete(f"/subjects/{subject}"), 204)
        erased |= marks
        for file in chance.sample(files, len(files)):
            restore(site, file)
            notes()


def test_a_restore_does_not_file_a_walk_under_the_wrong_subject_again(site, tmp_path):
    for subject in ("di", "cy"):
        enroll(site, subject, 0, takes=())
    ok(enroll_sighting(site, "di", sighting := sighted(site)), 201)
    file = back_up(site, tmp_path / "backup")
    ok(enroll_sighting(site, "cy", sighting), 201)
    ok(site.delete("/subjects/cy"), 204)
    assert restore(site, file) == Restored(subjects=1, walks=0, kept_erased=1, removed=0)
