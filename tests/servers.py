"""Real servers for tests: Postgres, Redis or Valkey, and Gaitway itself, on free loopback ports."""

import asyncio
import itertools
import os
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import httpx
import psycopg
import redis

from gaitway.runtime.service import Context
from gaitway.runtime.startup import prepare_store
from gaitway.web.app import create_app
from gaitway.web.server import Server, bind

ADMIN_KEY = "the-admin-key-of-the-tests"
GAITWAY = [sys.executable, "-m", "gaitway_cli"]
# Postgres refuses to run as root.
UNPRIVILEGED = {"user": "nobody"} if os.name == "posix" and os.geteuid() == 0 else {}


def wait_for(condition, what="the condition", timeout_s=60):
    """Returns the first true value of `condition()`. Asking takes work too, so it slows down."""
    started_s = time.monotonic()
    while not (value := condition()):
        waited_s = time.monotonic() - started_s
        assert waited_s < timeout_s, f"gave up waiting for {what}"
        time.sleep(min(0.03 + waited_s / 10, 0.3))
    return value


def free_port():
    """Below the range that the system deals from, so it stays free while its server restarts."""
    for _ in range(1000):
        port = 10_000 + int.from_bytes(os.urandom(2)) % 22_000
        with suppress(OSError), socket.create_server(("127.0.0.1", port)):
            return port
    raise AssertionError("no free port")


def program(name, conda_package, *other_names):
    """The machine's own program by any of these names, or else conda-forge's."""
    folders = [*sorted(Path("/usr/lib/postgresql").glob("*/bin"))[::-1], *os.get_exec_path()]
    path = os.pathsep.join(map(str, folders))
    found = next(filter(None, (shutil.which(n, path=path) for n in (name, *other_names))), None)
    return Path(found) if found else install_from_conda_forge(conda_package) / "bin" / name


def install_from_conda_forge(package):
    """Into the folder for temporary files, since an unprivileged user must reach it."""
    import fcntl

    import rattler

    cache = Path(tempfile.gettempdir()) / f"gaitway-test-programs-{os.getuid()}"
    cache.mkdir(exist_ok=True)
    assert cache.stat().st_uid == os.getuid(), f"{cache} belongs to another user"
    prefix = cache / package

    async def install():
        machine = rattler.VirtualPackage.detect()
        records = await rattler.solve(["conda-forge"], [package], virtual_packages=machine)
        await rattler.install(records, prefix, show_progress=False)

    with (cache / f"{package}.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not (prefix / "complete").exists():
            asyncio.run(install())
            (prefix / "complete").touch()
    return prefix


def _children_of(parent):
    for status in Path("/proc").glob("[0-9]*/status"):
        with suppress(OSError):
            if f"\nPPid:\t{parent}\n" in status.read_text():
                yield int(status.parent.name)


def _signal_all(pids, number):
    for pid in pids:
        with suppress(ProcessLookupError):
            os.kill(pid, number)


class Process:
    """A server that a test may `kill` and `start` again, on the same port and the same data."""

    stop_signal = signal.SIGTERM

    def __init__(self, command, port, **options):
        self.command, self.port, self.options = list(map(str, command)), port, options
        self.process = None
        self._log = tempfile.NamedTemporaryFile("ab", prefix="gaitway-test-log-")  # noqa: SIM115

    @property
    def output(self):
        return Path(self._log.name).read_text(errors="replace")

    def launch(self):
        """Returns at once; `wait` until it answers."""
        self.process = subprocess.Popen(
            self.command,
            stdin=subprocess.DEVNULL,
            stdout=self._log,
            stderr=self._log,
            **self.options,
        )
        return self

    def wait(self, timeout_s=150):
        def is_up():
            assert self.process.poll() is None, f"{self.command} ended:\n{self.output}"
            return self.answers()

        wait_for(is_up, self.command, timeout_s)
        return self

    def start(self):
        return self.launch().wait()

    def kill(self):
        self.process.kill()
        self.process.wait()

    def stop(self):
        """Asks it to end, and returns its exit code."""
        self.process.send_signal(self.stop_signal)
        try:
            return self.process.wait(60)
        finally:
            self.process.kill()

    @contextmanager
    def frozen(self):
        """Stops the server and its children, whose connections stay open. It needs Linux."""
        parent = self.process.pid
        os.kill(parent, signal.SIGSTOP)
        pids = [parent, *_children_of(parent)]
        try:
            _signal_all(pids, signal.SIGSTOP)
            yield
        finally:
            _signal_all(pids, signal.SIGCONT)

    def close(self):
        if self.process:
            self.stop()
        self._log.close()

    def __enter__(self):
        try:
            return self.start()
        except BaseException:
            self.close()
            raise

    def __exit__(self, *_):
        self.close()


class Postgres(Process):
    stop_signal = signal.SIGINT

    def __init__(self):
        initdb, port = program("initdb", "postgresql").resolve(), free_port()
        self.folder = Path(tempfile.mkdtemp(prefix="gaitway-test-postgres-"))
        self._numbers = itertools.count()
        if UNPRIVILEGED:
            shutil.chown(self.folder, UNPRIVILEGED["user"])
        options = {"cwd": self.folder, **UNPRIVILEGED}
        setup = ["-U", "gaitway", "-A", "trust", "-E", "UTF8", "--no-locale", "--no-sync"]
        subprocess.run([initdb, "-D", "data", *setup], check=True, capture_output=True, **options)
        # Without fsync the data outlives a killed server, though not a lost machine.
        settings = ["-h", "127.0.0.1", "-p", port, "-k", "", "-F", "-N", 200]
        super().__init__([initdb.with_name("postgres"), "-D", "data", *settings], port, **options)

    def url_of(self, database):
        return f"postgresql://gaitway@127.0.0.1:{self.port}/{database}"

    def new_database(self, like="template1"):
        """The URL of an empty database, or of a copy of the one with that URL."""
        name = f"test_{next(self._numbers)}"
        with psycopg.connect(self.url_of("postgres"), autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name} TEMPLATE {like.rpartition('/')[2]}")
        return self.url_of(name)

    def drop_database(self, url):
        with psycopg.connect(self.url_of("postgres"), autocommit=True) as connection:
            connection.execute(f"DROP DATABASE {url.rpartition('/')[2]} WITH (FORCE)")

    def answers(self):
        with suppress(psycopg.OperationalError), psycopg.connect(self.url_of("postgres")):
            return True

    def kill(self):
        """Every process ends at once with no checkpoint, so the next start is a crash recovery."""
        self.process.send_signal(signal.SIGQUIT)
        self.process.wait()

    def close(self):
        super().close()
        shutil.rmtree(self.folder)


class Redis(Process):
    """It keeps an append-only file and its users, as `deploy/` sets it up."""

    def __init__(self):
        port = free_port()
        self.url = f"redis://127.0.0.1:{port}"
        self.folder = Path(tempfile.mkdtemp(prefix="gaitway-test-redis-"))
        (self.folder / "users.acl").touch()
        settings = ["--bind", "127.0.0.1", "--port", port, "--dir", self.folder, "--save", ""]
        saving = ["--appendonly", "yes", "--aclfile", self.folder / "users.acl"]
        server = program("valkey-server", "valkey-server", "redis-server")
        super().__init__([server, *settings, *saving], port)

    def answers(self):
        with suppress(redis.RedisError), redis.Redis.from_url(self.url) as client:
            return client.ping()

    def close(self):
        super().close()
        shutil.rmtree(self.folder)


def environment(**settings):
    """Ours without its `GAITWAY_*` variables; `database_url=...` sets `GAITWAY_DATABASE_URL`."""
    kept = {name: value for name, value in os.environ.items() if not name.startswith("GAITWAY_")}
    ours = {f"GAITWAY_{name.upper()}": str(value) for name, value in settings.items() if value}
    # Without bytecode, each of the many processes would compile all of Gaitway anew.
    kept.pop("PYTHONDONTWRITEBYTECODE", None)
    return kept | ours | {"COLUMNS": "200", "OMP_NUM_THREADS": "1"}


def run_gaitway(*arguments, **settings):
    """Runs a command to its end."""
    command = [*GAITWAY, *map(str, arguments)]
    return subprocess.run(command, env=environment(**settings), capture_output=True, text=True)


def http_client(url, key=ADMIN_KEY):
    headers = {"Authorization": f"Bearer {key}"} if key else {}
    # Building the default TLS context takes longer than most tests, and loopback has no TLS.
    return httpx.Client(base_url=url, headers=headers, timeout=60, trust_env=False, verify=False)


def metric(http, prefix):
    """The sum of the server's metrics whose lines start so."""
    lines = http.get("/metrics").raise_for_status().text.splitlines()
    return sum(float(line.split()[-1]) for line in lines if line.startswith(prefix))


class Gaitway(Process):
    """`Gaitway("up", data_dir=...)` or `Gaitway("serve", "gallery", database_url=...)`."""

    def __init__(self, *arguments, **settings):
        port = free_port()
        self.url = f"http://127.0.0.1:{port}"
        self.http = http_client(self.url)
        variables = environment(**{"admin_key": ADMIN_KEY} | settings)
        super().__init__([*GAITWAY, *arguments, "--port", port], port, env=variables)

    def answers(self):
        with suppress(httpx.TransportError):
            return self.http.get("/readyz").is_success

    def close(self):
        self.http.close()
        super().close()


@contextmanager
def serving(settings, *makers):
    """Services in a thread of this process, over real HTTP, which starts far sooner.

    Yields an admin's httpx client, with the server's `context` as an attribute.
    """
    context = Context(settings)
    prepare_store(context)
    ready = threading.Event()
    server = Server(create_app(context, makers), ready.set)
    with bind("127.0.0.1", 0) as listener:
        url = f"http://127.0.0.1:{listener.getsockname()[1]}"
        thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
        thread.start()
        try:
            assert ready.wait(60)
            with http_client(url) as client:
                client.context = context
                yield client
        finally:
            server.should_exit = True
            thread.join()
