"""A third of CASIA-B's people with bags and coats, so that a loss of accuracy fails a test."""

import pytest

from benchmarks.accuracy.figures import Verdicts, gallery_of, rank_1
from benchmarks.accuracy.silhouettes import take_of
from gaitway import Method
from tests.data import real_data

pytestmark = pytest.mark.slow

ENROLLED = range(31, 56)
STRANGERS = range(56, 76)


@pytest.fixture(scope="module")
def takes():
    folders = [real_data("casia-b") / f"{person:03}" for person in (*ENROLLED, *STRANGERS)]
    return [take_of(path) for folder in folders for path in sorted(folder.iterdir())]


def chosen(takes, people, dress, walks=range(1, 7)):
    own = [take for take in takes if take.person in people and take.dress == dress]
    return [(str(take.person), take.whole) for take in own if take.walk in walks]


@pytest.fixture(scope="module")
def gallery(takes):
    return gallery_of(chosen(takes, ENROLLED, "nm", (1, 2, 3, 4)))


def test_people_are_found_through_bags_and_coats_and_strangers_are_not(takes, gallery):
    normal = chosen(takes, ENROLLED, "nm", (5, 6))

    def percent(probes, method=Method.FUSED):
        return rank_1([(gallery, probes)], method).percent

    assert percent(normal) >= 98
    assert percent(chosen(takes, ENROLLED, "bg")) >= 98
    assert percent(chosen(takes, ENROLLED, "cl")) >= 93
    assert percent(normal, Method.AEI_AMI) >= 86
    verdicts = Verdicts(Method.FUSED).ask(gallery, normal, chosen(takes, STRANGERS, "nm"))
    assert [figure for figure in verdicts.figures(90) if not figure.is_met] == []


def test_a_subject_in_a_coat_is_seldom_called_a_stranger(takes, gallery):
    verdicts = Verdicts(Method.FUSED).ask(gallery, chosen(takes, ENROLLED, "cl"))

    assert sum(verdicts.subjects_called_so) <= 1


def test_strangers_are_not_named_at_a_camera_that_only_one_enrolled_walk_names(takes):
    """So it is on a site that has just been upgraded."""
    people = ENROLLED[:10]
    named = [(subject, walk.at("hall")) for subject, walk in chosen(takes, people[:1], "nm", [4])]
    gallery = gallery_of(chosen(takes, people, "nm", (1, 2, 3)) + named)
    own, strangers = (
        [(subject, walk.at("hall")) for subject, walk in chosen(takes, each, "nm", (5, 6))]
        for each in (people, [*ENROLLED[10:], *STRANGERS])
    )

    verdicts = Verdicts(Method.FUSED).ask(gallery, own, strangers)

    assert [figure for figure in verdicts.figures(85) if not figure.is_met] == []
