from datetime import UTC, datetime, timedelta

import numpy as np
import pytest

from gaitway.errors import InvalidInputError, UnreadableRecordingError
from gaitway.recordings import read_recording, read_walks
from gaitway.recordings.tables.text_times import as_stamps
from gaitway.simulation import Person, simulate_walk
from tests.recordings.writers import named_rows, plain_rows, text


def times_s(data, **options):
    times = read_walks(data, **options)[0].skeletons.times_s
    return times - times[0]


def counted(walk):
    return np.arange(len(walk))


def test_fps_times_a_file_without_times(walk):
    data = text(plain_rows(walk.joints_m))
    assert times_s(data, fps=25) == pytest.approx(counted(walk) / 25)
    assert read_recording(data).reading.time == "none in the file: 30 frames a second (assumed)"


@pytest.mark.parametrize("fps", [0, -30, float("nan"), float("inf")])
def test_an_impossible_fps_is_refused(walk, fps):
    with pytest.raises(InvalidInputError, match="fps is"):
        read_walks(text(plain_rows(walk.joints_m)), fps=fps)


@pytest.mark.parametrize("is_named", [True, False])
def test_frame_numbers_keep_their_gaps(walk, is_named):
    frames = np.delete(counted(walk), [10, 11, 30])
    data = text(named_rows(walk.joints_m[frames], frame=frames + 100)[not is_named :])
    assert times_s(data, fps=15) == pytest.approx(frames / 15)


def test_a_time_is_preferred_to_a_frame_number_and_a_date(walk):
    rows = named_rows(
        walk.joints_m,
        date=["2024-01-02"] * len(walk),
        frame=2 * counted(walk),
        t=counted(walk) * 50,
    )
    assert times_s(text(rows)) == pytest.approx(counted(walk) / 20)


@pytest.mark.parametrize(
    ("name", "options", "fps"),
    [("time_us", {}, 6), ("ticks", {}, 60), ("time", {"fps": 50}, 60), ("time", {"fps": 6}, 6)],
)
def test_a_label_or_fps_tells_ticks_from_microseconds(walk, name, options, fps):
    data = text(named_rows(walk.joints_m, **{name: counted(walk) * 166_667}))
    assert times_s(data, **options) == pytest.approx(counted(walk) / fps, rel=1e-4)


@pytest.mark.parametrize("fps", [1, 2, 3, 5, 6, 12, 15, 24, 30, 50, 60, 120, 240, 250, 500])
def test_a_walk_in_any_unit_is_timed_rightly_or_the_rate_is_asked_for(fps):
    walk = simulate_walk(Person.random(1), 1, fps=fps, duration_s=max(2.5, 20 / fps)).skeletons
    on_the_spot_m = walk.joints_m - walk.joints_m[:, :1] + np.float32(3)
    for per_second in (1.0, 1e3, 1e6, 1e7, 1e9):
        stamps = (walk.times_s * per_second).round(6 if per_second <= 1e3 else 0)
        data = text(named_rows(on_the_spot_m, timestamp=stamps.tolist()))
        if fps == 500:
            with pytest.raises(UnreadableRecordingError, match="Give the frame rate"):
                times_s(data)
        elif fps > 1:
            assert times_s(data) == pytest.approx(walk.times_s, abs=1e-5)
        assert times_s(data, fps=fps) == pytest.approx(walk.times_s, abs=1e-5)


def test_where_the_legs_do_not_tell_only_a_kinect_s_rate_is_assumed(walk):
    standing_m = walk.joints_m[[0] * len(walk)]
    with pytest.raises(UnreadableRecordingError, match=r"6 frames .* microseconds or 60 .* ticks"):
        times_s(text(named_rows(standing_m, timestamp=counted(walk) * 166_667)))
    for step in (33_333, 333_333):
        data = text(named_rows(standing_m, timestamp=counted(walk) * step))
        assert times_s(data) == pytest.approx(counted(walk) / 30, rel=1e-4)


@pytest.mark.parametrize(
    ("step", "fps", "is_named"),
    [(4, 7.5, False), (4, 250, False), (6, 5, False), (6, 5, True), (10, 100, False)],
)
def test_sparse_frame_numbers_are_told_from_milliseconds(step, fps, is_named):
    walk = simulate_walk(Person.random(1), 1, fps=fps, duration_s=4).skeletons
    data = text(named_rows(walk.joints_m, frame=counted(walk) * step)[not is_named :])
    assert times_s(data) == pytest.approx(walk.times_s)


def test_frames_are_spread_between_the_ticks_of_a_coarse_clock(walk):
    stamps = [f"12:00:{(frame + 7) // 20:02}" for frame in counted(walk)]
    assert times_s(text(named_rows(walk.joints_m, time=stamps))) == pytest.approx(
        counted(walk) / 20
    )


@pytest.mark.parametrize("hour", [11, 12, 23])
@pytest.mark.parametrize(
    "form",
    [
        "{0:%m/%d/%Y %I:%M:%S.%f %p}",
        "{0:%Y:%m:%d %H:%M:%S.%f}",
        "{0:%Y-%m-%d_%H-%M-%S-%f}",
        "{0:%H.%M.%S,%f}",
        "{0:%Y%m%dT%H%M%S.%fZ}",
        "{0.hour}:{0.minute}:{0.second}.{1}",
    ],
)
def test_a_time_of_day_runs_on_through_the_hour(walk, form, hour):
    start = datetime.fromisoformat(f"2024-02-29T{hour}:59:59")
    moments = [start + timedelta(milliseconds=40 * frame) for frame in range(len(walk))]
    stamps = [form.format(moment, moment.microsecond // 1000) for moment in moments]
    data = text(named_rows(walk.joints_m, time=stamps), ";")
    assert times_s(data) == pytest.approx(counted(walk) / 25)


def test_how_long_a_frame_took_is_not_its_time(walk):
    took_ms = np.random.default_rng(0).normal(4, 0.2, len(walk))
    rows = named_rows(walk.joints_m, time=counted(walk) // 4 / 5, processing_time=took_ms)
    assert times_s(text(rows)) == pytest.approx(counted(walk) / 20)
    with pytest.raises(UnreadableRecordingError, match="falls as often as it rises"):
        times_s(text(named_rows(walk.joints_m, processing_time=took_ms)))


def test_repeated_frames_are_read_once(walk):
    frames = np.repeat(counted(walk), 3)
    data = text(named_rows(walk.joints_m[frames], time=frames / 25))
    assert times_s(data) == pytest.approx(counted(walk) / 25)


@pytest.mark.parametrize("stray", ["", 0, 1e12])
def test_a_missing_or_stray_time_loses_only_its_frame(walk, stray):
    stamps = (500 + counted(walk) / 25).tolist()
    stamps[20] = stray
    expected = np.delete(counted(walk), 20) / 25
    assert times_s(text(named_rows(walk.joints_m, time=stamps))) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("stamp", "message"),
    [(lambda n: -n / 30, "backwards"), (lambda n: 45_000 + n / 30 / 86_400, "Give the frame rate"),
     (lambda n: "early", "'early' is not a number")],
)  # fmt: skip
def test_a_time_that_cannot_be_read_is_not_ignored(walk, stamp, message):
    with pytest.raises(UnreadableRecordingError, match=message):
        read_walks(text(named_rows(walk.joints_m, time=[stamp(n) for n in range(len(walk))])))


@pytest.mark.parametrize(
    "form", ["%Y-%m-%dT%H:%M:%S.%fZ", "%d.%m.%Y %H:%M:%S,%f", "%M:%S.%f", "%Y:%m:%d %H:%M:%S:%f"]
)
@pytest.mark.parametrize("places", [1, 3, 6])
def test_a_fraction_of_a_second_may_have_any_length(form, places):
    start = datetime(2027, 1, 2, 9, 10, 20, tzinfo=UTC)
    moments = [start + timedelta(seconds=n / 29.97) for n in range(200)]
    cells = [each.strftime(form.replace("%f", f"{each:%f}"[:places])).encode() for each in moments]
    stamps = as_stamps(np.array(cells))
    assert stamps - stamps[0] == pytest.approx(np.arange(200) / 29.97, abs=10.0**-places)


def test_a_shorter_fraction_is_not_read_as_if_it_were_padded():
    assert as_stamps(np.array([b"0:01.25", b"0:01.5"])).tolist() == [1.25, 1.5]
