import itertools
import socket
import time
import traceback
from contextlib import closing

import numpy as np
import pytest

from gaitway.errors import UnavailableError
from gaitway.video import cameras
from gaitway.video.cameras import live_pictures
from tests.films import SIZE, film, nobody
from tests.network_cameras import PASSWORD, RtspServer, mjpeg_camera


def times_s(address, count, pause_s=0.0):
    with closing(live_pictures(address)) as pictures:
        first = next(pictures)
        time.sleep(pause_s)
        return np.array([first.time_s, *(p.time_s for p in itertools.islice(pictures, count - 1))])


def test_motion_jpeg_is_timed_by_arrival_even_while_the_reader_is_busy():
    with mjpeg_camera([film(nobody(1))], fps=10) as address:
        intervals_s = np.diff(times_s(address, 12, pause_s=1))

    assert np.median(intervals_s) == pytest.approx(0.1, abs=0.025)


def test_a_reader_that_falls_behind_skips_to_the_present(monkeypatch):
    monkeypatch.setattr(cameras, "LONGEST_LAG_S", 0.4)
    with mjpeg_camera([itertools.cycle(film(nobody(1)))], fps=25) as address:
        first_s, second_s = times_s(address, 2, pause_s=1)

    assert second_s - first_s > 0.4


def test_rtsp_is_timed_by_its_stamps_and_given_up_when_it_stalls(tmp_path, monkeypatch):
    with RtspServer(tmp_path) as server, server.showing(film(nobody(1)), 20) as stalled:
        monkeypatch.setattr(cameras, "TIMEOUT_S", 1.5)
        pictures = live_pictures(server.url)
        read = list(itertools.islice(pictures, 10))
        stalled.set()

        with pytest.raises(UnavailableError, match=r"sent nothing for 1\.5 s"):
            list(pictures)
        # The server hangs up on a silent publisher by itself, but only after 10 s.
        assert "destroyed: read tcp" not in server.output

    assert read[0].size == SIZE
    assert np.median(np.diff([picture.time_s for picture in read])) == pytest.approx(1 / 20)


@pytest.mark.parametrize("scheme", ["rtsp", "http"])
@pytest.mark.parametrize(("listens", "words"), [(True, "no answer"), (False, "refused")])
def test_a_dead_address_gets_its_cause_without_its_password(scheme, listens, words, monkeypatch):
    monkeypatch.setattr(cameras, "TIMEOUT_S", 0.2)
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        if listens:
            silent.listen()
        address = f"{scheme}://guard:{PASSWORD}@127.0.0.1:{silent.getsockname()[1]}/door"
        with pytest.raises(UnavailableError, match=words) as failure:
            next(live_pictures(address))

    assert PASSWORD not in "".join(traceback.format_exception(failure.value))
