import numpy as np
import pytest

from gaitway import limits
from gaitway.errors import (
    InvalidInputError,
    SeveralPeopleError,
    TooLargeError,
    UnreadableRecordingError,
    UnusableWalkError,
)
from gaitway.recordings import read_walks
from tests.films import FPS, as_pictures, crossing, film, nobody, save_video


@pytest.fixture(scope="module")
def clip(tmp_path_factory):
    path = tmp_path_factory.mktemp("video") / "clip.avi"
    return save_video(path, film(crossing(duration_s=2)))


def test_each_pass_is_a_walk_and_passes_can_be_chosen(tmp_path):
    passes = np.concatenate([crossing(), crossing(heading_deg=270)])
    path = save_video(tmp_path / "passes.avi", as_pictures(passes))

    _, back = read_walks(path)

    assert [walk.digest() for walk in read_walks(path, body="2")] == [back.digest()]
    with pytest.raises(InvalidInputError, match=r"no pass '3'.*1: .*left to right; 2: "):
        read_walks(path, body="3")


def test_with_two_people_in_view_one_must_be_chosen(tmp_path):
    path = save_video(
        tmp_path / "two.avi", as_pictures(crossing() | crossing(2, 270, distance_m=4))
    )

    for body in (None, "1,2"):
        with pytest.raises(SeveralPeopleError, match=r"1: \d\.\d to \d\.\d s.*; 2: "):
            read_walks(path, body=body)
    assert len(read_walks(path, body="1")) == 1


@pytest.mark.parametrize("seconds", [1 / FPS, 1])
def test_a_video_with_nobody_in_it_gets_a_reason(tmp_path, seconds):
    with pytest.raises(UnusableWalkError, match="Nobody walks"):
        read_walks(save_video(tmp_path / "empty.avi", film(nobody(seconds))))


@pytest.mark.parametrize("kept_bytes", [12, 300, 20_000])
def test_a_damaged_video_gets_a_reason(clip, kept_bytes):
    with pytest.raises(UnreadableRecordingError, match="damaged"):
        read_walks(clip.read_bytes()[:kept_bytes])


@pytest.mark.parametrize(("limit", "value"), [("PICTURES", 49), ("IMAGE_PIXELS", 256 * 212 - 1)])
def test_a_video_past_the_limits_is_refused(clip, monkeypatch, limit, value):
    monkeypatch.setattr(limits, limit, value)
    with pytest.raises(TooLargeError):
        read_walks(clip)
