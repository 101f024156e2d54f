import csv
import json
from pathlib import Path

import pytest

from tests.cli.test_evaluate import NAMBIAR, Page, pooled, results, save, sheet

SPLIT = ("evaluate", "--gallery", "g.csv", "--probes", "p.csv", *NAMBIAR)
PEOPLE = ["=1+1", "path", "Zoë", "stranger"]
HEADER = ("path", "subject")


def rows(people, take):
    return [(save(f"{p}-{take}.json", p, take), PEOPLE[p]) for p in people]


def test_a_split_is_ranked_as_identify_ranks_it_and_its_distances_are_written(command, write_csv):
    write_csv("g.csv", HEADER, *rows(range(3), 0), *rows(range(3), 1))
    Path("copy.json").write_bytes(Path("1-0.json").read_bytes())
    others = [("copy.json", PEOPLE[1]), ("missing.json", PEOPLE[0])]
    write_csv("p.csv", HEADER, *rows(range(4), 2), *others)

    code, output, errors = command(*SPLIT)

    assert code == 0
    assert "copy.json is left out. This probe is also in the gallery, as 1-0.json." in errors
    assert "1 of 5 probes are of people who are not in the gallery, such as stranger" in output
    assert "also in the gallery, as 1-0.json" in Page("evaluation/report.html").text
    [(name, score)] = pooled(results()).items()
    assert (name, score["probes"], score["rank_1"]["value"]) == (("split", "nambiar"), 4, 0.75)
    [open_set] = results()["open_set"]
    assert (open_set["stranger_probes"], open_set["enrolled_probes"]) == (1, 4)
    assert [row["role"] for row in sheet()] == ["gallery"] * 6 + ["probe"] * 6

    with Path("evaluation/distances.csv").open(encoding="utf-8-sig", newline="") as file:
        header, *lines = csv.reader(file)
    assert header == ["path", "subject", "method", "'=1+1", "Zoë", "path"]
    assert lines[-1] == ["missing.json", "'=1+1", "nambiar", "", "", ""]
    identified = command("identify", *SPLIT[1:], "--json")[1].splitlines()
    for line, result in zip(lines[:4], map(json.loads, identified), strict=False):
        found = {each["subject"]: each["distance"] for each in result["candidates"]}
        assert line[0] == result["probe"]
        assert list(map(float, line[3:])) == pytest.approx(
            [found[s] for s in sorted(found)], abs=1e-5
        )


def test_overwriting_a_split_leaves_none_of_its_distances(command, write_csv):
    write_csv("g.csv", HEADER, *rows(range(2), 0), *rows(range(2), 1))
    (stale := Path("distances.csv")).touch()
    unsplit = ("evaluate", "g.csv", *NAMBIAR, "--out", ".")
    assert (command(*unsplit)[0], stale.exists()) == (0, True)
    assert (command(*unsplit, "--overwrite")[0], stale.exists()) == (0, False)


def test_a_probe_does_not_meet_its_own_event_in_the_gallery(command, write_csv):
    first, second, probes = rows(range(2), 0), rows([0], 1), rows(range(2), 2)
    events = [(*row, "a") for row in first] + [(*row, "b") for row in second]
    write_csv("g.csv", (*HEADER, "event"), *events)
    write_csv("p.csv", (*HEADER, "event"), *((*row, "a") for row in probes))
    assert command(*SPLIT)[0] == 0
    assert pooled(results())["split", "nambiar"]["probes"] == 1
    assert "gallery: 2. Each is matched without that event; 1 have" in " ".join(results()["notes"])


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((), "or else both --gallery and --probes"),
        (("--gallery", "g.csv"), "or else both"),
        (("g.csv", "--probes", "g.csv"), "or else both"),
        (("--gallery", "g.csv", "--probes", "g.csv"), "No probe is left. The first is 0-0.json"),
    ],
)
def test_a_split_that_is_none_is_refused(command, write_csv, arguments, message):
    write_csv("g.csv", HEADER, *rows([0], 0))
    code, _, errors = command("evaluate", *arguments)
    assert (code, message in errors, Path("evaluation").exists()) == (1, True, False)
