"""How often a break in a real walk is bridged: `python -m benchmarks.joining`.

Each walk loses frames from its middle. Its first part is then followed by its own second part, and
by the frames of other people who were recorded in the same way.
"""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import product

import numpy as np

from benchmarks.data import unpacked
from gaitway.continuity import END_FRAMES, End, continues, end_of
from gaitway.recordings import read_walks
from gaitway.walk import Frames

BREAKS_S = (0, 1 / 3, 1)
SIDE_FRAMES = 20


@dataclass(frozen=True)
class Break:
    person: str
    setting: str
    break_s: float
    start: End
    before: End
    after: End


def main() -> None:
    gist = sorted(unpacked("gist").glob("*_normal*/*.csv"))
    kgbd = sorted(unpacked("kgbd").glob("*/1.txt"))
    casia = sorted(unpacked("casia-a").glob("*/00_*"))
    sets = {
        "gist": [(f.name.partition("_")[0], f.stem[-1], read_walks(f)[0].skeletons) for f in gist],
        "kgbd": [(f.parent.name, "", read_walks(f)[0].skeletons[60:180]) for f in kgbd],
        "casia-a": [(f.parent.name, f.name, read_walks(f)[0].masks) for f in casia],
    }
    print("set, break, walks; bridged to: the same person, another from their start,")
    print("another from the same point of their walk, another's size on the very same course")
    for (name, walks), break_s in product(sets.items(), BREAKS_S):
        breaks = [each for walk in walks if (each := broken(*walk, break_s))]
        pairs = [
            (one, other)
            for one, other in product(breaks, breaks)
            if one.person != other.person and one.setting == other.setting
        ]
        shares = (
            bridged((one, one.after) for one in breaks),
            bridged((one, other.start) for one, other in pairs),
            bridged((one, other.after) for one, other in pairs),
            bridged(
                (one, replace(one.after, joints_m=other.after.joints_m)) for one, other in pairs
            ),
        )
        shown = shares[:3] if name == "casia-a" else shares
        print(f"{name:8}{break_s:5.2f} s{len(breaks):5}", *(f"{share:7.1%}" for share in shown))


def broken(person: str, setting: str, frames: Frames, break_s: float) -> Break | None:
    """Returns None where the walk is too short for the break."""
    missing = round(break_s / np.median(np.diff(frames.times_s)))
    if (lost := (len(frames) - missing) // 2) < SIDE_FRAMES:
        return None
    old, new = frames[:lost][-END_FRAMES:], frames[lost + missing :][:END_FRAMES]
    ends = [end_of(part) for part in (frames[:END_FRAMES], old, new)]
    return Break(person, setting, new.times_s[0] - old.times_s[-1], *ends) if all(ends) else None


def bridged(cases: Iterable[tuple[Break, End]]) -> float:
    """Returns the share of ends that are taken to continue a walk when they follow its break."""
    answers = []
    for case, end in cases:
        times_s = end.times_s - end.times_s[0] + case.after.times_s[0]
        answers.append(continues(case.before, replace(end, times_s=times_s), case.break_s))
    return float(np.mean(answers))


if __name__ == "__main__":
    main()
