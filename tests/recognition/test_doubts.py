"""A subject who holds two people's walks is doubted, and draws no strangers."""

from functools import cache

import numpy as np
import pytest

from gaitway import Gallery, Walk, read_walks
from gaitway.errors import SeveralPeopleError
from gaitway.gallery import measure_file
from gaitway.recognition import Cause, Enrolled, measure_enrolled, model
from gaitway.recognition.grouping import doubted_groups, group_alike
from gaitway.recognition.views import View, alike_views
from gaitway.simulation import Person, simulate_walk
from gaitway.simulation.masks import with_masks
from tests.data import real_data
from tests.recognition.helpers import fitted_on, index_with


@cache
def gist(person, walk, sensor=1):
    name = f"human{person}_normal{walk}"
    return measure_file(real_data("gist") / name / f"{name}_SkeletonData{sensor}.csv")


def named(gallery, people, walks=range(2, 11)):
    return [gallery.match(gist(person, walk)).subject for person in people for walk in walks]


def test_two_people_under_one_id_raise_a_doubt_and_draw_no_strangers():
    gallery, others = Gallery(), [1, 2, 3, 4, 5, 8, 9, 10]
    gallery.enroll("bo", gist(6, 1))
    assert gallery.doubt("bo") is None
    gallery.enroll("bo", gist(7, 1))

    groups = {(gist(person, 1).passes[0].digest,) for person in (6, 7)}
    assert set(gallery.doubt("bo").groups) == groups
    assert set(named(gallery, [6, 7, *others])) == {None}
    assert gallery.match(gist(6, 2)).cause == Cause.UNSURE

    gallery.settle("bo")
    assert gallery.doubt("bo") is None
    assert named(gallery, others).count("bo") <= 1
    assert "bo" in named(gallery, [6])


def test_one_misfiled_walk_gives_nobody_the_name_and_the_subject_keeps_it():
    gallery = Gallery()
    for person, walk in ((6, 1), (6, 2), (6, 3), (7, 1)):
        gallery.enroll("bo", gist(person, walk))

    assert list(map(len, gallery.doubt("bo").groups)) == [3, 1]
    assert set(named(gallery, [6], range(4, 11))) == {"bo"}
    assert set(named(gallery, [7], range(1, 11))) == {None}


def test_a_walk_that_is_added_after_settling_is_doubted_afresh():
    gallery = Gallery()
    gallery.enroll("bo", gist(6, 1))
    gallery.settle("bo")
    for walk in (1, 2, 3):
        gallery.enroll("bo", gist(7, walk))

    assert gallery.doubt("bo")
    assert set(named(gallery, [7], range(4, 8))) == {None}


def test_the_passes_of_two_real_people_in_one_recording_are_refused_and_listed(monkeypatch):
    first, second = (
        read_walks(real_data("kth") / f"person0{n}_walking_d1_uncomp.avi") for n in (1, 2)
    )
    gallery = Gallery()
    monkeypatch.setattr(
        "gaitway.gallery.measuring.read_walks", {"one": second, "two": first + second}.get
    )

    with pytest.raises(SeveralPeopleError, match="1,2,3,4; 5,6,7,8"):
        gallery.enroll("bo", "two")
    assert gallery.subjects == []
    assert len(gallery.enroll("bo", "one")) == 4


def test_subjects_beyond_those_that_a_fit_sees_get_the_same_care(monkeypatch):
    """Simulated people, of whom the fit sees 20. Each is tried with and without a twin."""
    monkeypatch.setattr(model, "MOST_SUBJECTS", 20)

    def walks_of(subject, people_and_takes):
        walks = (simulate_walk(Person.random(p), take) for p, take in people_and_takes)
        return {Enrolled(subject, w.digest(), ("kinect-v2",)): measure_enrolled(w) for w in walks}

    sound = {}
    for person in range(40):
        sound |= walks_of(str(person), [(person, take) for take in range(3)])
    fitted = fitted_on(sound)
    probes = [[measure_enrolled(simulate_walk(Person.random(p), 9))[0]] for p in range(40)]
    index = index_with(fitted, sound)
    assert fitted.fits["kinect-v2"].unlike_from
    assert index.doubted() == []
    assert sum(index.match(probe).subject == str(p) for p, probe in enumerate(probes)) >= 36

    twins = walks_of("mixed", [(50, 0), (50, 1), (51, 0), (51, 1)])
    for person in range(40):
        twins |= walks_of(f"twin {person}", [(person, take) for take in (4, 5, 6)])
    index = index_with(fitted, sound | twins)
    assert index.doubted() == ["mixed"]
    assert {index.match(probe).subject for probe in probes} == {None}


def test_masks_from_the_front_and_the_side_raise_no_doubt_and_rule_out_no_other_view():
    def masks(person, take, heading_deg):
        walk = simulate_walk(Person.random(person), take, heading_deg=heading_deg, distance_m=4)
        return Walk(masks=with_masks(walk).masks)

    gallery = Gallery()
    gallery.enroll("ada", [masks(1, 0, 90), masks(1, 1, 0)])
    gallery.enroll("bob", [masks(2, 0, 90), masks(2, 1, 90)])

    assert gallery.doubt("ada") is None
    assert gallery.match(masks(2, 2, 0)).candidates[0].subject == "bob"
    assert gallery.match(masks(5, 0, 0)).cause == Cause.UNSURE


@pytest.mark.parametrize("seed", range(20))
def test_at_most_one_group_of_a_view_gives_the_name_until_the_walks_are_settled(seed):
    random = np.random.default_rng(seed)
    places = random.integers(4, size=8) * 3 + random.random(8)
    groups = group_alike(abs(places[:, None] - places))
    views = alike_views([View(None, random.choice([90, None])) for _ in groups])

    assert ((groups[:, None] == groups) == (places[:, None] // 3 == places // 3)).all()
    trusted = set(groups) - doubted_groups(groups, views, [False] * 8)
    assert trusted == {group for group in groups if (groups == group).sum() > 4}
    assert doubted_groups(groups, views, [True] * 8) == set()
