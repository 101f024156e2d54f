import csv
import sys
from pathlib import Path

import pytest

from gaitway_cli.main import main


@pytest.fixture
def command(monkeypatch, capsys, tmp_path):
    """Runs `gaitway` in this process and an empty folder: its exit code, output and errors."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["gaitway", *map(str, arguments)])
        with pytest.raises(SystemExit) as ending:
            main()
        output, errors = capsys.readouterr()
        code = ending.value.code
        return (1, output, f"{errors}{code}\n") if isinstance(code, str) else (code, output, errors)

    return run


@pytest.fixture
def write_csv(tmp_path):
    def write(name, *rows):
        with Path(tmp_path, name).open("w", newline="", encoding="utf-8") as file:
            csv.writer(file).writerows(rows)
        return tmp_path / name

    return write
