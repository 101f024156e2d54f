"""Which recordings show the same person, with no server and nobody enrolled."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from os import PathLike, fspath
from pathlib import Path

import numpy as np

from gaitway import limits
from gaitway.errors import GaitwayError, InvalidInputError, TooLargeError
from gaitway.gallery import Recording, measure_files
from gaitway.gallery.measuring import measure_recording
from gaitway.linking.clustering import cluster
from gaitway.linking.recordings import odds_between
from gaitway.measured import Measured
from gaitway.recordings import read_walks

Name = str | int


@dataclass(frozen=True)
class Grouped:
    """path: the recording's path as it was given, or else its place in the list.
    group: its person, numbered from 1 as they come; None if it is unusable, for that `reason`.
    nearest: the other recordings that it can be compared with, likeliest first.
    """

    path: Name
    group: int | None
    nearest: list[Name]
    reason: str | None = None


def group(
    recordings: Iterable[Recording], camera: str | Sequence[str | None] | None = None
) -> list[Grouped]:
    """Sorts recordings into people, and returns a line for each, in order.

    camera: the camera that made all the recordings, or that of each one.
    """
    if isinstance(recordings, str | bytes | PathLike):
        raise InvalidInputError("Give a list of recordings, not one.")
    given = list(recordings)
    cameras = [camera] * len(given) if camera is None or isinstance(camera, str) else camera
    if len(cameras) != len(given):
        raise InvalidInputError(f"There are {len(given)} recordings and {len(cameras)} cameras.")
    require_groupable(len(given))
    names = [
        fspath(each) if isinstance(each, str | PathLike) else n for n, each in enumerate(given)
    ]
    paths = [Path(name) for name in names if isinstance(name, str)]
    files = measure_files(paths, read_walks, enrolling=True)
    measured = [
        (next(files) if isinstance(name, str) else _measured(each)).at(own)
        for name, each, own in zip(names, given, cameras, strict=True)
    ]
    return group_measured(names, measured)


def require_groupable(count: int) -> None:
    if count > limits.GROUPED:
        raise TooLargeError(
            f"{count:,} recordings are too many to group: give at most {limits.GROUPED:,}."
        )


def group_measured(names: Sequence[Name], measured: Sequence[Measured]) -> list[Grouped]:
    usable = [n for n, each in enumerate(measured) if each.passes]
    odds = odds_between([measured[n].passes for n in usable])
    usable_names = np.array([names[n] for n in usable], object)
    lines = {}
    for row, person in enumerate(cluster(odds).tolist()):
        order = np.argsort(-odds[row], kind="stable")
        nearest = usable_names[order[(order != row) & ~np.isnan(odds[row, order])]]
        lines[usable[row]] = Grouped(usable_names[row], person + 1, nearest.tolist())
    return [
        lines.get(n) or Grouped(name, None, [], str(measured[n].refusals[0]))
        for n, name in enumerate(names)
    ]


def _measured(recording: Recording) -> Measured:
    try:
        return measure_recording(recording, enrolling=True)
    except GaitwayError as refusal:
        return Measured([], [refusal])
