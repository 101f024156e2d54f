"""Reading a text recording, beside `pandas.read_csv` of the same file told its format.

Pandas only parses; `read_walks` also finds the layout, the units, the time and the bodies.
"""

import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from benchmarks.data import unpacked
from benchmarks.speed.rows import Row, median_ms
from gaitway import Joint, read_walks
from gaitway.simulation import Person, simulate_walk


def cases(scratch: Path) -> Iterator[tuple[str, Path, dict[str, Any]]]:
    gist = unpacked("gist") / "human1_normal1" / "human1_normal1_SkeletonData1.csv"
    yield "gist", gist, {"sep": "\t", "header": None}
    kgbd = unpacked("kgbd") / "Person001" / "1.txt"
    yield "kgbd", kgbd, {"sep": ";", "header": None}
    (tenfold := scratch / "tenfold.txt").write_bytes(kgbd.read_bytes() * 10)
    yield "kgbd, ten times over", tenfold, {"sep": ";", "header": None}
    yield "named columns", unpacked("formats") / "v1-named-columns.csv", {}
    yield "Azure, gzipped", unpacked("formats") / "azure-semicolon.csv.gz", {"sep": ";"}
    skeletons = simulate_walk(Person(), 0, duration_s=20).skeletons
    names = [f"{joint.name}_{axis}" for joint in Joint for axis in "xyz"]
    table = pd.DataFrame(skeletons.joints_m.reshape(len(skeletons), -1), columns=names)
    is_lost = np.random.default_rng(0).random(table.shape) < 0.01
    table.mask(is_lost).to_csv(gaps := scratch / "gaps.csv", index=False)
    yield "simulated, with empty cells", gaps, {}
    table.index = pd.to_datetime(skeletons.times_s, unit="s")
    table.to_csv(dated := scratch / "dated.csv", index_label="time")
    yield "simulated, with dates", dated, {}


def rows() -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as scratch:
        for name, path, options in cases(Path(scratch)):
            ours_ms, pandas_ms = median_ms([path] * 60, read_walks, partial(pd.read_csv, **options))
            work = f"Reading {name}, {path.stat().st_size / 1000:,.0f} kB"
            yield Row(work, "`pandas.read_csv` told its format", ours_ms, pandas_ms, "ms", 4)
