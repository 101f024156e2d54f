"""Network cameras on loopback: Motion JPEG over HTTP, and H.264 through a real RTSP server."""

import itertools
import json
import socket
import threading
import time
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, HTTPServer

import av
import cv2

from tests.films import add_stream
from tests.servers import Process, free_port, program

PASSWORD = "hunter2"


def paced(pictures, fps):
    start_s = time.monotonic()
    for number, picture in enumerate(pictures):
        time.sleep(max(0, start_s + number / fps - time.monotonic()))
        yield picture


@contextmanager
def mjpeg_camera(sessions, fps=10):
    """Yields its address. Each connection gets the next session's pictures, or else a refusal."""
    sessions = iter(sessions)

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            pictures = next(sessions, None)
            if pictures is None:
                return self.send_error(503)
            self.send_response(200)
            self.send_header("Content-Type", "multipart/x-mixed-replace;boundary=next")
            self.end_headers()
            with suppress(ConnectionError):
                for picture in paced(pictures, fps):
                    jpeg = cv2.imencode(".jpg", picture[..., ::-1])[1].tobytes()
                    head = b"--next\r\nContent-Type: image/jpeg\r\nContent-Length: %d\r\n\r\n"
                    self.wfile.write(head % len(jpeg) + jpeg + b"\r\n")
            return None

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        try:
            yield f"http://guard:{PASSWORD}@127.0.0.1:{server.server_port}/video?token={PASSWORD}"
        finally:
            server.shutdown()


class RtspServer(Process):
    """MediaMTX, with RTSP over TCP alone and a password."""

    def __init__(self, folder):
        port = free_port()
        self.url = f"rtsp://guard:{PASSWORD}@127.0.0.1:{port}/door"
        may = [{"action": "publish"}, {"action": "read"}]
        settings = dict.fromkeys(("rtmp", "hls", "webrtc", "srt"), False) | {
            "rtspAddress": f"127.0.0.1:{port}",
            "rtspTransports": ["tcp"],
            "authInternalUsers": [{"user": "guard", "pass": PASSWORD, "permissions": may}],
            "paths": {"door": {}},
        }
        (folder / "mediamtx.yml").write_text(json.dumps(settings))
        super().__init__([program("mediamtx", "mediamtx"), "mediamtx.yml"], port, cwd=folder)

    def answers(self):
        with suppress(OSError), socket.create_connection(("127.0.0.1", self.port)):
            return True

    @contextmanager
    def showing(self, pictures, fps, cued=None):
        """Publishes the pictures over and over. Setting the event that it yields stalls them.

        `cued` is a queue of clips to cut in. Each is sent fast and stamped 10 minutes ahead, so
        that a test need not wait for it, and a slow reader skips none of it.
        """
        stalled = threading.Event()
        with av.open(self.url, "w", "rtsp", container_options={"rtsp_transport": "tcp"}) as output:
            stream = add_stream(output, pictures[0], "h264", fps, tune="zerolatency", g="5")
            output.start_encoding()

            def programme():
                for picture in paced(itertools.cycle(pictures), fps):
                    yield 1, picture
                    if cued and not cued.empty():
                        yield round(600 * fps), picture
                        yield from ((1, each) for each in paced(cued.get(), 20 * fps))

            def publish():
                number = -1
                for step, picture in programme():
                    if stalled.is_set():
                        return
                    frame = av.VideoFrame.from_ndarray(picture, "rgb24")
                    frame.pts = number = number + step
                    output.mux(stream.encode(frame))

            (publisher := threading.Thread(target=publish)).start()
            try:
                yield stalled
            finally:
                stalled.set()
                publisher.join()
