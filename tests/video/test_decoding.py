import socket

import numpy as np
import pytest

from gaitway.errors import UnreadableRecordingError
from gaitway.video import decoding
from gaitway.video.decoding import read_pictures
from tests.films import crossing, film, save_video


@pytest.fixture(scope="module")
def pictures():
    return film(crossing(duration_s=2)[:20])


def times_s(path, fps=None):
    return np.array([picture.time_s for picture in read_pictures(path.read_bytes(), fps)])


@pytest.mark.parametrize(
    "name",
    ["mjpeg.avi", "h264.avi", "h264.mp4", "mpeg4.mkv", "h264.ts", "mpeg2video.mpg", "flv.flv"],
)
def test_a_video_is_told_by_its_content_and_timed_by_its_stamps(tmp_path, pictures, name):
    path = save_video(tmp_path / name, pictures, name.partition(".")[0], fps=30)

    np.testing.assert_allclose(times_s(path, fps=7), np.arange(20) / 30, atol=0.002)


@pytest.mark.parametrize("name", ["h264.ts", "wmv2.wmv", "h264.mp4"])
def test_a_variable_frame_rate_is_kept(tmp_path, pictures, name):
    stamps_s = np.cumsum(np.random.default_rng(0).integers(20, 150, 20)) / 1000
    path = save_video(tmp_path / name, pictures, name.partition(".")[0], times_s=stamps_s)

    np.testing.assert_allclose(times_s(path), stamps_s - stamps_s[0], atol=0.002)


@pytest.mark.parametrize("codec", ["h264", "hevc"])
def test_a_bare_stream_is_timed_by_its_own_rate_unless_one_is_given(tmp_path, pictures, codec):
    path = save_video(tmp_path / f"bare.{codec}", pictures, codec, fps=10)

    np.testing.assert_allclose(times_s(path), np.arange(20) / 10)
    np.testing.assert_allclose(times_s(path, fps=15), np.arange(20) / 15)


@pytest.mark.parametrize(
    ("stored", "flags"),
    [
        (lambda picture: picture[:, ::2], {"pixel_aspect": 2}),
        (lambda picture: np.rot90(picture, -1), {"turn_deg": 90}),
        (lambda picture: np.rot90(picture, 1), {"turn_deg": -90}),
        (lambda picture: np.rot90(picture, 2), {"turn_deg": 180}),
    ],
)
def test_pictures_come_as_a_player_shows_them(tmp_path, pictures, stored, flags):
    path = save_video(tmp_path / "clip.mp4", [stored(pictures[0])], "h264", **flags)

    (picture,) = read_pictures(path)

    assert picture.size == pictures[0].shape[1::-1]
    assert np.abs(picture.pixels().astype(int) - pictures[0]).mean() < 4


@pytest.mark.parametrize("demuxer", [None, "hls", "concat"])
def test_a_playlist_opens_no_other_file_and_no_address(tmp_path, pictures, monkeypatch, demuxer):
    """Also if the first guard were to let it through to FFmpeg."""
    clip = save_video(tmp_path / "clip.ts", pictures, "h264")
    monkeypatch.chdir(tmp_path)
    if demuxer:
        monkeypatch.setattr(decoding, "container_of", lambda head: demuxer)
    with socket.create_server(("127.0.0.1", 0)) as listener:
        listener.setblocking(False)
        address = f"http://127.0.0.1:{listener.getsockname()[1]}/clip.ts"
        playlists = [
            f"ffconcat version 1.0\nfile {clip.name}\n",
            f"#EXTM3U\n#EXT-X-TARGETDURATION:2\n#EXTINF:2,\n{clip}\n#EXT-X-ENDLIST\n",
            f"#EXTM3U\n#EXT-X-TARGETDURATION:2\n#EXTINF:2,\n{address}\n#EXT-X-ENDLIST\n",
        ]
        for playlist in playlists:
            with pytest.raises(UnreadableRecordingError):
                next(read_pictures(playlist.encode()))
        with pytest.raises(BlockingIOError):
            listener.accept()
