"""Prints rank-1 on `casia-views` as a Markdown table of the enrolled angle against the probe's."""

from benchmarks.accuracy.figures import rank_1
from benchmarks.accuracy.views import ANGLES, PROBE_WALKS, TESTED, enrolled_at, seen
from gaitway import Method

if __name__ == "__main__":
    print(
        "| Enrolled |",
        " | ".join(f"{at}°" for at in ANGLES),
        "|\n|" + " ---: |" * (1 + len(ANGLES)),
    )
    for enrolled in ANGLES:
        splits = ([(enrolled_at(enrolled), seen(TESTED, "nm", PROBE_WALKS, [at]))] for at in ANGLES)
        cells = (f"{rank_1(split, Method.FUSED).percent:.0f}" for split in splits)
        print(f"| {enrolled}° |", " | ".join(cells), "|", flush=True)
