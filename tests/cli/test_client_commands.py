"""`enroll`, `match`, `keys`, `backup` and `restore`, in this process and against a real server."""

import json

import pytest

from gaitway.recognition import Index
from gaitway.recordings import to_json
from gaitway_cli.commands import enroll as enroll_command
from gaitway_gallery import fitter
from tests.servers import ADMIN_KEY, free_port, http_client
from tests.site import enroll, items, ok, open_site, walk_of


@pytest.fixture
def gaitway(embedded_site, monkeypatch, command, tmp_path):
    """The command, with a server to talk to and a few recordings in its folder."""
    monkeypatch.setenv("GAITWAY_URL", str(embedded_site.base_url))
    monkeypatch.setenv("GAITWAY_KEY", ADMIN_KEY)
    monkeypatch.setattr(enroll_command, "FIRST_FIT_WAIT_S", 0)
    for person in (1, 2):
        for take in (0, 1, 2):
            (tmp_path / f"{person}-{take}.json").write_bytes(to_json(walk_of(person, take)))
    (tmp_path / "bad.csv").write_text("no recording")
    return command


def test_enroll_and_match_show_names_as_text(gaitway):
    name = "[bold]Ada[/x] \x1b[2J"
    code, output, _ = gaitway("enroll", "ada", "1-0.json", "1-1.json", "--name", name)
    assert (code, output.count("towards")) == (0, 2)
    assert "Walks enrolled: 2" in output
    assert "Already stored: 1" in gaitway("enroll", "ada", "1-0.json")[1]

    code, output, _ = gaitway("match", "1-2.json")

    assert code == 0
    assert r"[bold]Ada[/x] \x1b[2J" in output


def test_enroll_names_the_files_that_are_unlike_each_other(gaitway):
    code, _, errors = gaitway("enroll", "bo", "1-0.json", "1-1.json", "2-0.json")
    assert code == 0
    assert "; 2-0.json." in " ".join(errors.split())


def test_a_match_right_after_the_first_enrolment_gets_a_verdict(gaitway, monkeypatch):
    monkeypatch.setattr(fitter, "QUIET_S", 0.4)
    monkeypatch.setattr(enroll_command, "FIRST_FIT_WAIT_S", 120)
    assert gaitway("enroll", "ada", "1-0.json", "1-1.json")[::2] == (0, "")
    assert json.loads(gaitway("match", "1-0.json", "--json")[1])["subject"] == "ada"


def test_a_manifests_bad_rows_are_named_and_the_rest_are_enrolled(gaitway, embedded_site, tmp_path):
    rows = [
        "1-0.json,007",
        "bad.csv,eve",
        "gone.csv,eve",
        "2-0.json,",
        "2-0.json,a/b",
        "2-1.json,bob",
    ]
    (tmp_path / "m.csv").write_text("\n".join(["path,subject", *rows]))

    code, output, errors = gaitway("enroll", "--manifest", "m.csv", "--json", "--consent", "form 1")

    assert code == 1
    assert all(f"line {line}:" in errors for line in (3, 4, 5, 6))
    lines = [json.loads(line) for line in output.splitlines()]
    assert [line["subject"] for line in lines if "walks" in line] == ["007", "bob"]
    stored = [(each["id"], each["consent"]) for each in items(embedded_site, "/subjects")]
    assert stored == [("007", "form 1"), ("bob", "form 1")]

    _, _, errors = gaitway("enroll", "bob", "2-1.json", "--consent", "form 2", "--name", "Bob")

    bob = embedded_site.get("/subjects/bob").json()
    assert (bob["consent"], bob["name"]) == ("form 1", "Bob")
    assert "bob keeps the consent that it has" in errors


def test_match_gives_each_file_its_json_line(gaitway, embedded_site):
    enroll(embedded_site, "ada", 1)
    enroll(embedded_site, "bob", 2)
    code, output, errors = gaitway(
        "match", "./2-1.json", "bad.csv", "1-1.json", "--json", "--top=1"
    )
    lines = [json.loads(line) for line in output.splitlines()]
    assert [line["probe"] for line in lines] == ["./2-1.json", "bad.csv", "1-1.json"]
    assert [[c["subject"] for c in line["candidates"]] for line in lines] == [["bob"], [], ["ada"]]
    assert lines[1]["cause"] == "unreadable-recording"
    assert (code, errors.count("\n"), errors.count("bad.csv")) == (1, 1, 1)


def test_keys_are_created_listed_and_revoked(gaitway, embedded_site):
    _, secret, _ = gaitway("keys", "create", "--role", "camera", "--camera", "lobby")
    with http_client(embedded_site.base_url, secret.strip()) as camera:
        key_id = ok(camera.get("/me"))["id"]
        assert key_id in gaitway("keys", "list")[1]
        assert gaitway("keys", "revoke", key_id)[0] == 0
        assert camera.get("/me").status_code == 401
    assert json.loads(gaitway("keys", "list", "--json")[1])["role"] == "admin"


def test_a_lost_admin_key_is_recovered_on_the_store(gaitway, embedded_site, monkeypatch):
    monkeypatch.delenv("GAITWAY_KEY")
    _, secret, _ = gaitway("keys", "recover", "--data-dir", "data")
    with http_client(embedded_site.base_url, secret.strip()) as admin:
        assert items(admin, "/audit")[0]["action"] == "create-key"


def test_backup_and_restore_into_a_new_folder(gaitway, embedded_site, embedded_settings, tmp_path):
    enroll(embedded_site, "ada", 1, takes=(0, 1))
    assert "Walks: 2" in gaitway("backup", "site.backup", "--data-dir", "data")[1]
    assert gaitway("restore", "site.backup", "--data-dir", "new")[0] == 0
    with open_site(embedded_settings.model_copy(update={"data_dir": tmp_path / "new"})) as new:
        assert ok(new.get("/subjects/ada"))["walks"] == 2


def test_a_script_must_say_yes_before_a_restore_removes_subjects(gaitway, embedded_site):
    gaitway("backup", "site.backup", "--data-dir", "data")
    enroll(embedded_site, "ada", 1)
    code, _, errors = gaitway("restore", "site.backup", "--data-dir", "data")
    assert (code, "--yes" in errors, len(items(embedded_site, "/subjects"))) == (1, True, 1)
    assert gaitway("restore", "site.backup", "--data-dir", "data", "--yes")[0] == 0
    assert items(embedded_site, "/subjects") == []


def test_errors_are_one_line(gaitway, write_csv, tmp_path):
    for arguments, words in [
        (["match", "1-0.json", "--key", "wrong"], "unknown or has been revoked"),
        (
            ["enroll", "ada", "1-0.json", "1-1.json", "--key", "wrong"],
            "unknown or has been revoked",
        ),
        (["match", "1-0.json", "--url", "no-scheme"], "must start with http://"),
        (["match", "1-0.json", "--url", f"http://127.0.0.1:{free_port()}"], "Cannot reach"),
        (["enroll", "1-0.json", "1-1.json"], "is a file"),
        (["enroll", "--manifest", write_csv("empty.csv", ["path", "subject"])], "no recordings"),
        (["enroll", "ada"], "--manifest"),
        (["keys", "create", "--role", "camera"], "--camera NAME"),
        (["backup", "file", "--data-dir", "mistyped"], "no Gaitway store"),
        (["backup", "no/folder", "--data-dir", "data"], "no folder"),
        (["restore", "bad.csv", "--data-dir", "mistyped"], "no Gaitway backup"),
        (["serve", "gallery"], "GAITWAY_DATABASE_URL"),
    ]:
        code, _, errors = gaitway(*arguments)
        assert (code, errors.count("\n")) == (1, 1), errors
        assert words in errors
    assert not (tmp_path / "mistyped").exists()


def test_the_camera_comes_from_the_manifest_or_else_the_option(
    gaitway, embedded_site, write_csv, monkeypatch
):
    rows = [("1-0.json", "door", "090"), ("1-1.json", "", "left diagonal"), ("1-2.json", "", "")]
    write_csv("m.csv", ("path", "camera", "view", "subject"), *((*row, "ada") for row in rows))
    assert gaitway("enroll", "--manifest", "m.csv", "--camera", "yard")[0] == 0
    assert "were corrected: 1." in gaitway("enroll", "ada", "1-0.json", "--camera", "hall")[1]
    walks = items(embedded_site, "/subjects/ada/walks")
    cameras = {walk["source"]: walk["camera"] for walk in walks}
    assert cameras == {"1-0.json": "hall", "1-1.json": "left diagonal", "1-2.json": "yard"}

    asked, plain_match = [], Index.match

    def noting_match(index, probe, *options):
        asked.append(probe[0].camera)
        return plain_match(index, probe, *options)

    monkeypatch.setattr(Index, "match", noting_match)
    gaitway("match", "2-0.json", "--camera", "gate")
    assert asked == ["gate"]
    gaitway("identify", "--gallery", "m.csv", "--probes", "m.csv", "--camera", "gate")
    assert asked[1:] == ["door", "left diagonal", "gate"]
