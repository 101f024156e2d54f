"""Manifests: tables that list recordings, as a spreadsheet saves them."""

import csv
import io
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class ManifestRow:
    """`given` is the path as written; `path` starts at the manifest's folder if it was relative."""

    line: int
    given: str
    path: Path
    subject: str = ""
    view: str = ""
    event: str = ""


@dataclass(frozen=True)
class BadRow:
    line: int
    given: str
    reason: str

    def __str__(self) -> str:
        return f"line {self.line}: {self.reason}"


@dataclass(frozen=True)
class Manifest:
    rows: list[ManifestRow]
    bad_rows: list[BadRow]


def read_manifest(path: Path, *, needs_subject: bool = True) -> Manifest:
    """A bad row is set aside with its line, and the others go on. Probes need no subject."""
    required = ("path", "subject") if needs_subject else ("path",)
    manifest = Manifest([], [])
    for line, cells in _records(path, required):
        given = cells["path"]
        resolved = path.parent / given.replace("\\", "/")
        labels = [cells.get(column, "") for column in ("subject", "view", "event")]
        if missing := [column for column in required if not cells[column]]:
            manifest.bad_rows.append(BadRow(line, given, f"The {missing[0]} is empty."))
        else:
            manifest.rows.append(ManifestRow(line, given, resolved, *labels))
    return manifest


def _records(path: Path, required: tuple[str, ...]) -> Iterator[tuple[int, dict[str, str]]]:
    reader = csv.DictReader(io.StringIO(path.read_text("utf-8-sig")), restval="")
    for row in reader:
        yield reader.line_num, row
