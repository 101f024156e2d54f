import json
import subprocess
import sys

import numpy as np
import pytest

from gaitway import Walk
from gaitway.recordings import to_json
from tests.data import real_data
from tests.servers import Gaitway, environment
from tests.site import ok, ranked, settled_model, walk_of

HEADER = ("path", "subject")


@pytest.fixture
def gallery(tmp_path, write_csv):
    """People 1 to 3, with takes 0 and 1 enrolled and take 2 to spare."""
    for person, take in np.ndindex(4, 3):
        (tmp_path / f"{person}-{take}.json").write_bytes(to_json(walk_of(person, take)))
    (tmp_path / "bad.csv").write_text("no recording")
    (tmp_path / "scrap.json").write_bytes(to_json(Walk(walk_of(1).skeletons[:4])))
    return [(f"{person}-{take}.json", f"00{person}") for person in (1, 2, 3) for take in (0, 1)]


def lines(output):
    return [json.loads(line) for line in output.splitlines()]


def test_each_probe_gets_its_line_in_order_whatever_is_wrong(command, write_csv, gallery):
    bad = [("bad.csv", "eve"), ("gone.csv", "eve"), ("scrap.json", "eve"), ("1-2.json", "")]
    write_csv("g.csv", HEADER, *bad, *gallery, gallery[0])
    probes = ["./2-2.json", "bad.csv", "gone.csv", "scrap.json", "", "1-2.json", "1-2.json"]
    write_csv("p.csv", ("path", "note"), *((probe, "x") for probe in probes))

    code, output, errors = command(
        "identify", "--gallery", "g.csv", "--probes", "p.csv", "--json", "--method", "nambiar"
    )

    results = lines(output)
    assert code == 0
    assert [result["probe"] for result in results] == probes
    assert [ranked(result)[:1] for result in results] == [["002"], [], [], [], [], ["001"], ["001"]]
    assert all(result["verdict"] == "unusable" and result["reason"] for result in results[1:5])
    assert sorted(ranked(results[0])) == ["001", "002", "003"]
    assert all(f"line {line}:" in errors for line in (2, 3, 4, 5))
    assert errors.count("warning:") == 4


def test_files_stand_in_for_probes_and_names_stay_text(command, write_csv, gallery):
    write_csv("g.csv", HEADER, *((path, f"[bold]{subject}[/x]") for path, subject in gallery))

    code, output, _ = command("identify", "--gallery", "g.csv", "3-2.json", "--top", 1)

    assert code == 0
    assert output.startswith("3-2.json: ")
    assert "[bold]003[/x]" in output
    assert "002" not in output


def test_the_false_alarm_rate_moves_the_threshold(command, write_csv, gallery):
    write_csv("g.csv", HEADER, *gallery)
    arguments = "identify", "--gallery", "g.csv", "0-0.json", "--json", "--method", "nambiar"

    [usual], [strict] = (
        lines(command(*arguments, "--false-alarm-rate", rate)[1]) for rate in (0.01, 0.0001)
    )

    assert strict["threshold"] == pytest.approx(usual["threshold"] + 2, abs=0.01)


def test_a_gallery_with_no_usable_walk_knows_nobody(command, write_csv, gallery):
    write_csv("g.csv", HEADER, ("bad.csv", "eve"))

    code, output, errors = command("identify", "--gallery", "g.csv", "1-2.json", "--json")

    assert (code, lines(output)[0]["verdict"]) == (0, "unknown")
    assert "no usable walk" in errors


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--gallery", "g.csv"], "Name the probes"),
        (["--gallery", "gone.csv", "1-2.json"], "cannot be opened"),
        (["--gallery", "bad.csv", "1-2.json"], "header row"),
        (["--gallery", "g.csv", "1-2.json", "--false-alarm-rate", "1"], "false-alarm rate"),
        (["--gallery", "g.csv", "1-2.json", "--false-alarm-rate", "nan"], "false-alarm rate"),
    ],
)
def test_a_wrong_call_gets_one_line(command, write_csv, gallery, arguments, cause):
    write_csv("g.csv", HEADER, *gallery)
    code, output, errors = command("identify", *arguments)
    assert (code, output, errors.count("\n")) == (1, "", 1)
    assert cause in errors


def test_it_starts_without_the_servers_libraries():
    heavy = {"fastapi", "sqlalchemy", "matplotlib", "numba", "cv2", "scipy", "joblib"}
    script = f"import sys, gaitway_cli.commands.identify; print(*{heavy} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", script], env=environment()).split() == []


def test_a_server_with_the_same_gallery_gives_the_same_results(command, write_csv, tmp_path):
    def files(people, walks):
        names = [(person, f"human{person}_normal{walk}") for person in people for walk in walks]
        return [(real_data("gist") / n / f"{n}_SkeletonData3.csv", f"p{p}") for p, n in names]

    enrolled, probes = files(range(1, 7), (1, 2)), [path for path, _ in files(range(1, 11), [5])]
    manifest = write_csv("g.csv", HEADER, *enrolled)
    with Gaitway("up", "--data-dir", tmp_path / "data") as server:
        for subject in dict.fromkeys(subject for _, subject in enrolled):
            ok(server.http.post("/subjects", json={"id": subject}), 201)
        for path, subject in reversed(enrolled):
            upload = {"file": path.read_bytes()}
            ok(server.http.post(f"/subjects/{subject}/walks", files=upload), 201)
        settled_model(server.http)
        served = {
            method: [
                ok(server.http.post(f"/match?method={method}", files={"file": path.read_bytes()}))
                for path in probes
            ]
            for method in ("fused", "nambiar")
        }

    assert {result["verdict"] for result in served["fused"]} == {"match", "unknown"}
    for method, expected in served.items():
        output = command("identify", "--gallery", manifest, *probes, "--json", "--method", method)[
            1
        ]
        for ours, theirs in zip(lines(output), expected, strict=True):
            assert (ours["subject"], ranked(ours)) == (theirs["subject"], ranked(theirs))
            # Sums are taken in another order, and perhaps on other threads.
            assert numbers(ours) == pytest.approx(numbers(theirs), abs=2e-3)


def numbers(result):
    return [result["evidence"], result["threshold"], *(c["distance"] for c in result["candidates"])]
