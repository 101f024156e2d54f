import threading
from contextlib import closing, contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer

import cv2
import numpy as np
import pytest

from gaitway.errors import InvalidInputError
from gaitway.recordings import read_walks
from gaitway_capture import video
from gaitway_capture.source import SourceFault
from gaitway_capture.video import VideoSource
from tests.films import crossing, film, save_video


def test_a_file_gives_a_tick_a_picture_and_the_masks_that_an_upload_gives(tmp_path):
    masks = crossing() | crossing(2, 270, distance_m=4)
    path = save_video(tmp_path / "two.avi", film(masks))

    ticks = list(VideoSource(str(path)))

    np.testing.assert_allclose([tick.time_s for tick in ticks], np.arange(len(masks)) / 25)
    ends = [(track, tick.time_s) for tick in ticks for track in tick.ended]
    assert len(ends) == 2
    uploaded = {read_walks(path, body=body)[0].masks.images.tobytes() for body in "12"}
    for track, end_s in ends:
        frames = {t.time_s: f.mask for t in ticks for f in t.frames if f.track == track}
        assert max(frames) <= end_s
        assert np.array(list(frames.values())).tobytes() in uploaded


@contextmanager
def network_camera(sessions):
    """Serves Motion JPEG and hangs up: each connection gets the next session, or a refusal."""
    sessions = iter(sessions)

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            pictures = next(sessions, None)
            if pictures is None:
                return self.send_error(503)
            self.send_response(200)
            self.send_header("Content-Type", "multipart/x-mixed-replace;boundary=next")
            self.end_headers()
            for picture in pictures:
                jpeg = cv2.imencode(".jpg", picture)[1].tobytes()
                head = b"--next\r\nContent-Type: image/jpeg\r\nContent-Length: %d\r\n\r\n"
                self.wfile.write(head % len(jpeg) + jpeg + b"\r\n")
            return None

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        yield f"http://guard:hunter2@127.0.0.1:{server.server_port}/video?token=hunter2"
        server.shutdown()


def test_a_camera_that_hangs_up_is_reconnected_and_its_password_never_shows(monkeypatch, capfd):
    monkeypatch.setattr(video, "RECONNECT_S", 0.01)
    pictures = film(crossing(duration_s=2))
    story = []
    with network_camera([pictures, None, pictures]) as address:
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
