"""What the scheduled task runs: `gaitway capture`, with the installed settings and a log file.

The agent runs in this very process, so that stopping the task leaves nothing behind.
"""

import json
import os
import runpy
import subprocess
import sys
from pathlib import Path

FOLDER = Path(__file__).parent
LOGS = FOLDER / "logs"
LARGEST_LOG_BYTES = 10 * 2**20


def check_once(arguments: list[str]) -> None:
    """Writes the report of `--check` if there is none. The installer deletes it and waits."""
    report = LOGS / "check.log"
    if not report.exists():
        command = [sys.executable, "-I", "-X", "utf8", "-m", "gaitway_cli", *arguments, "--check"]
        unfinished = report.with_suffix(".part")
        with unfinished.open("wb") as output:
            subprocess.run(command, stdin=subprocess.DEVNULL, stdout=output, stderr=output)
        unfinished.replace(report)


def send_output_to_log() -> None:
    log = LOGS / "agent.log"
    if log.exists() and log.stat().st_size > LARGEST_LOG_BYTES:
        log.replace(LOGS / "agent.old.log")
    sys.stdout = sys.stderr = log.open("a", buffering=1, encoding="utf-8")


def main() -> None:
    send_output_to_log()
    settings = json.loads((FOLDER / "private" / "settings.json").read_bytes())
    os.environ.update(settings["environment"])
    sys.argv[1:] = ["capture", *settings["options"]]
    check_once(sys.argv[1:])
    runpy.run_module("gaitway_cli", run_name="__main__")


if __name__ == "__main__":
    main()
