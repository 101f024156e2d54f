"""The labelled recordings: how they are grouped, and which take part."""

import os
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from gaitway.errors import InvalidInputError
from gaitway.evaluation import Design
from gaitway.evaluation.directions import OTHER_DIRECTION, heading
from gaitway.measured import Measured
from gaitway.recordings import Manifest, ManifestRow, read_manifest, read_walks
from gaitway.walk import Walk
from gaitway_cli.evaluating.pattern import rows_matching


@dataclass(frozen=True)
class Recording:
    """left_out: why it is in no experiment. A refused one is in them, as a miss."""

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
    return heading(walks, directions) if directions else walks


def sift(rows: Sequence[ManifestRow], everything: Iterable[Measured]) -> list[Recording]:
    """Leaves out other directions, and copies: a walk that finds its copy proves nothing."""
    firsts: dict[str, ManifestRow] = {}
    recordings = []
    for row, measured in zip(rows, everything, strict=True):
        originals = (firsts.setdefault(each.digest, row) for each in measured.passes)
        left_out = None
        if original := next((each for each in originals if each is not row), None):
            left_out = f"It is the same walk as {original.given}."
        elif not measured.passes and getattr(measured.refusals[0], "cause", "") == OTHER_DIRECTION:
            left_out = str(measured.refusals[0])
        recordings.append(Recording(row, measured, left_out))
    return recordings
