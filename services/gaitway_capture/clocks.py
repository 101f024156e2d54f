"""Measures the time between two processes, which may have a reboot or a clock change between."""

import sys
import time
from pathlib import Path

import msgspec


class Clocks(msgspec.Struct, frozen=True):
    """The computer's clocks at one instant. `boot` is None where the system has no boot id."""

    monotonic_s: float
    wall_s: float
    uptime_s: float
    boot: str | None

    def seconds_since(self, earlier: "Clocks") -> float:
        """Returns the time that has passed, which the uptime gives exactly within one boot.

        Otherwise the wall clock gives it. That clock may have been set back, so the result is never
        less than the gain in uptime.
        """
        by_uptime_s = self.uptime_s - earlier.uptime_s
        if self.boot and self.boot == earlier.boot:
            return by_uptime_s
        return max(self.wall_s - earlier.wall_s, by_uptime_s, 0)


def read_clocks() -> Clocks:
    monotonic_s = time.monotonic()
    if sys.platform != "linux":
        return Clocks(monotonic_s, time.time(), monotonic_s, None)
    # Unlike the monotonic clock, CLOCK_BOOTTIME goes on while the computer is suspended.
    boot = Path("/proc/sys/kernel/random/boot_id").read_text("ascii")
    return Clocks(monotonic_s, time.time(), time.clock_gettime(time.CLOCK_BOOTTIME), boot)
