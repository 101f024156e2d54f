import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from gaitway import Joint, Walk
from gaitway.recognition import measure
from gaitway.recordings import read_walks, to_json
from tests.data import real_data
from tests.films import as_pictures, crossing, film, nobody, save_video
from tests.network_cameras import PASSWORD, mjpeg_camera
from tests.site import walk_of


def save(skeletons, name="walk.json"):
    Path(name).write_bytes(to_json(Walk(skeletons)))
    return name


def without(skeletons, joint, frames):
    joints_m = skeletons.joints_m.copy()
    joints_m[frames, joint] = np.nan
    return replace(skeletons, joints_m=joints_m)


def inspected(command, *arguments):
    code, output, _ = command("inspect", *arguments, "--json")
    assert code == 0
    return json.loads(output)


def is_drawn(path):
    with Image.open(path) as image:
        return np.asarray(image.convert("L")).std() > 10


def test_it_tells_what_matching_finds(command):
    name = save(without(walk_of(1, duration_s=4).skeletons, Joint.KNEE_LEFT, slice(3)), "$走^.json")
    signature = measure(read_walks(Path(name))[0])

    document = inspected(command, name)

    [facts] = document["passes"]
    assert facts["measurements"] == signature.measurements
    assert facts["dropped"] == signature.quality.dropped
    assert facts["missing_joints"]["knee_left"] == facts["dropped"]["undetected"] == 3
    legs = [cycle["leading_leg"] for cycle in facts["cycles"]]
    assert set(legs[::2]) ^ set(legs[1::2]) == {"left", "right"}
    assert is_drawn(document["picture"])
    output = command("inspect", name, "--no-picture")[1]
    assert all(words in output for words in ("3 undetected", "leading leg", "height_m"))


@pytest.mark.parametrize(
    ("spoil", "words"),
    [
        (lambda s: without(s, Joint.ANKLE_LEFT, slice(2, None)), "ankle_left (73)"),
        (lambda s: s[:1], "too short"),
        (lambda s: replace(s, joints_m=s.joints_m[:1] + s.joints_m[:, :1] / 99), "75 standing"),
    ],
)
def test_an_unusable_walk_gets_its_reason_advice_and_a_picture(command, spoil, words):
    code, output, _ = command("inspect", save(spoil(walk_of(1).skeletons)))

    assert code == 0
    assert all(each in output for each in ("unusable", words, "what to try"))
    assert is_drawn("walk-inspected.png")


def test_an_unreadable_file_shows_its_start_as_text(command):
    Path("notes.csv").write_text("name,age\n\x1b[2J,3\n")

    code, output, errors = command("inspect", "notes.csv")

    assert (code, errors.count("\n")) == (1, 1)
    assert "name,age" in output
    assert "\x1b" not in output
    assert json.loads(command("inspect", "notes.csv", "--json")[1])["usable"] is False
    assert command("inspect", "gone.csv")[0] == 1


def test_no_file_is_replaced_unasked(command):
    name = save(walk_of(1).skeletons[:3])
    Path("walk-inspected.png").write_text("mine")

    assert inspected(command, name)["picture"] == "walk-inspected-2.png"
    assert command("inspect", name, "--out", "walk-inspected.png")[0] == 1
    assert command("inspect", name, "--out", name, "--overwrite")[0] == 1
    assert Path("walk-inspected.png").read_text() == "mine"
    assert command("inspect", name, "--out", "walk-inspected.png", "--overwrite")[0] == 0
    assert is_drawn("walk-inspected.png")


@pytest.mark.parametrize(("blank", "usable"), [(slice(5), True), (slice(None), False)])
def test_masks_are_shown_with_what_was_dropped(command, blank, usable):
    masks = crossing(duration_s=2.5).copy()
    masks[blank] = False
    np.save("masks.npy", masks)

    document = inspected(command, "masks.npy")

    assert document["usable"] == usable
    assert document["passes"][0]["dropped"]["blank"] == len(masks[blank])
    assert is_drawn(document["picture"])


def test_a_video_with_nobody_shows_what_the_camera_saw(command):
    document = inspected(command, save_video("empty.avi", film(nobody(1))))
    assert "Nobody walks" in document["reason"]
    assert is_drawn(document["picture"])


def test_each_pass_of_a_real_video_is_listed(command):
    video = real_data("kth") / "person01_walking_d1_uncomp.avi"
    passes = inspected(command, video, "--no-picture")["passes"]
    assert [(each["number"], each["usable"]) for each in passes] == [
        (n, True) for n in (1, 2, 3, 4)
    ]


def test_passes_that_an_upload_must_choose_from_are_shown_by_number(command):
    both = as_pictures(crossing(duration_s=3) | crossing(2, 270, duration_s=3, distance_m=4))
    name = save_video("two.avi", both)

    document = inspected(command, name)

    assert (document["usable"], document["code"]) == (False, "several-people")
    assert [each["number"] for each in document["video"]["passes"]] == [1, 2]
    assert is_drawn(document["picture"])
    chosen = inspected(command, name, "--body", "2", "--no-picture")
    assert (chosen["usable"], [each["number"] for each in chosen["passes"]]) == (True, [2])


@pytest.mark.parametrize(
    ("spoil", "fps", "words"),
    [
        (lambda pictures: pictures[::5], 5, "too few frames: 5 a second"),
        (lambda pictures: pictures[::3, :140], 8, "Keep head and feet in view"),
        (lambda pictures: pictures[::3, ::2, ::2], 8, "too small"),
    ],
)
def test_it_says_what_to_change_about_a_camera(command, spoil, fps, words):
    name = save_video("camera.avi", spoil(film(crossing(duration_s=1.6))), fps=fps)
    assert words in command("inspect", name, "--no-picture")[1]


def test_a_live_camera_is_watched_and_its_password_never_shows(command):
    with mjpeg_camera([as_pictures(crossing(duration_s=2))], fps=25) as address:
        document = inspected(command, address, "--seconds", "1.2")
        code, *printed = command("inspect", address)

    assert len(document["video"]["passes"]) == 1
    assert is_drawn(document["picture"])
    assert code == 1
    assert printed[1].startswith("Watching for 8 s.")
    assert "cannot be opened" in printed[1]
    assert PASSWORD not in f"{document} {printed}"


@pytest.mark.parametrize(("x", "direction"), [(0.5, "in"), (0.01, None)])
def test_a_camera_of_a_file_is_shown_with_its_line(command, tmp_path, x, direction):
    save_video("walk.avi", as_pictures(crossing(duration_s=1.6)))
    (tmp_path / "cameras.toml").write_text(
        '[cameras.door]\nvideo = "walk.avi"\nignore = [[[0, 0], [1, 0], [0, 0.2]]]\n'
        f"line = {{ from = [{x}, 0], to = [{x}, 1], inside = [1, 0.5] }}"
    )
    picture = "--picture" if direction else "--no-picture"

    document = inspected(command, "door", "--cameras", "cameras.toml", picture)

    assert [each["direction"] for each in document["video"]["passes"]] == [direction]
    assert ("crosses the line" in str(document["video"]["advice"])) == (direction is None)
    assert direction is None or is_drawn(document["picture"])
    assert "cameras.toml: door." in command("inspect", "hall", "--cameras", "cameras.toml")[2]
