"""Reads the labelled recordings, and decides which of them take part."""

import os
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from gaitway.errors import InvalidInputError
from gaitway.evaluation import Design
from gaitway.evaluation.directions import OTHER_DIRECTION, keep_directions
from gaitway.measured import Measured
from gaitway.recordings import Manifest, ManifestRow, read_manifest, read_walks
from gaitway.walk import Walk
from gaitway_cli.evaluating.pattern import rows_matching


@dataclass(frozen=True)
class LabelledRecording:
    """`left_out` says why it is in no experiment. A refused recording takes part, as a miss."""

    row: ManifestRow
    measured: Measured
    left_out: str | None = None

    @property
    def refusal(self) -> str | None:
        return None if self.measured.passes or self.left_out else str(self.measured.refusals[0])


def labels_from(source: str) -> Manifest:
    if "{" in source and not os.path.lexists(source):
        return Manifest(rows_matching(source), [])
    if Path(source).is_dir():
        example = Path(source, "{subject}", "{view}_{take}.csv")
        raise InvalidInputError(f"{source} is a folder. Give a pattern, such as '{example}'.")
    return read_manifest(Path(source))


def design_of(rows: Sequence[ManifestRow]) -> Design:
    return Design.of(*([getattr(r, name) for r in rows] for name in ("subject", "view", "event")))


def read(
    path: Path, fps: float | None, body: str | None, directions: Collection[str]
) -> list[Walk]:
    walks = read_walks(path, fps=fps, body=body)
    return keep_directions(walks, directions) if directions else walks


def mark_left_out(
    rows: Sequence[ManifestRow], everything: Iterable[Measured]
) -> list[LabelledRecording]:
    """Marks walks in other directions, and duplicates, which would only match their originals."""
    firsts: dict[str, ManifestRow] = {}
    recordings = []
    for row, measured in zip(rows, everything, strict=True):
        originals = (firsts.setdefault(each.digest, row) for each in measured.passes)
        left_out = None
        if original := next((each for each in originals if each is not row), None):
            left_out = f"It is the same walk as {original.given}."
        elif not measured.passes and getattr(measured.refusals[0], "cause", "") == OTHER_DIRECTION:
            left_out = str(measured.refusals[0])
        recordings.append(LabelledRecording(row, measured.at(row.camera), left_out))
    return recordings
