import io
from contextlib import closing

import numpy as np
import pytest
from PIL import Image

from gaitway.errors import InvalidInputError
from gaitway.recordings import read_walks
from gaitway.silhouette.boxes import Box
from gaitway.video.layout import Layout
from gaitway_capture import video
from gaitway_capture.source import SourceFault
from gaitway_capture.video import VideoSource, check_video
from tests.films import as_pictures, crossing, film, nobody, save_video
from tests.network_cameras import mjpeg_camera


def test_a_file_gives_a_tick_a_picture_and_the_masks_that_an_upload_gives(tmp_path):
    masks = crossing() | crossing(2, 270, distance_m=4)
    path = save_video(tmp_path / "two.avi", as_pictures(masks))

    ticks = list(VideoSource(str(path)))

    np.testing.assert_allclose([tick.time_s for tick in ticks], np.arange(len(masks)) / 25)
    ends = [(track, tick.time_s) for tick in ticks for track in tick.ended]
    assert len(ends) == 2
    uploaded = {read_walks(path, body=body)[0].masks.images.tobytes() for body in "12"}
    for track, end_s in ends:
        frames = {t.time_s: f.mask for t in ticks for f in t.frames if f.track == track}
        assert max(frames) <= end_s
        assert np.array(list(frames.values())).tobytes() in uploaded


def frames_of(source):
    return [frame for tick in source for frame in tick.frames]


def test_people_are_ignored_by_their_feet(tmp_path):
    path = str(save_video(tmp_path / "walk.avi", film(crossing(duration_s=1.6))[::2], fps=12.5))

    def ignoring(left, top, right, bottom):
        area = [(left, top), (right, top), (right, bottom), (left, bottom)]
        return [Box.at(*f.box_px) for f in frames_of(VideoSource(path, Layout([area])))]

    before_a_window = ignoring(0, 0, 1, 0.6)
    assert min(box.x for box in before_a_window) < 100 < 156 < max(b.x for b in before_a_window)
    assert 120 < min(box.x for box in ignoring(0, 0.6, 0.5, 1)) < 140
    assert ignoring(0, 0, 1, 1) == []


def test_snapshots_are_few_show_the_walker_ever_larger_and_are_off_by_default(tmp_path):
    masks = crossing(heading_deg=0, duration_s=3, distance_m=5)
    path = str(save_video(tmp_path / "walk.avi", as_pictures(masks)))

    frames = frames_of(VideoSource(path, snapshots=True))

    shots = [np.array(Image.open(io.BytesIO(f.snapshot))) for f in frames if f.snapshot]
    assert 2 <= len(shots) <= 7
    assert sorted(map(len, shots)) == list(map(len, shots))
    assert len(shots[-1]) > max(frame.box_px[3] for frame in frames)
    for shot in shots:
        body = shot[..., 0] > 128
        assert body.mean() > 0.2
        assert not body[[0, -1]].any()
    assert not any(frame.snapshot for frame in frames_of(VideoSource(path)))


def test_a_camera_that_hangs_up_is_reconnected_and_its_password_never_shows(monkeypatch, capfd):
    monkeypatch.setattr(video, "RECONNECT_S", 0.01)
    pictures = as_pictures(crossing(duration_s=1.2))
    story = []
    with mjpeg_camera([pictures, None, pictures], fps=25) as address:
        source = VideoSource(address)
        with closing(iter(source)) as news:
            while len(story) < 5:
                item = next(news)
                story += [item] if isinstance(item, SourceFault) else item.ended

    assert source.live
    assert [isinstance(item, SourceFault) for item in story] == [False, True, True, False, True]
    assert story[0] != story[3]
    assert "hunter2" not in f"{story} {source} {capfd.readouterr()}"


@pytest.mark.parametrize(
    "source", ["rtps://guard:hunter2@camera", "guard:hunter2@camera", "no.avi"]
)
def test_a_mistyped_source_is_refused_without_its_password(source):
    with pytest.raises(InvalidInputError) as refusal:
        VideoSource(source)
    assert "hunter2" not in str(refusal.value)


def test_the_check_opens_the_source(monkeypatch):
    monkeypatch.setattr(video, "CHECK_S", 0.5)
    with mjpeg_camera([film(nobody(1))], fps=20) as address:
        working, dead = (list(check_video(address)) for _ in range(2))

    assert [(each.part, each.ok) for each in working] == [("video", True), ("model", True)]
    assert "256 × 212" in working[0].detail
    assert (dead[0].ok, "hunter2" in dead[0].detail) == (False, False)
