import traceback

import pytest

from gaitway.errors import InvalidInputError
from gaitway.streams.batch import Setup
from gaitway.video.layout import Layout, Line
from gaitway_capture.cameras_file import read_cameras
from gaitway_capture.links import as_user_of
from tests.films import as_pictures, nobody, save_video

DOOR = '[cameras.door]\nvideo = "rtsp://guard:hunter2@127.0.0.1/door"\n'
LINE = "line = {{ from = [0.5, 0], to = {}, inside = {} }}"


@pytest.fixture
def read(tmp_path):
    def read(text):
        (tmp_path / "cameras.toml").write_text(text, "utf-8", "surrogateescape")
        return read_cameras(tmp_path / "cameras.toml")

    return read


def test_each_table_is_a_camera_and_files_are_found_beside_it(read, tmp_path):
    clip = save_video(tmp_path / "clip.avi", as_pictures(nobody(0.1)))
    marks = LINE.format("[0.5, 1]", "[1, 0.5]") + "\nignore = [[[0, 0], [1, 0], [0, 0.2]]]"
    yard = f'[cameras.yard]\nvideo = "clip.avi"\nlabel = "Hof, südlich"\nsnapshots = true\n{marks}'

    door, yard = read(f"\ufeff{DOOR}{yard}")

    assert (door.name, door.setup, door.source.live) == ("door", Setup(), True)
    assert "hunter2" not in repr(door)
    assert yard.source.source == str(clip)
    assert yard.setup == Setup(label="Hof, südlich", has_line=True, snapshots=True)
    line = Line((0.5, 0), (0.5, 1), (1, 0.5))
    assert yard.source.layout == Layout([[(0, 0), (1, 0), (0, 0.2)]], line)


@pytest.mark.parametrize(
    ("video", "value", "address"),
    [
        ("rtsp://me:${X}@host/a", "p@ss/#?%", "rtsp://me:p%40ss%2F%23%3F%25@host/a"),
        ("http://host/a?password=${X}", "a&b", "http://host/a?password=a%26b"),
        ("rtsp://me:$5@${X}/a", "host:554", "rtsp://me:$5@host:554/a"),
        ("${X}", "rtsp://me:p%40@host/a?b=c", "rtsp://me:p%40@host/a?b=c"),
    ],
)
def test_variables_are_escaped_only_as_credentials(read, monkeypatch, video, value, address):
    monkeypatch.setenv("X", value)
    assert read(f'cameras.door.video = "{video}"')[0].source.source == address


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("", "cameras: this is missing"),
        ("[cameras]", "cameras: dictionary should have at least 1"),
        (DOOR.replace("cameras", "camera"), "camera: there is no such key"),
        (DOOR.replace("[cameras.door]", "[[cameras]]"), "cameras: this must be a table"),
        (DOOR.replace(".door", ""), "cameras.video: this must be a table"),
        (DOOR.replace("video", "url"), "cameras.door.url: there is no such key. A camera has"),
        (DOOR.replace(".door", '."front door"'), "cameras.front door: a name is"),
        (DOOR.replace("rtsp", "rtps"), "cameras.door.video: A camera's address starts"),
        (DOOR.replace("rtsp://guard:", "host/?p="), "cameras.door.video: There is no such file"),
        (DOOR.replace("rtsp://", 300 * "a"), "cameras.door.video: There is no such file"),
        (DOOR.replace("guard", "${UNSET}"), "cameras.door.video: The environment variable UNSET"),
        (DOOR.replace("guard", "${A-B}"), "cameras.door.video: A variable is written"),
        (DOOR.replace('"', ""), "at line 2"),
        (DOOR + DOOR, "at line 3"),
        (DOOR + "# \udcff", "UTF-8"),
        ('cameras.door.video = "cameras.toml"', "cameras.door.video: This is no video"),
        ("cameras.door.video = 0", "cameras.door.video: input should be a valid string"),
        ("[cameras.door]", "cameras.door.video: this is missing"),
        (DOOR + 'label = " "', "cameras.door.label: it is blank"),
        (DOOR + 'snapshots = "no"', "cameras.door.snapshots: input should be a valid boolean"),
        (DOOR + "ignore = [[0, 0], [1, 0], [1, 1]]", "cameras.door.ignore[0][0]: this must be a"),
        (DOOR + "ignore = [[[0, 0], [1, 1]]]", "cameras.door.ignore[0]: list should have at least"),
        (DOOR + "line = [[0, 0], [1, 1]]", "cameras.door.line: this must be a table. Write line"),
        (DOOR + LINE.format("[640, 0]", "[1, 1]"), "cameras.door.line.to[0]: input should be less"),
        (DOOR + LINE.format("[nan, 0]", "[1, 1]"), "cameras.door.line.to[0]:"),
        (DOOR + LINE.format("[0.5, 0]", "[1, 1]"), "cameras.door.line: `from` and `to` are"),
        (DOOR + LINE.format("[0.5, 1]", "[0.5, 0.5]"), "cameras.door.line: `inside` is on"),
        (DOOR + LINE.format("[0.5, 1]", "[1, 1], in = 1"), "cameras.door.line.in: there is no"),
    ],
)
def test_a_mistake_is_named_by_its_key_and_no_password_shows(read, text, words):
    with pytest.raises(InvalidInputError) as refusal:
        read(text)
    assert words in str(refusal.value)
    assert "hunter2" not in "".join(traceback.format_exception(refusal.value))


def test_each_camera_is_its_own_user_of_redis():
    assert as_user_of("b", "rediss://camera-a:camera-c:@host") == "rediss://camera-b:camera-c:@host"
    assert as_user_of("b", "redis://default:key@host") == "redis://default:key@host"
