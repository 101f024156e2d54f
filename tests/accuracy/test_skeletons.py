"""A part of `make accuracy`, on real recordings."""

import json

import pytest

from benchmarks.accuracy import __main__ as runner
from benchmarks.accuracy.figures import Figure
from tests.cli.conftest import command, write_csv  # noqa: F401
from tests.data import real_data


@pytest.fixture
def identify(command, write_csv):  # noqa: F811
    """Takes pairs of a path and its subject, and returns each probe's subject and result."""

    def run(enrolled, probes):
        gallery = write_csv("g.csv", ("path", "subject"), *enrolled)
        asked = write_csv("p.csv", ("path", "subject"), *probes)
        options = "--method", "nambiar", "--top", 1, "--json"
        output = command("identify", "--gallery", gallery, "--probes", asked, *options)[1]
        results = map(json.loads, output.splitlines())
        return [(subject, result) for (_, subject), result in zip(probes, results, strict=True)]

    return run


def rank_1(answers):
    firsts = [(subject, result["candidates"][:1]) for subject, result in answers]
    return 100 * sum(c["subject"] == subject for subject, cs in firsts for c in cs) / len(firsts)


def kgbd(walks):
    return [(path, path.parent.name) for path in sorted(real_data("kgbd").glob(f"*/{walks}.txt"))]


def gist(walks, sensors):
    paths = (p for w in walks for p in real_data("gist").glob(f"*_normal{w}/*Data{sensors}.csv"))
    return [(path, path.name.partition("_")[0]) for path in sorted(paths)]


@pytest.mark.slow
def test_nambiar_on_kgbd_walk_through_identify(identify):
    assert rank_1(identify(kgbd("[1-3]"), kgbd("[4-9]"))) >= 95


@pytest.mark.slow
def test_nambiar_on_gist_full_through_identify(identify):
    answers = []
    for sensor in range(1, 7):
        answers += identify(gist((1, 2, 3), sensor), gist(range(4, 11), f"[!{sensor}]"))
    assert len(answers) == 2100
    assert rank_1(answers) >= 85.5


@pytest.mark.slow
@pytest.mark.parametrize(
    ("data", "names"),
    [
        ("kgbd", ["kgbd-walk", "kgbd-2s", "kgbd-strangers", "kgbd-strangers-2s", "kgbd-passes"]),
        ("gist", ["gist-full", "gist-changed"]),
    ],
    ids=["kgbd", "gist"],
)
def test_the_protocols_meet_their_targets(data, names):
    real_data(data)
    figures = [(name, figure) for name in names for figure in runner.PROTOCOLS[name]()]
    assert {name for name, figure in figures if figure.least} == set(names)
    assert [(name, figure) for name, figure in figures if not figure.is_met] == []


@pytest.mark.parametrize(
    ("bounds", "code"), [({"least": 90}, 0), ({"least": 90.1}, 1), ({"most": 3}, 1), ({}, 0)]
)
def test_a_missed_target_fails_the_run(monkeypatch, capsys, bounds, code):
    figures = [Figure("rank-1", "fused", 90, 10, **bounds)]
    monkeypatch.setattr(runner, "PROTOCOLS", {"made-up": lambda: figures})
    monkeypatch.setattr("sys.argv", ["accuracy", "made-up"])
    assert runner.main() == capsys.readouterr().out.count("MISSED") == code
