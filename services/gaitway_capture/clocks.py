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
        """Within one boot the uptime is exact. Otherwise it is a lower bound on the wall clock."""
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
