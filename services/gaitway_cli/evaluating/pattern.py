"""Labels recordings from their paths, by a pattern such as `{subject}/{view}_{take}.csv`."""

import glob
import re
import unicodedata
from pathlib import Path

from gaitway.errors import InvalidInputError
from gaitway.recordings import ManifestRow
from gaitway.recordings.manifest import LABELS
from gaitway.text import encodable

_FIELD = re.compile(r"(\{[A-Za-z_]\w*\}|\*)", re.ASCII)


def rows_matching(pattern: str) -> list[ManifestRow]:
    """Fields named as a manifest's columns are labels. Others, and `*`, stand for any text."""
    pattern = Path(pattern).expanduser().as_posix()
    if "{subject}" not in pattern:
        raise InvalidInputError(f"The pattern {pattern!r} needs {{subject}} in it.")
    if "}{" in pattern:
        raise InvalidInputError(f"In {pattern!r}, two fields touch, so neither has a clear end.")
    pieces = _FIELD.split(pattern)
    wildcard = "".join("*" if n % 2 else glob.escape(piece) for n, piece in enumerate(pieces))
    expression = re.compile("".join(_expression(pieces, n) for n in range(len(pieces))))
    paths = (Path(name) for name in glob.iglob(wildcard))  # noqa: PTH207 (it may be absolute)
    rows = [_row(path, found) for path in paths if (found := expression.fullmatch(path.as_posix()))]
    if not rows:
        raise InvalidInputError(f"No file matches {pattern!r}. It starts at the current folder.")
    return sorted(rows, key=lambda r: (r.view.zfill(9) if r.view.isdigit() else r.view, r.given))


def _expression(pieces: list[str], number: int) -> str:
    piece, name = pieces[number], pieces[number].strip("{}")
    if number % 2 == 0:
        return re.escape(piece)
    if piece == "*":
        return "[^/]*"
    if piece in pieces[1:number:2]:
        return f"(?P={name})"
    # In `p1_left_diagonal_2`, `left` more likely belongs to the view than to the subject.
    rest_of_name = "".join(pieces[number + 1 :]).partition("/")[0]
    is_lazy = name == "subject" and any(f"{{{label}}}" in rest_of_name for label in LABELS)
    return f"(?P<{name}>[^/]+{'?' if is_lazy else ''})"


def _row(path: Path, found: re.Match[str]) -> ManifestRow:
    labels = (found.groupdict().get(name, "") for name in LABELS)
    # A name on disk need not be UTF-8, and the report must be.
    given, *texts = map(encodable, (str(path), *labels))
    return ManifestRow(0, given, path, *(unicodedata.normalize("NFC", text) for text in texts))
