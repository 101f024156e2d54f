"""Reads the labelled recordings, and decides which of them take part."""

import os
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from itertools import chain, groupby
from operator import itemgetter
from pathlib import Path

from gaitway.errors import InvalidInputError
from gaitway.evaluation import Design
from gaitway.evaluation.directions import OTHER_DIRECTION, keep_directions
from gaitway.gallery import Reader, measure_files
from gaitway.measured import Measured
from gaitway.recordings import Manifest, ManifestRow, read_manifest, read_walks
from gaitway.walk import Walk
from gaitway_cli.evaluating.pattern import rows_matching
from gaitway_cli.output import warn, with_progress

GALLERY, PROBE = "gallery", "probe"


@dataclass(frozen=True)
class LabelledRecording:
    """`left_out` says why it is in no experiment. A refused recording takes part, as a miss.

    role: in a split of the user's own, `GALLERY` or `PROBE`.
    """

    row: ManifestRow
    measured: Measured
    left_out: str | None = None
    role: str = ""

    @property
    def refusal(self) -> str | None:
        return None if self.measured.passes or self.left_out else str(self.measured.refusals[0])


def listed(sources: dict[str, str]) -> tuple[list[ManifestRow], list[str], list[str]]:
    """Returns the rows, the role of each, and what is wrong with the bad ones."""
    rows, roles, bad_rows = [], [], []
    for role, source in sources.items():
        manifest = _labels_from(source)
        for bad_row in manifest.bad_rows:
            bad_rows.append(f"{source}, {bad_row}" if role else str(bad_row))
            warn(bad_rows[-1])
        if not manifest.rows:
            raise InvalidInputError(f"{source} lists no recording.")
        rows += manifest.rows
        roles += [role] * len(manifest.rows)
    return rows, roles, bad_rows


def _labels_from(source: str) -> Manifest:
    if "{" in source and not os.path.lexists(source):
        return Manifest(rows_matching(source), [])
    if Path(source).is_dir():
        example = Path(source, "{subject}", "{view}_{take}.csv")
        raise InvalidInputError(f"{source} is a folder. Give a pattern, such as '{example}'.")
    return read_manifest(Path(source))


def design_of(rows: Sequence[ManifestRow], roles: Sequence[str]) -> Design:
    subjects, views, events = zip(
        *((row.subject, row.view, row.event) for row in rows), strict=True
    )
    gallery = [role == GALLERY for role in roles] if any(roles) else None
    return Design.of(subjects, views, events, gallery)


def read(
    path: Path, fps: float | None, body: str | None, directions: Collection[str]
) -> list[Walk]:
    walks = read_walks(path, fps=fps, body=body)
    return keep_directions(walks, directions) if directions else walks


def measure_all(
    rows: Sequence[ManifestRow], roles: Sequence[str], reader: Reader
) -> list[LabelledRecording]:
    everything = chain.from_iterable(
        measure_files([row.path for row, _ in group], reader, enrolling=role != PROBE)
        for role, group in groupby(zip(rows, roles, strict=True), key=itemgetter(1))
    )
    recordings = _mark_left_out(rows, roles, with_progress(everything, len(rows), "Measuring"))
    for each in recordings:
        if each.refusal:
            fate = "is not enrolled" if each.role == GALLERY else "counts as a miss"
            warn(f"{each.row.given} is refused, and {fate}. {each.refusal}")
        elif each.left_out and each.measured.passes:
            warn(f"{each.row.given} is left out. {each.left_out}")
    for role in dict.fromkeys(roles):
        first, *_ = own = [each for each in recordings if each.role == role]
        if all(each.left_out for each in own):
            cause = "No recording goes that way, so leave --direction out."
            raise InvalidInputError(
                f"{'No probe is left.' if first.measured.passes else cause} The first is"
                f" {first.row.given}: {first.left_out}"
            )
    return recordings


def _mark_left_out(
    rows: Sequence[ManifestRow], roles: Sequence[str], everything: Iterable[Measured]
) -> list[LabelledRecording]:
    """Marks walks in other directions, and duplicates, which would only match their originals."""
    firsts: dict[str, int] = {}
    recordings = []
    for number, (row, role, measured) in enumerate(zip(rows, roles, everything, strict=True)):
        original = min(
            (firsts.setdefault(p.digest, number) for p in measured.passes), default=number
        )
        left_out = None
        if roles[original] != role:
            left_out = f"This probe is also in the gallery, as {rows[original].given}."
        elif original != number:
            left_out = f"It is the same walk as {rows[original].given}."
        elif not measured.passes and getattr(measured.refusals[0], "cause", "") == OTHER_DIRECTION:
            left_out = str(measured.refusals[0])
        recordings.append(LabelledRecording(row, measured.at(row.camera), left_out, role))
    return recordings
