import json

import pytest

import gaitway
from gaitway import limits
from gaitway.recordings import to_json
from gaitway.simulation.masks import simulate_masks
from tests.site import walk_of


def test_each_recording_gets_its_line_in_order_whatever_is_wrong(command, write_csv, tmp_path):
    for name in ("1-0", "1-1", "2-0", "2-1"):
        (tmp_path / f"{name}.json").write_bytes(to_json(walk_of(*map(int, name.split("-")))))
    (tmp_path / "bad.csv").write_text("no recording")
    listed = ["2-0.json", "bad.csv", "1-0.json", "", "2-1.json"]
    write_csv("m.csv", ("path", "subject", "view"), *((path, "eve", "door") for path in listed))

    code, output, errors = command(
        "group", "1-1.json", "gone.csv", "--manifest", "m.csv", "--camera", "door", "--json"
    )

    lines = [json.loads(line) for line in output.splitlines()]
    assert code == 0
    assert [line["path"] for line in lines] == [*listed, "1-1.json", "gone.csv"]
    assert [line["group"] for line in lines] == [1, None, 2, None, 1, 2, None]
    assert lines[0]["nearest"][0] == "2-1.json"
    assert sorted(lines[0]["nearest"]) == ["1-0.json", "1-1.json", "2-1.json"]
    assert lines[1] == {"path": "bad.csv", "group": None, "nearest": []}
    assert errors.count("warning") == 3


def test_the_table_and_the_refusals(command, monkeypatch):
    assert "unusable" in command("group", "gone.csv")[1]
    assert "Name the recordings" in command("group")[2]
    monkeypatch.setattr(limits, "GROUPED", 1)
    assert "too many" in command("group", "a.csv", "b.csv")[2]


@pytest.mark.parametrize(
    ("people", "groups"), [([1, 1], [1, 1]), ([1, 2], [1, 2]), ([1, 2, 3, 4], [1, 2, 3, 4])]
)
def test_a_handful_is_neither_all_merged_nor_all_split(people, groups):
    lines = gaitway.group(walk_of(person, take) for take, person in enumerate(people))

    assert [line.group for line in lines] == groups


def test_duplicates_share_a_group_and_other_kinds_are_not_compared():
    masks = simulate_masks(1, 0)

    lines = gaitway.group([walk_of(1), masks, to_json(walk_of(1)), b"no recording"])

    assert [(line.path, line.group, line.nearest) for line in lines] == [
        (0, 1, [2]),
        (1, 2, []),
        (2, 1, [0]),
        (3, None, []),
    ]
    assert lines[3].reason


def test_the_library_refuses_what_is_no_list_and_cameras_that_do_not_pair_up():
    assert gaitway.group([]) == []
    with pytest.raises(gaitway.GaitwayError, match="list of recordings"):
        gaitway.group("a.csv")
    with pytest.raises(gaitway.GaitwayError, match="1 recordings and 2 cameras"):
        gaitway.group(["a.csv"], camera=["door", "hall"])
