"""Damaged and doubtful tables: what is lost is little, and what is unclear is refused."""

import tracemalloc

import numpy as np
import pytest

from gaitway.errors import UnreadableRecordingError, UnusableWalkError
from gaitway.recordings import read_recording, read_walks
from gaitway.recordings.tables.table import read_table
from gaitway.skeleton.joints import Joint, TrackingState
from tests.recordings.writers import (
    V2,
    grouped_rows,
    joint_rows,
    named_rows,
    npy,
    ntu,
    plain_rows,
    text,
)


def read(data, **options):
    return read_walks(data, **options)[0].skeletons


@pytest.mark.parametrize("missing", ["", "NaN", "n/a", "#DIV/0!", "-1.#IND", "2e267", "-inf"])
def test_a_missing_value_loses_only_its_joint(walk, missing):
    rows = named_rows(walk.joints_m)
    rows[5][3 * Joint.KNEE_LEFT + 1] = missing
    expected = walk.joints_m.copy()
    expected[4, Joint.KNEE_LEFT] = np.nan
    skeletons = read(text(rows))
    np.testing.assert_array_equal(skeletons.joints_m, expected)
    assert skeletons.states[4, Joint.KNEE_LEFT] == TrackingState.NOT_TRACKED


def test_hands_may_be_left_out(walk):
    kept = [joint for joint in Joint if "HAND" not in joint.name and "THUMB" not in joint.name]
    skeletons = read(text(named_rows(walk.joints_m[:, kept], [V2[joint] for joint in kept])))
    np.testing.assert_array_equal(skeletons.joints_m[:, kept], walk.joints_m[:, kept])
    assert np.isnan(skeletons.joints_m[:, Joint.HAND_LEFT]).all()


@pytest.mark.parametrize(
    "write",
    [
        lambda joints: text(plain_rows(joints)),
        lambda joints: text(joint_rows(joints, V2), ";"),
        lambda joints: text(joint_rows(joints, range(25))),
        lambda joints: ntu([{7: frame} for frame in joints]),
    ],
)
def test_a_cut_anywhere_in_the_last_frame_loses_at_most_that_frame(walk, write):
    joints_m = walk.joints_m[:12]
    data = write(joints_m)
    for end in range(len(write(joints_m[:-1])) + 1, len(data), 7):
        read_m = read(data[:end]).joints_m
        assert len(read_m) in (11, 12)
        assert read_m == pytest.approx(joints_m[: len(read_m)], abs=0.1)


def test_a_number_cut_before_its_point_is_not_believed(walk):
    data = text(plain_rows(walk.joints_m * 1000))
    recording = read_recording(data[: data.rindex(b",") + 2])
    assert len(recording.walks[0].skeletons) == len(walk) - 1
    assert recording.reading.rows_skipped == 1


@pytest.mark.parametrize("lost", [0, 7, 24])
def test_a_lost_row_does_not_shift_joints_between_frames(walk, lost):
    rows = joint_rows(walk.joints_m, V2)
    del rows[3 * 25 + lost]
    expected = walk.joints_m.copy()
    expected[3, lost] = np.nan
    np.testing.assert_array_equal(read(text(rows)).joints_m, expected)


@pytest.mark.parametrize(
    ("words", "expected"),
    [([2, 1, 0], [2, 1, 0]), ([3, 2, 1], [2, 2, 1]), ([0.9, 0.3, 0], [2, 1, 0]),
     (["Tracked", "Inferred", "NotTracked"], [2, 1, 0]),
     (["State_Tracked", "State_Inferred", "State_NotTracked"], [2, 1, 0]),
     (["CONFIDENCE_MEDIUM", "CONFIDENCE_LOW", "CONFIDENCE_NONE"], [2, 1, 0])],
)  # fmt: skip
def test_states_are_read(walk, words, expected):
    header = [f"{joint}_{field}" for joint in V2 for field in ("x", "y", "z", "confidence")]
    rows = grouped_rows(walk.joints_m, lambda n, point: (*point, words[n % 3]))
    assert (read(text([header, *rows])).states[:, :3] == expected).all()


@pytest.mark.parametrize("write", [lambda joints: text(plain_rows(joints)), npy])
def test_unnamed_joints_in_another_order_are_refused(walk, write):
    generator = np.random.default_rng(0)
    for _ in range(40):
        with pytest.raises(UnreadableRecordingError, match="bones make no human"):
            read(write(walk.joints_m[:, generator.permutation(25)]))


def test_a_flat_skeleton_beside_its_states_is_refused(walk):
    with pytest.raises(UnreadableRecordingError, match="bones make no human"):
        read(text(grouped_rows(walk.joints_m, lambda _, point: (*point[:2], 2))))


@pytest.mark.parametrize("mark", ",.")
@pytest.mark.parametrize("is_centred", [False, True])
def test_thousands_separators_are_not_taken_for_decimal_marks(walk, mark, is_centred):
    origin_m = walk.joints_m[:, :1].mean(axis=0) if is_centred else 0
    header, *rows = named_rows((walk.joints_m - origin_m) * 1000)
    rows = [[f"{value:,.0f}".replace(",", mark) for value in row] for row in rows]
    with pytest.raises(UnreadableRecordingError, match="thousands separator"):
        read(text([header, *rows], ";"))


def test_an_axis_in_another_unit_is_refused(walk):
    with pytest.raises(UnusableWalkError, match="flat"):
        read(text(named_rows(walk.joints_m * [1000, 1000, 1])))


def test_no_array_is_picked_from_among_several_walks(walk):
    def with_times(file, joints_m):
        np.savez(file, times=np.zeros(10 * joints_m.size), joints=joints_m)

    def with_another_walk(file, joints_m):
        np.savez(file, ada=joints_m, ben=joints_m[:40])

    np.testing.assert_array_equal(read(npy(walk.joints_m, with_times)).joints_m, walk.joints_m)
    with pytest.raises(UnreadableRecordingError, match="holds 2: 'ada', 'ben'"):
        read(npy(walk.joints_m, with_another_walk))


@pytest.mark.parametrize("names", [V2, range(25)])
def test_a_file_may_start_within_a_frame(walk, names):
    skeletons = read(text(joint_rows(walk.joints_m, names)[5:]))
    np.testing.assert_array_equal(skeletons.joints_m, walk.joints_m[1:])


@pytest.mark.parametrize("row", [0, 40])
def test_a_misspelt_number_in_a_short_row_is_reported(walk, row):
    with pytest.raises(UnreadableRecordingError, match=f"Line {row + 1} has '0.5-'"):
        read(text(changed(joint_rows(walk.joints_m, V2), row, 1, "0.5-")))


def test_inches_are_not_taken_for_centimetres(walk):
    with pytest.raises(UnusableWalkError, match="no human's size"):
        read(text(named_rows(walk.joints_m / 0.0254)))


def changed(rows, row, column, value):
    rows[row][column] = value
    return rows


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda rows: changed(rows, 6, 2, "1.234,5"), r"Line 7 has '1.234,5' in column 3"),
        (lambda rows: changed(rows, 6, 2, "(0.5)"), r"Line 7 has '\(0.5\)'"),
        (lambda rows: changed(rows, 0, 3, "SpineBase_X"), "Columns 1 and 4 are both"),
        (lambda rows: changed(rows, 0, 39, "other"), "missing: Knee_Left"),
        (
            lambda rows: [row[: 75 - 9 * (n % 5 < 2)] for n, row in enumerate(rows, 2)],
            "same columns",
        ),
        (lambda rows: rows[:1], "no rows of numbers"),
        (lambda rows: [], "empty"),
        (lambda rows: [row[:5] for row in rows[1:]], "too few"),
    ],
)
def test_what_is_unclear_is_refused_with_its_cause(walk, damage, message):
    with pytest.raises(UnreadableRecordingError, match=message):
        read(text(damage(named_rows(walk.joints_m)), ";"))


def test_rows_sorted_by_joint_are_refused(walk):
    rows = sorted(joint_rows(walk.joints_m, V2), key=lambda row: row[0])
    with pytest.raises(UnreadableRecordingError, match="a frame at a time"):
        read(text(rows))


def test_other_encodings_are_named(walk):
    with pytest.raises(UnreadableRecordingError, match="save it as UTF-8"):
        read(text(named_rows(walk.joints_m)).decode().encode("utf-16"))


def test_a_path_may_be_text(walk, tmp_path):
    (path := tmp_path / "walk.csv").write_bytes(text(named_rows(walk.joints_m)))
    assert len(read(str(path))) == len(walk)


def test_errors_carry_the_name(tmp_path):
    with pytest.raises(UnreadableRecordingError, match=r"^a\.csv: This file is empty"):
        read(b"", name="a.csv")
    with pytest.raises(UnreadableRecordingError, match=r"b\.csv' cannot be opened"):
        read(tmp_path / "b.csv")


@pytest.mark.parametrize("header", [[], [["frame", "joint", "x", "y", "z"]]])
def test_frame_numbers_beside_a_joint_are_not_taken_for_its_states(walk, header):
    skeletons = read(text(header + joint_rows(walk.joints_m, V2, range(len(walk)))))
    assert (skeletons.states == TrackingState.TRACKED).all()


def test_a_stray_value_among_unnamed_states_does_not_void_them(walk):
    rows = grouped_rows(walk.joints_m, lambda n, point: [*point, 0 if n == Joint.HAND_LEFT else 2])
    rows[5][3] = 255
    assert (read(text(rows)).states[:, Joint.HAND_LEFT] == TrackingState.NOT_TRACKED).all()


@pytest.mark.parametrize("place", [0, 30, 75])
def test_a_spare_space_does_not_stand_in_for_a_lost_value(walk, place):
    rows = plain_rows(walk.joints_m)
    del rows[5][10]
    rows[5].insert(place, "")
    table = read_table(text(rows, " "))
    assert table.problems.rows_skipped == 1
    np.testing.assert_array_equal(
        table.numbers.astype(np.float32).ravel(), np.delete(walk.joints_m, 5, axis=0).ravel()
    )


def test_one_long_cell_among_short_lines_takes_little_memory(walk):
    rows = joint_rows(walk.joints_m, V2)
    rows[100][2] = "0.5" + "0" * 20_000
    data = text(rows)
    tracemalloc.start()
    try:
        assert read_table(data).numbers[100, 2] == 0.5
        assert tracemalloc.get_traced_memory()[1] < 50 * len(data)
    finally:
        tracemalloc.stop()


def test_a_table_of_nothing_but_long_ids_is_refused_with_a_cause():
    with pytest.raises(UnreadableRecordingError, match="no whole row of numbers"):
        read(text([["a", "b", "c"], *[[10**19 + row] * 3 for row in range(9)]]))
