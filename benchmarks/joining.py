"""How often a broken track is joined again, on real walks: `python -m benchmarks.joining`.

Each normal `gist` walk loses frames from its middle. Its second part is then offered as it is, and
with the body of each other person whom the same sensor saw, on the very same course.
"""

from dataclasses import replace

import numpy as np

from benchmarks.data import unpacked
from gaitway.recordings import read_walks
from gaitway_features.continuity import END_FRAMES, continues, end_of

FPS = 30
SIDE_FRAMES = 20


def main() -> None:
    files = sorted(unpacked("gist").glob("*_normal*/*.csv"))
    bodies = {file: read_walks(file)[0].skeletons for file in files}
    for missing in (0, 10, 30):
        cases = []
        for file, body in bodies.items():
            if (lost := (len(body) - missing) // 2) >= SIDE_FRAMES:
                old, new = body[:lost][-END_FRAMES:], body[lost + missing :][:END_FRAMES]
                ends = [end_of(part.times_s, part.joints_m) for part in (old, new)]
                person, sensor = file.name.partition("_")[0], file.stem[-1]
                cases.append((person, sensor, *ends, new.times_s[0] - old.times_s[-1]))
        own, others = [], []
        for person, sensor, before, after, break_s in cases:
            own.append(continues(before, after, break_s, early=False))
            others += [
                continues(before, replace(after, parts_m=theirs.parts_m), break_s, early=False)
                for other, its_sensor, _, theirs, _ in cases
                if other != person and its_sensor == sensor
            ]
        print(
            f"break of {missing / FPS:.2f} s, {len(own)} walks: {np.mean(own):.1%} joined;"
            f" another body on the same course: {np.mean(others):.1%}"
        )


if __name__ == "__main__":
    main()
