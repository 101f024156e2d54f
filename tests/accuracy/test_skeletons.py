"""A quick part of `make accuracy`, on real recordings and through `gaitway identify`."""

import json

import pytest

from benchmarks.accuracy import __main__ as runner
from benchmarks.accuracy.figures import Figure
from tests.cli.conftest import command, write_csv  # noqa: F401
from tests.data import real_data


@pytest.fixture
def identify(command, write_csv):  # noqa: F811
    """Takes pairs of a path and its subject, and returns each probe's subject and result."""

    def run(enrolled, probes, method):
        gallery = write_csv("g.csv", ("path", "subject"), *enrolled)
        asked = write_csv("p.csv", ("path", "subject"), *probes)
        options = "--method", method, "--top", 1, "--json"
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


@pytest.mark.parametrize(("method", "least"), [("nambiar", 89.6), ("fused", 99)])
def test_kgbd_walk(identify, method, least):
    assert rank_1(identify(kgbd("[1-3]"), kgbd("[4-9]"), method)) >= least


@pytest.mark.parametrize(("method", "least"), [("nambiar", 85.5), ("fused", 98)])
def test_gist_full(identify, method, least):
    answers = []
    for sensor in range(1, 7):
        answers += identify(gist((1, 2, 3), sensor), gist(range(4, 11), f"[!{sensor}]"), method)
    assert len(answers) == 2100
    assert rank_1(answers) >= least


def test_kgbd_strangers(identify):
    enrolled = [(path, subject) for path, subject in kgbd("[1-3]") if int(subject[-1]) % 2]
    answers = identify(enrolled, sorted(set(kgbd("*")) - set(enrolled)), "fused")

    own = [(subject, result["subject"]) for subject, result in answers if int(subject[-1]) % 2]
    strangers = [result["subject"] for subject, result in answers if not int(subject[-1]) % 2]
    assert sum(named is not None for named in strangers) <= 0.03 * len(strangers)
    assert sum(named == subject for subject, named in own) >= 0.85 * len(own)
    assert sum(named not in (None, subject) for subject, named in own) <= 0.01 * len(own)


@pytest.mark.parametrize(
    ("bounds", "code"), [({"least": 90}, 0), ({"least": 90.1}, 1), ({"most": 3}, 1), ({}, 0)]
)
def test_a_missed_target_fails_the_run(monkeypatch, capsys, bounds, code):
    figures = [Figure("rank-1", "fused", 90, 10, **bounds)]
    monkeypatch.setattr(runner, "PROTOCOLS", {"made-up": lambda: figures})
    monkeypatch.setattr("sys.argv", ["accuracy"])
    assert runner.main() == capsys.readouterr().out.count("MISSED") == code
