"""Manifests: tables that list recordings, as a spreadsheet saves them."""

import csv
import os
import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from gaitway import limits
from gaitway.errors import InvalidInputError, TooLargeError

LABELS = ("subject", "view", "event", "camera")
_TITLE_ROWS = 50
_FORMULA_ERRORS = {"#N/A", "#REF!", "#VALUE!", "#NAME?", "#DIV/0!", "#NUM!", "#NULL!"}
# Soft hyphens, zero-width spaces and marks of direction, which come along with pasted text.
_INVISIBLE = re.compile(r"[\xad\u061c\u200b\u200e\u200f\u202a-\u202e\u2060-\u206f\ufeff]")
# Joiners, variation selectors, fillers and tags. Some scripts need them, so they are not removed.
_MOSTLY_INVISIBLE = re.compile(
    r"[\u034f\u115f\u1160\u180b-\u180f\u200c\u200d\u2800\ufe00-\ufe0f\U000e0000-\U000e0fff]"
)

Records = Iterator[tuple[int, list[str] | None]]


@dataclass(frozen=True)
class ManifestRow:
    """`given` is the path as written; `path` starts at the manifest's folder if it was relative."""

    line: int
    given: str
    path: Path
    subject: str = ""
    view: str = ""
    event: str = ""
    named_camera: str = ""

    @property
    def camera(self) -> str | None:
        """The camera that made the recording: the row's `camera`, else its `view`."""
        return self.named_camera or self.view or None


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
    """Reads a manifest. A bad row is reported with its line, and does not stop the others."""
    needed = ("path", "subject") if needs_subject else ("path",)
    names, records = _table(_text(path), needed, path)
    manifest = Manifest([], [])
    spellings: dict[tuple[str, str], tuple[str, int]] = {}
    for line, cells in records:
        if cells is None:
            manifest.bad_rows.append(
                BadRow(line, "", "A quote in this row does not enclose a cell.")
            )
        if not cells or not any(cells):
            continue
        row = dict(zip(names, cells, strict=False))
        given = row.get("path", "")
        row |= {name: _tidied(row.get(name, "")) for name in LABELS}
        if reason := _fault(row, needed, cells[len(names) :]) or _clash(row, line, spellings):
            manifest.bad_rows.append(BadRow(line, given, reason))
        else:
            labels = (row[name] for name in LABELS)
            manifest.rows.append(ManifestRow(line, given, _locate(given, path.parent), *labels))
    return manifest


def _text(path: Path) -> str:
    try:
        if path.stat().st_size > limits.MANIFEST_BYTES:
            raise TooLargeError(f"{path} is larger than {limits.MANIFEST_BYTES:,} bytes: split it.")
        return path.read_text("utf-8-sig")
    except OSError as error:
        raise InvalidInputError(f"{path} cannot be opened: {error.strerror}.") from error
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise InvalidInputError(
            f'{path} is not UTF-8 text, from line {line} on. Save it as "CSV UTF-8".'
        ) from error


def _table(text: str, needed: tuple[str, ...], path: Path) -> tuple[list[str], Records]:
    """Finds the separator that gives a header. Returns its names and the records below it."""
    for separator in ",;\t":
        records = _records(text, separator)
        for _, cells in islice(records, _TITLE_ROWS):
            names = [cell.casefold() for cell in cells or ()]
            if set(names) >= set(needed):
                if twice := [name for name in ("path", *LABELS) if names.count(name) > 1]:
                    raise InvalidInputError(f"{path} has two columns named {twice[0]}.")
                return names, records
    first_line = text.lstrip()[:60].partition("\n")[0]
    raise InvalidInputError(
        f"{path} needs a header row with {' and '.join(needed)}. It starts with {first_line!r}."
    )


def _records(text: str, separator: str) -> Records:
    """Yields each record's first line and its cells. A quoted cell may span lines, but a stray
    quote spoils only its own line, whose cells are None."""
    lines = text.split("\n")
    start = 0
    while start < len(lines):
        rest = (lines[line] + "\n" for line in range(start, len(lines)))
        reader = csv.reader(rest, delimiter=separator, skipinitialspace=True, strict=True)
        try:
            yield start + 1, [cell.strip() for cell in next(reader)]
            start += reader.line_num
        except csv.Error:
            yield start + 1, None
            start += 1


def _tidied(label: str) -> str:
    """Drops invisible characters, makes any run of spaces one plain space, and applies NFC."""
    spaced = re.sub(r"[^\S\x00-\x1f\x85]+", " ", _INVISIBLE.sub("", label))
    return unicodedata.normalize("NFC", spaced.strip())


def _clash(
    row: dict[str, str], line: int, spellings: dict[tuple[str, str], tuple[str, int]]
) -> str | None:
    """Reports a label that looks like an earlier row's and is not, and notes new spellings."""
    for name in LABELS:
        look = _tidied(_MOSTLY_INVISIBLE.sub("", unicodedata.normalize("NFKC", row[name])))
        first, first_line = spellings.setdefault((name, look), (row[name], line))
        if first != row[name]:
            return (
                f"The {name} {row[name]!a} looks like {first!a} on line {first_line}."
                " Spell them alike, or plainly differently."
            )
    return None


def _fault(row: dict[str, str], needed: tuple[str, ...], surplus: list[str]) -> str | None:
    if any(surplus):
        return "This row has more cells than the header. Put quotes around a cell with a separator."
    for name in ("path", *LABELS):
        cell = row.get(name, "")
        if not cell and name in needed:
            return f"The {name} is empty."
        if cell in _FORMULA_ERRORS:  # As a subject, it would make one person of many.
            return f"The {name} is a spreadsheet's error, {cell}."
        if any(unicodedata.category(character) == "Cc" for character in cell):
            return f"The {name} {cell[:40]!r} has a control character in it."
        if len(cell) > limits.TEXT_LENGTH and name in LABELS:
            return f"The {name} is longer than {limits.TEXT_LENGTH} characters."
    return None


def _locate(given: str, folder: Path) -> Path:
    """Allows for Windows' backslashes, and for macOS storing an accent apart from its letter."""
    name = given.replace("\\", "/")
    spellings = [name, *(unicodedata.normalize(form, name) for form in ("NFC", "NFD"))]
    paths = [folder / spelling for spelling in dict.fromkeys(spellings)]
    return next(filter(os.path.exists, paths), paths[0])
