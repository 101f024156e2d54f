import csv
import json
import re
import sys
from html.parser import HTMLParser
from itertools import product
from pathlib import Path

import numpy as np
import pytest

from gaitway.errors import InvalidInputError
from gaitway.recordings import to_json
from gaitway_cli.evaluating.pattern import rows_matching
from tests.data import real_data
from tests.site import walk_of

NAMBIAR = ("--method", "nambiar")


def save(path, person, take, **options):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_bytes(to_json(walk_of(person, take, **options)))
    return path


def results(folder="evaluation"):
    return json.loads(Path(folder, "results.json").read_text())


def sheet():
    with Path("evaluation/recordings.csv").open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def pooled(document, variant=""):
    scores = (s for s in document["scores"] if s["probe_view"] is None and s["variant"] == variant)
    return {(score["experiment"], score["method"]): score for score in scores}


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.addresses, self.text = set(), [], ""
        self.feed(Path(path).read_text("utf-8"))

    def handle_starttag(self, tag, attributes):
        self.tags |= {tag, *(name for name, _ in attributes)}
        self.addresses += [value for name, value in attributes if name in ("src", "href")]

    def handle_data(self, data):
        self.text += data


def test_a_study_like_the_papers_gets_every_experiment_and_file(command, write_csv):
    people = ["=1+1", "<script>alert(1)</script>", "[bold]Zoë[/x]"]
    views = {"front $x^$": 0, '"><img src=x onerror=y>': 40}
    rows = [
        (save(f"{p}-{angle}-{take}.json", p, take + angle, heading_deg=angle), people[p], view)
        for p, (view, angle), take in product(range(3), views.items(), range(2))
    ]
    Path("bad.csv").write_text("no recording")
    extra = [("bad.csv", people[0], "front $x^$"), rows[0], ("0-0-0.json", "", "")]
    write_csv("m.csv", ("path", "subject", "view"), *rows, *extra)

    code, output, errors = command("evaluate", "m.csv", *NAMBIAR)

    assert code == 0
    assert output.startswith("Recordings: 14. People: 3. Views: 2.")
    assert errors.count("warning:") == 3
    scores = pooled(results())
    assert [experiment for experiment, _ in scores] == ["same-view", "pseudo", "quasi", "full"]
    for score in scores.values():
        assert (score["probes"], score["refused"]["value"]) == (13, pytest.approx(1 / 13))
        assert score["rank_5"]["value"] == pytest.approx(12 / 13)
    assert len({score["variant"] for score in results()["scores"]}) == 3 + 42
    assert results()["open_set"][0]["misses_at_10_percent"]["value"] >= 1 / 13

    first, *_, refused, copy = sheet()
    assert first["subject"] == "'=1+1"
    assert 1 < float(first["height_m"]) < 2
    assert float(first["shoulder_right_y_deviation"]) > 0
    assert (bool(refused["refusal"]), refused["pseudo_nambiar_rank"]) == (True, "")
    assert copy["left_out"] == "It is the same walk as 0-0-0.json."
    firsts = sum(row["pseudo_nambiar_rank"] == "1" for row in sheet())
    assert firsts / 13 == pytest.approx(scores["pseudo", "nambiar"]["rank_1"]["value"])

    page = Page("evaluation/report.html")
    assert all(view in page.text for view in views)
    assert not page.tags & {"script", "link", "onerror"}
    assert len(page.addresses) > 10
    assert all(address.startswith("data:image/svg+xml") for address in page.addresses)


def test_silhouettes_are_evaluated_alike_and_k_and_m_are_swept(command, write_csv):
    paths = sorted(real_data("casia-b").glob("00[1-4]/*-nm-0[123]-*"))
    write_csv("m.csv", ("path", "subject"), *((path, path.parent.name) for path in paths))
    sweep = "--strips", "10,23", "--components", "2,5"

    code, output, _ = command("evaluate", "m.csv", "--method", "aei-ami", *sweep)

    assert code == 0
    assert re.search(r"K = 10 +K = 23", output)
    curves = {s["variant"]: s["cmc"] for s in results()["scores"] if s["probe_view"] is None}
    assert list(curves) == ["", "K=10 M=2", "K=10 M=5", "K=23 M=2", "K=23 M=5"]
    assert curves["K=23 M=5"] == curves[""]
    assert curves[""][0] > 0.5
    assert "K = 23" in Page("evaluation/report.html").text


@pytest.mark.parametrize(
    ("people", "takes", "experiments", "note"),
    [
        (2, 2, 1, "two views"),
        (3, 1, 0, "a person with two events"),
        (1, 2, 0, "two people"),
    ],
)
def test_a_small_design_gives_what_it_can_and_says_why(command, people, takes, experiments, note):
    for person, take in np.ndindex(people, takes):
        save(f"walks/p{person}/{take}.json", person, take)

    code, output, errors = command("evaluate", "walks/{subject}/{take}.json", "--json", *NAMBIAR)

    document = json.loads(output)
    assert (code, document) == (0, results())
    assert errors.startswith("Recordings:")
    assert len(pooled(document)) == experiments
    assert len(document["open_set"]) == (people > 1)
    assert note in " ".join(document["notes"])
    assert note in Page("evaluation/report.html").text


def test_other_directions_are_left_out_and_are_no_misses(command):
    for person, take in np.ndindex(2, 3):
        save(f"{person}_{take}.json", person, take, heading_deg=180 if take == 2 else 0)
    arguments = "evaluate", "{subject}_{take}.json", *NAMBIAR, "--direction"

    assert command(*arguments, "towards")[0] == 0

    assert [each["path"] for each in results()["left_out"]] == ["0_2.json", "1_2.json"]
    assert pooled(results())["same-view", "nambiar"]["probes"] == 4
    assert "No recording goes that way" in command(*arguments, "across")[2]


def test_nothing_is_replaced_unasked(command, write_csv):
    manifest = write_csv("recordings.csv", ("path", "subject"), (save("a.json", 1, 0), "a"))
    before = manifest.read_bytes()

    code, _, errors = command("evaluate", manifest, "--out", ".")

    assert (code, manifest.read_bytes()) == (1, before)
    assert "--overwrite" in errors
    assert [command("evaluate", manifest)[0] for _ in range(2)] == [0, 0]
    assert results("evaluation-2") == results()
    assert command("evaluate", manifest, "--out", "evaluation", "--overwrite")[0] == 0


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["gone.csv"], "cannot be opened"),
        (["."], "Give a pattern"),
        (["{view}.json"], "needs {subject}"),
        (["{subject}{take}.json"], "two fields touch"),
        (["{subject}.npy"], "No file matches"),
        (["{subject}.txt"], "No recording is usable"),
        (["{subject}.json", "--method", "aei-ami"], "can use none"),
        (["{subject}.json", "--strips", "10"], "recordings with silhouettes"),
        (["{subject}.json", "--strips", "ten"], "whole numbers"),
        (["{subject}.json", "--components", "11"], "M from 1"),
    ],
)
def test_a_wrong_call_names_its_cause_and_writes_nothing(command, arguments, cause):
    save("a.json", 1, 0)
    Path("a.txt").write_text("no recording")
    code, _, errors = command("evaluate", *arguments)
    assert (code, Path("evaluation").exists()) == (1, False)
    assert cause in errors.splitlines()[-1]


@pytest.mark.parametrize(
    ("pattern", "path", "labels"),
    [
        ("{subject}/{view}_{take}.csv", "007/left_diagonal_2.csv", ("007", "left_diagonal", "")),
        ("{subject}_{view}_{take}.csv", "p1_left_diagonal_2.csv", ("p1", "left_diagonal", "")),
        ("{subject}_{take}.csv", "ada_l_2.csv", ("ada_l", "", "")),
        ("./[a]/{subject}/{subject}-{event}*.c+v", "[a]/x/x-3.c+v", ("x", "", "3")),
    ],
)
def test_a_pattern_reads_labels_from_paths(command, pattern, path, labels):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).touch()
    assert [(row.subject, row.view, row.event) for row in rows_matching(pattern)] == [labels]


@pytest.mark.skipif(sys.platform != "linux", reason="Other systems allow only Unicode names.")
def test_labels_that_are_not_utf_8_stay_apart(command):
    for name in ("M\udcf6ller.csv", "M\udcfcller.csv"):
        Path(name).touch()
    subjects = [row.subject for row in rows_matching("{subject}.csv")]
    assert subjects == [r"M\udcf6ller", r"M\udcfcller"]


def test_a_repeated_field_must_repeat_its_text(command):
    Path("a-b.csv").touch()
    with pytest.raises(InvalidInputError, match="No file matches"):
        rows_matching("{subject}-{subject}.csv")
