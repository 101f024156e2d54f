"""A network that a test can break."""

import socket
import threading
from contextlib import contextmanager, suppress


class Cable:
    """A loopback proxy to one port, which can be pulled out."""

    def __init__(self, target_port):
        self._target = "127.0.0.1", target_port
        self._listener = socket.create_server(("127.0.0.1", 0))
        self._ends = []
        self._is_cut = False
        self.port = self._listener.getsockname()[1]
        threading.Thread(target=self._accept, daemon=True).start()

    @contextmanager
    def cut(self):
        self._is_cut = True
        self._hang_up(self._ends)
        yield
        self._is_cut = False

    def close(self):
        self._hang_up([self._listener, *self._ends])
        for end in (self._listener, *self._ends):
            end.close()

    def _accept(self):
        with suppress(OSError):
            while True:
                near, _ = self._listener.accept()
                self._ends.append(near)
                if not self._is_cut:
                    self._ends.append(far := socket.create_connection(self._target))
                    for ends in ((near, far), (far, near)):
                        threading.Thread(target=self._carry, args=ends, daemon=True).start()
                if self._is_cut:
                    self._hang_up([near])

    def _carry(self, source, sink):
        with suppress(OSError):
            while data := source.recv(65536):
                sink.sendall(data)
        self._hang_up([source, sink])

    @staticmethod
    def _hang_up(ends):
        for end in list(ends):
            with suppress(OSError):
                end.shutdown(socket.SHUT_RDWR)
