"""One real walk, written in every layout and saved in every way, is still that walk."""

import codecs
import gzip
import re
from dataclasses import replace
from datetime import UTC, datetime, timedelta

import numpy as np
import pytest

from gaitway import Gallery
from gaitway.recognition import measure
from gaitway.recordings import read_walks, to_json
from gaitway.skeleton.trackers import SkeletonModel
from gaitway.walk import Skeletons, Walk
from tests.data import real_data
from tests.recordings.writers import (
    AZURE,
    V1,
    V1_FROM_V2,
    V2,
    as_azure,
    frames_json,
    grouped_rows,
    joint_rows,
    kinectron,
    named_rows,
    npy,
    ntu,
    offline_processor,
    plain_rows,
    text,
)

PERSON = "human3"
QUATERNION = (0.014, 0.935, 0.108, -0.336)
MEASURED = [0, 1, *range(3, 21)]


def gist_walk(person, number, model=SkeletonModel.KINECT_V2):
    """Read without Gaitway's readers, and timed evenly, as the layouts without times will be."""
    folder = f"{person}_normal{number}"
    table = np.loadtxt(real_data("gist") / folder / f"{folder}_SkeletonData1.csv")
    joints_m = table[:, 1:].reshape(-1, 25, 4)[..., 1:].astype(np.float32)
    states = np.full(joints_m.shape[:2], 2, np.uint8)
    return Walk(Skeletons(model, np.arange(len(table)) / 30, joints_m, states))


@pytest.fixture(scope="module")
def original():
    return gist_walk(PERSON, 5)


@pytest.fixture(scope="module")
def galleries():
    galleries = {model: Gallery() for model in SkeletonModel}
    for model, gallery in galleries.items():
        for person in (f"human{number}" for number in range(1, 7)):
            gallery.enroll(person, [gist_walk(person, number, model) for number in (1, 2)])
    return galleries


@pytest.fixture
def check(original, galleries):
    def check(data, model=SkeletonModel.KINECT_V2):
        [walk] = read_walks(data)
        read, expected = walk.skeletons, replace(original.skeletons, model=model)
        assert read.model == model
        assert read.joints_m[:, MEASURED] == pytest.approx(expected.joints_m[:, MEASURED], abs=1e-6)
        assert read.times_s - read.times_s[0] == pytest.approx(expected.times_s, abs=2e-5)
        assert measure(walk).measurements == pytest.approx(
            measure(Walk(expected)).measurements, rel=2e-3, nan_ok=True
        )
        assert galleries[model].match(walk).candidates[0].subject == PERSON

    return check


def two_header_rows(joints):
    names = [cell for name in V2 for cell in (name, "", "")]
    return text(([*row, ""] for row in [names, ["X", "Y", "Z"] * 25, *plain_rows(joints)]), ";")


def with_states_and_orientations(joints, times_s):
    fields = ["TrackingState", "PositionX", "PositionY", "PositionZ"]
    fields += [f"Orientation{axis}" for axis in "XYZW"]
    header = ["RelativeTime", "HandLeftState", *(f"{j}.{f}" for j in V2 for f in fields)]
    ticks = [round(time_s * 1e7) for time_s in times_s]
    group = lambda _, point: ("Tracked", *point, *QUATERNION)  # noqa: E731
    return text([header, *grouped_rows(joints, group, ticks, ["Unknown"] * len(ticks))])


def numbered(joints):
    return range(4378, 4378 + len(joints))


V2_LAYOUTS = {
    "frame format": lambda j, t: frames_json(j, t),
    "frame format in millimetres": lambda j, t: frames_json(j * 1000.0, t),
    "named columns": lambda j, t: text(named_rows(j, time=t)),
    "named columns, no time": lambda j, t: text(named_rows(j)),
    "named columns, reversed": lambda j, t: text(row[::-1] for row in named_rows(j, time=t)),
    "shouted names": lambda j, t: text(named_rows(j, [n.upper() for n in V2], "{joint} ({axis})")),
    "axis first": lambda j, t: text(named_rows(j, label="{axis}.JointType_{joint} [m]")),
    "side first": lambda j, t: text(
        named_rows(j, [re.sub("(.*)([LR])(eft|ight)", r"\2_\1", name) for name in V2])
    ),
    "no hand tips or thumbs": lambda j, t: text(named_rows(j[:, :21], V2[:21])),
    "extra columns": lambda j, t: text(
        named_rows(j, time=t, note=["a b"] * len(t), distance=t * 1.3, validated=["yes"] * len(t))
    ),
    "row names": lambda j, t: text(
        [named_rows(j, time=t)[0], *plain_rows(j, range(1, len(t) + 1), t)]
    ),
    "numpy's header, after a #": lambda j, t: b"# " + text(named_rows(j, time=t), " "),
    "a label with the separator in it": lambda j, t: text(named_rows(j, **{"Time (s)": t}), " "),
    "labels for columns that are not there": lambda j, t: text(
        [[*named_rows(j, time=t)[0], "note", "rater"], *plain_rows(j, t)]
    ),
    "a prefix before each name": lambda j, t: text(
        named_rows(j[:, ::-1], V2[::-1], "sensor_{joint}_t{axis}")
    ),
    "states and orientations": with_states_and_orientations,
    "SDK order": lambda j, t: text(([*row, ""] for row in plain_rows(j)), ";"),
    "SDK order, 21 joints": lambda j, t: text(plain_rows(j[:, :21])),
    "SDK order after a time": lambda j, t: text(plain_rows(j, t * 1000)),
    "SDK order before a label": lambda j, t: text([*row, 3] for row in plain_rows(j)),
    "SDK order, numbered header": lambda j, t: text(
        [["", *range(75)], *plain_rows(j, range(len(t)))]
    ),
    "two header rows": lambda j, t: two_header_rows(j),
    "gist": lambda j, t: text(grouped_rows(j, lambda n, p: (float(n), *p), (t + 59) % 60), "\t"),
    "states and quaternions": lambda j, t: text(
        grouped_rows(j, lambda _, p: (2, *p, *QUATERNION), numbered(j)), " "
    ),
    "states last": lambda j, t: text(grouped_rows(j, lambda _, p: (*p, 2))),
    "a joint a row, numbered": lambda j, t: text(joint_rows(j, range(25), numbered(j)), ", "),
    "a joint a row, from 1": lambda j, t: text(joint_rows(j, range(1, 26))),
    "a joint a row, named": lambda j, t: text(joint_rows(j[:, ::-1], V2[::-1]), ";"),
    "a joint a row, with a header": lambda j, t: text(
        [["time", "joint", "z", "y", "x"], *joint_rows(j[..., ::-1], V2, t)]
    ),
    "NTU": lambda j, t: ntu([{72057594037931101: frame} for frame in j]),
    "Kinectron bodies": lambda j, t: kinectron(j, t),
    "Kinectron frames": lambda j, t: kinectron(j, t, in_frames=True),
    "npy": lambda j, t: npy(j),
    "npz in centimetres": lambda j, t: npy(j * 100.0, np.savez_compressed),
}
V1_LAYOUTS = {
    "kgbd": lambda j, t: text(joint_rows(j, ["Hip-centro", *V1[1:]]), ";"),
    "named columns": lambda j, t: text(named_rows(j, V1)),
    "SDK order": lambda j, t: text(plain_rows(j)),
    "frame format": lambda j, t: frames_json(j, t),
    "npy": lambda j, t: npy(j),
}
AZURE_LAYOUTS = {
    "named columns": lambda j, t: text(
        named_rows(j, AZURE, "{joint} ({axis})", timestamp=np.rint(t * 1e6).astype(int)), ";"
    ),
    "SDK order": lambda j, t: text(plain_rows(j)),
    "offline_processor": offline_processor,
    "npy": lambda j, t: npy(j),
}


@pytest.mark.parametrize("layout", V2_LAYOUTS)
def test_kinect_v2(layout, original, check):
    check(V2_LAYOUTS[layout](original.skeletons.joints_m, original.skeletons.times_s))


@pytest.mark.parametrize("layout", V1_LAYOUTS)
def test_kinect_v1(layout, original, check):
    joints_m = original.skeletons.joints_m[:, V1_FROM_V2]
    check(V1_LAYOUTS[layout](joints_m, original.skeletons.times_s), SkeletonModel.KINECT_V1)


@pytest.mark.parametrize("layout", AZURE_LAYOUTS)
def test_azure_kinect(layout, original, check):
    joints = as_azure(original.skeletons.joints_m)
    check(AZURE_LAYOUTS[layout](joints, original.skeletons.times_s), SkeletonModel.AZURE_KINECT)


def quoted(rows):
    return [[f'"{value}"' for value in row] for row in rows]


WAYS_TO_SAVE = {
    "semicolons": lambda rows: text(rows, ";"),
    "tabs": lambda rows: text(rows, "\t"),
    "bars": lambda rows: text(rows, "|"),
    "spaces": lambda rows: text(rows, "   "),
    "decimal commas": lambda rows: text(rows, ";").replace(b".", b","),
    "decimal commas and spaces": lambda rows: text(rows, " ").replace(b".", b","),
    "decimal commas in quotes": lambda rows: text(quoted(rows)).replace(b".", b","),
    "quotes": lambda rows: text(quoted(rows)),
    "byte-order mark": lambda rows: codecs.BOM_UTF8 + text(rows),
    "CRLF": lambda rows: text(rows).replace(b"\n", b"\r\n"),
    "CR": lambda rows: text(rows).replace(b"\n", b"\r"),
    "blank rows": lambda rows: text(rows).replace(b"\n", b"\r\r\n\n"),
    "rows of separators": lambda rows: text([*rows[:9], [""] * len(rows[1]), *rows[9:]]),
    "title": lambda rows: "[Étude 2024, 3, 1]\n\n".encode() + text(rows),
    "trailing separator": lambda rows: text([*row, ""] for row in rows),
    "no final newline": lambda rows: text(rows).rstrip(),
    "cut-off last line": lambda rows: text(rows) + text(rows[-1:])[:-16],
    "no leading zeros": lambda rows: re.sub(rb"\b0\.", b".", text(rows)),
    "typographic minus": lambda rows: text(rows).replace(b"-", "−".encode()),
    "gzipped": lambda rows: gzip.compress(text(rows)),
}
TABLES = {
    "named": lambda j, t: named_rows(j, time=t),
    "SDK order": lambda j, t: plain_rows(j, t),
    "a joint a row": lambda j, t: joint_rows(j, V2),
}


@pytest.mark.parametrize("table", TABLES)
@pytest.mark.parametrize("way", WAYS_TO_SAVE)
def test_ways_to_save(table, way, original, check):
    check(WAYS_TO_SAVE[way](TABLES[table](original.skeletons.joints_m, original.skeletons.times_s)))


@pytest.mark.parametrize("table", TABLES)
@pytest.mark.parametrize("per_metre", [100.0, 1000.0])
def test_units(table, per_metre, original, check):
    joints = original.skeletons.joints_m.astype(float) * per_metre
    check(text(TABLES[table](joints, original.skeletons.times_s)))


@pytest.mark.parametrize("table", TABLES)
@pytest.mark.parametrize("turns", [1, 2])
def test_any_axis_may_point_up(table, turns, original, galleries):
    joints_m = np.roll(original.skeletons.joints_m, turns, axis=2)
    [walk] = read_walks(text(TABLES[table](joints_m, original.skeletons.times_s)))
    expected = measure(original).measurements
    assert measure(walk).measurements == pytest.approx(expected, rel=2e-3, nan_ok=True)
    assert galleries[SkeletonModel.KINECT_V2].match(walk).candidates[0].subject == PERSON


def at(time_s):
    return datetime(2024, 2, 29, 23, 59, 59, tzinfo=UTC) + timedelta(seconds=time_s)


CLOCKS = {
    "Unix seconds": lambda s: f"{1.7e9 + s:.6f}",
    "milliseconds": lambda s: s * 1e3,
    "microseconds": lambda s: round(s * 1e6),
    "ticks": lambda s: round(s * 1e7),
    ".NET ticks": lambda s: 638_448_000_000_000_000 + round(s * 1e7),
    "nanoseconds": lambda s: 1_700_000_000_000_000_000 + round(s * 1e9),
    "ISO dates past midnight": lambda s: at(s).isoformat(),
    "local dates": lambda s: at(s).strftime("%d/%m/%Y %H:%M:%S.%f"),
    "pandas durations": lambda s: f"0 days 00:00:{s + 40:012.9f}",
    "minutes and seconds": lambda s: at(s).strftime("%M:%S.%f"),
    "ISO durations": lambda s: f"PT1M{s:.6f}S",
    "wrapping each minute": lambda s: (s + 59) % 60,
    "wrapping each second": lambda s: (s * 1e3 + 1) % 1000,
    "wrapping at 32 bits": lambda s: (round(s * 1e6) - 999_999) % 2**32,
}


@pytest.mark.parametrize("clock", CLOCKS)
@pytest.mark.parametrize("is_named", [True, False])
def test_clocks(clock, is_named, original, check):
    stamps = [CLOCKS[clock](time_s) for time_s in original.skeletons.times_s.tolist()]
    data = text(named_rows(original.skeletons.joints_m, Timestamp=stamps)[not is_named :])
    check(data)
    # A rate that was assumed, and not read, would follow `fps`.
    assert np.diff(read_walks(data, fps=20)[0].skeletons.times_s) == pytest.approx(1 / 30, abs=3e-5)


def test_what_gaitway_writes(original, check):
    check(to_json(original))
