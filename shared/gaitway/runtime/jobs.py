"""Runs the background jobs of a process, each in a thread."""

import logging
import threading
import time
from collections.abc import Callable, Iterable

from prometheus_client import CollectorRegistry, Counter

from gaitway.errors import UnavailableError
from gaitway.runtime.service import Job

log = logging.getLogger(__name__)

RETRY_S = 1.0
DRAIN_S = 10
"""How long requests, and after them jobs, are given to finish at shutdown."""


class JobRunner:
    def __init__(self, jobs: Iterable[Job], registry: CollectorRegistry) -> None:
        self._stopping = threading.Event()
        failures = Counter(
            "gaitway_job_failures", "Steps of a job that failed.", ["job"], registry=registry
        )
        self._threads = [
            threading.Thread(
                target=self._run,
                args=(job, failures.labels(job.name).inc),
                name=job.name,
                daemon=True,
            )
            for job in jobs
        ]

    def start(self) -> None:
        for thread in self._threads:
            thread.start()

    def stop(self) -> None:
        self._stopping.set()
        deadline_s = time.monotonic() + DRAIN_S
        for thread in self._threads:
            thread.join(deadline_s - time.monotonic())

    def _run(self, job: Job, count_failure: Callable[[], None]) -> None:
        """Logs an outage once, and every other failure each time."""
        in_outage = False
        while not self._stopping.is_set():
            try:
                pause_s = 0 if job.step() else job.interval_s
                in_outage = False
            except Exception as error:
                count_failure()
                if not (in_outage and isinstance(error, UnavailableError)):
                    _log_failure(job, error)
                pause_s, in_outage = RETRY_S, isinstance(error, UnavailableError)
            self._stopping.wait(pause_s)
        try:
            job.finish()
        except Exception as error:
            _log_failure(job, error)


def _log_failure(job: Job, error: Exception) -> None:
    if isinstance(error, UnavailableError):
        log.warning("%s", error, extra={"job": job.name})
    else:
        log.error("A job failed and will be tried again.", exc_info=error, extra={"job": job.name})
