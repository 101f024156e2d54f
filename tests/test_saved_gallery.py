from dataclasses import replace
from datetime import timedelta
from pathlib import Path

import pytest

from gaitway import Gallery
from gaitway.errors import ConflictError, InvalidInputError
from gaitway.gallery import measure_file, saving
from gaitway.recordings import to_json
from gaitway.store.restore import Restored
from gaitway.store.schema import now
from tests.site import (
    back_up,
    enroll,
    items,
    match,
    ok,
    restore,
    settled_model,
    upload_of,
    walk_of,
)

STORED = Path(__file__).with_name("store")


def answer(gallery):
    result = gallery.match(walk_of(2, 99), camera="yard")
    return replace(result, gallery_revision=0, model_version=0)


def agree(result, served):
    assert (result.verdict, result.evidence) == (served["verdict"], served["evidence"])
    assert [vars(each) for each in result.candidates] == served["candidates"]


@pytest.mark.parametrize("settings", ["postgres"], indirect=True)
def test_a_saved_gallery_answers_the_same_when_loaded_and_on_a_server(site, tmp_path):
    (path := tmp_path / "bob.json").write_bytes(to_json(walk_of(2)))
    gallery, file = Gallery(0.05), tmp_path / "saved"
    gallery.enroll("ada", [walk_of(1), walk_of(1, 1)], camera="090")
    gallery.enroll("bob", measure_file(path, sample_now=False))
    gallery.enroll("bob", path, camera="yard")
    gallery.enroll("bob", path)
    gallery.settle("ada")
    gallery.save(file)
    gallery.save(str(file))
    ok(site.patch("/settings", json={"frames_hours": 2}))

    assert answer(Gallery.load(file)) == answer(gallery)
    assert restore(site, file) == Restored(2, 3, 0, 0)

    settled_model(site)
    agree(answer(gallery), match(site, 2, camera="yard"))
    shown = ("source", "camera", "settled")
    walks = items(site, "/subjects/ada/walks") + items(site, "/subjects/bob/walks")
    assert [tuple(walk[name] for name in shown) for walk in walks] == [
        *[("", "090", True)] * 2,
        ("bob.json", "yard", False),
    ]
    settings = ok(site.get("/settings"))
    assert (settings["false_alarm_rate"], settings["frames_hours"]) == (0.05, 2)
    assert file.stat().st_mode & 0o077 == 0


def test_a_backup_goes_through_the_library_and_erasures_still_hold(embedded_site, tmp_path):
    site = embedded_site
    for person, subject in enumerate(("ada", "bob", "twin"), 1):
        enroll(site, subject, person, name=subject.title(), consent="Form 7", attributes={"n": 1})
    ok(site.post("/subjects/bob/walks?camera=yard", files=upload_of(2)), 201)
    settled_model(site)
    gallery = Gallery.load(backup := back_up(site, tmp_path / "backup"))
    agree(answer(gallery), match(site, 2, camera="yard"))
    bob, walks = ok(site.get("/subjects/bob")), items(site, "/subjects/bob/walks")

    gallery.enroll("cy", walk_of(4))
    with pytest.raises(ConflictError, match=r"also holds .*keys"):
        gallery.save(backup)
    gallery.save(tmp_path / "saved")
    ok(site.post("/subjects/ada/merge", json={"other": "twin"}))
    ok(site.delete("/subjects/ada"), 204)

    assert restore(site, tmp_path / "saved") == Restored(2, 2, kept_erased=2, removed=0)
    assert ok(site.get("/subjects/bob")) | {"etag": ""} == bob | {"etag": ""}
    assert items(site, "/subjects/bob/walks") == walks


def test_a_subject_whose_time_is_up_is_not_loaded(embedded_site, tmp_path, monkeypatch):
    enroll(embedded_site, "ada", 1, expires_at=(now() + timedelta(days=1)).isoformat())
    enroll(embedded_site, "bob", 2, takes=())
    backup = back_up(embedded_site, tmp_path / "backup")
    assert Gallery.load(backup).subjects == ["ada", "bob"]
    monkeypatch.setattr(saving, "now", lambda: now() + timedelta(days=2))
    gallery = Gallery.load(backup)
    assert gallery.subjects == ["bob"]
    assert gallery.match(walk_of(2), claimed="bob").cause == "no-gallery"


@pytest.mark.parametrize("name", ["format-1.gaitway", "format-2.gaitway"])
def test_earlier_releases_backups_load_and_are_saved_whole(name, embedded_site, tmp_path):
    gallery = Gallery.load(STORED / name)
    gallery.save(tmp_path / "saved")
    count = len(gallery.subjects)
    assert count > 1
    assert restore(embedded_site, tmp_path / "saved") == Restored(count, count, 0, 0)
    for subject in gallery.subjects:
        [walk] = items(embedded_site, f"/subjects/{subject}/walks")
        frames = embedded_site.get(f"/subjects/{subject}/walks/{walk['id']}/frames").content
        assert gallery.match(frames).candidates[0].subject == subject


@pytest.mark.parametrize(
    ("subject", "rate", "named"), [("a/1", 0.01, "'a/1'.*slash"), ("a", 0.9, "false_alarm_rate")]
)
def test_a_server_refuses_what_only_the_library_takes(
    subject, rate, named, embedded_site, tmp_path
):
    gallery = Gallery(rate)
    gallery.enroll(subject, walk_of(1))
    gallery.save(tmp_path / "saved")
    assert Gallery.load(tmp_path / "saved").subjects == [subject]
    with pytest.raises(InvalidInputError, match=named):
        restore(embedded_site, tmp_path / "saved")
    assert items(embedded_site, "/subjects") == []


def test_a_failed_save_or_load_names_its_cause_and_harms_no_file(tmp_path):
    (path := tmp_path / "walk.json").write_bytes(to_json(walk_of(1)))
    gallery = Gallery()
    gallery.save(file := tmp_path / "saved")
    gallery.enroll("ada", measure_file(path))
    path.write_bytes(to_json(walk_of(2)))
    with pytest.raises(ConflictError, match="has changed"):
        gallery.save(file)
    with pytest.raises(ConflictError, match="no Gaitway backup"):
        gallery.save(path)
    assert Gallery.load(file).subjects == []
    assert sorted(tmp_path.iterdir()) == [file, path]
    for bad, cause in ((path, "no Gaitway backup"), (tmp_path / "none", "cannot be opened")):
        with pytest.raises(InvalidInputError, match=cause):
            Gallery.load(bad)
