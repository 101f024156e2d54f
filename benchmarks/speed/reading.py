"""Reading a text recording, beside `pandas.read_csv` of the same file told its format.

    python -m benchmarks.speed.reading

The target is at most 1.5 times pandas's time, though pandas only parses, and `read_walks` also
finds the layout, the units, the time and the bodies.
"""

import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd

from benchmarks.data import unpacked
from gaitway.recordings import read_walks, to_json

TARGET = 1.5
ROUNDS = 60


def fastest_ms(*calls: Callable[[], object]) -> list[float]:
    """The calls take turns, and processor time is counted, so a busy machine slows them alike."""
    best_s = [float("inf")] * len(calls)
    for _ in range(ROUNDS):
        for index, call in enumerate(calls):
            start_s = time.process_time()
            call()
            best_s[index] = min(best_s[index], time.process_time() - start_s)
    return [1000 * each for each in best_s]


def cases(scratch: Path) -> Iterator[tuple[str, Path, dict[str, Any]]]:
    gist = unpacked("gist") / "human1_normal1" / "human1_normal1_SkeletonData1.csv"
    yield "gist", gist, {"sep": "\t", "header": None}
    kgbd = unpacked("kgbd") / "Person001" / "1.txt"
    yield "kgbd", kgbd, {"sep": ";", "header": None}
    (tenfold := scratch / "tenfold.txt").write_bytes(kgbd.read_bytes() * 10)
    yield "kgbd, ten times over", tenfold, {"sep": ";", "header": None}
    yield "named columns", unpacked("formats") / "v1-named-columns.csv", {}
    yield "Azure, gzipped", unpacked("formats") / "azure-semicolon.csv.gz", {"sep": ";"}


def main() -> int:
    ratios = []
    print("| File | Size | Gaitway | pandas | Ratio |\n| --- | ---: | ---: | ---: | ---: |")
    with tempfile.TemporaryDirectory() as scratch:
        for name, path, options in cases(Path(scratch)):
            ours, theirs = fastest_ms(
                partial(read_walks, path), partial(pd.read_csv, path, **options)
            )
            ratios.append(ours / theirs)
            size = f"{path.stat().st_size / 1000:,.0f} kB"
            print(f"| {name} | {size} | {ours:.2f} ms | {theirs:.2f} ms | {ratios[-1]:.2f} |")
            if name == "gist":
                [as_json] = fastest_ms(partial(read_walks, to_json(read_walks(path)[0])))
    print(f"\nThe gist walk in the frame format: {as_json:.2f} ms.")
    print(f"Worst ratio {max(ratios):.2f}; the target is {TARGET}.")
    return int(max(ratios) > TARGET)


if __name__ == "__main__":
    sys.exit(main())
