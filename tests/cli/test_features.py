import csv
from pathlib import Path

import numpy as np
import pytest

from gaitway import Walk
from gaitway.recognition import measure
from gaitway.recognition.silhouettes.aei_ami import _invariants
from gaitway.recordings import to_json
from gaitway.simulation.masks import simulate_masks
from tests.cli.test_evaluate import save
from tests.site import walk_of


def written(path="f.csv"):
    with Path(path).open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def test_each_walk_gets_a_row_with_its_labels_quality_and_features(command, write_csv):
    first, second = walk_of(0, 0).skeletons, walk_of(0, 1).skeletons
    second.times_s[:] += 60
    Path("two.json").write_bytes(to_json(Walk(first.join(second))))
    Path("bad.csv").write_text("no recording")
    write_csv("m.csv", ("path", "subject"), ("bad.csv", ""), ("", "x"), ("two.json", "=A1"))
    save("@.json", 1, 0)

    code, output, errors = command("features", "@.json", "--manifest=m.csv", "--out=f.csv")

    assert (code, output) == (0, "Wrote f.csv. Walks: 3. Refused: 2.\n")
    assert errors.startswith("warning: bad.csv: This is no recording")
    bad, pathless, one, two, other = written()
    assert pathless["refusal"].startswith("line 3: ")
    assert [(row["path"], row["subject"], row["pass"]) for row in (bad, one, two, other)] == [
        ("bad.csv", "", ""),
        ("two.json", "'=A1", "1"),
        ("two.json", "'=A1", "2"),
        ("'@.json", "", "1"),
    ]
    assert (bad["height_m"], bad["refusal"][:7], one["refusal"]) == ("", "This is", "")
    signature = measure(Walk(first))
    assert (one["kind"], int(one["cycles"])) == ("kinect-v2", signature.quality.cycles)
    assert float(one["height_m"]) == pytest.approx(signature.measurements["height_m"], abs=1e-4)
    assert 120 < float(one["knee_angle_left_mean"]) < 180
    assert 5 < float(one["knee_angle_left_deviation"]) < 40
    numbers = [float(cell) for cell in list(one.values())[-74:]]
    assert numbers == pytest.approx(signature.parts["kinect-v2"].features["paper"], rel=1e-5)


def test_masks_get_the_invariants_that_the_papers_method_compares(command):
    walk = Walk(masks=simulate_masks(0, 0).masks)
    Path("masks.json").write_bytes(to_json(walk))
    assert command("features", "masks.json", "--out", "new/f.csv")[0] == 0
    [row] = written("new/f.csv")
    cells = [[row[f"strip_{k}_ami_{n}"] or "nan" for n in range(1, 11)] for k in range(1, 24)]
    [expected] = _invariants([measure(walk).parts["silhouette"].features["paper"]], 23)
    np.testing.assert_allclose(np.array(cells, float), expected, rtol=1e-5)


def test_no_file_is_replaced_unasked_and_no_input_at_all(command):
    before = Path(save("a.json", 0, 0)).read_bytes()
    Path("f.csv").write_text("mine")
    assert "f.csv exists" in command("features", "a.json", "--out", "f.csv")[2]
    assert "is also read" in command("features", "a.json", "--out", "a.json", "--overwrite")[2]
    assert "Name the recordings" in command("features", "--out", "g.csv")[2]
    assert (Path("f.csv").read_text(), Path("a.json").read_bytes()) == ("mine", before)
    assert command("features", "a.json", "--out", "f.csv", "--overwrite")[0] == 0
    assert len(written()) == 1
