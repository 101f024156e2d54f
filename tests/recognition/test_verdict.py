"""Fits, verdicts and help at enrolment, on real Kinect v2 walks."""

from dataclasses import replace
from functools import cache

import numpy as np
import pytest

from gaitway import Gallery, Method, Verdict, Walk, read_walks
from gaitway.recognition import (
    Cause,
    Enrolled,
    HeldWalk,
    Index,
    advice,
    fit,
    measure,
    measure_enrolled,
    model,
)
from gaitway.recognition.evidence import ImpostorModel, threshold
from gaitway.simulation import Person, simulate_walk
from gaitway.skeleton.trackers import SkeletonModel
from tests.data import real_data
from tests.recognition.helpers import fitted_on, index_with

SENSORS = (1, 3, 4, 6)


@cache
def taken(person, walk, sensor):
    name = f"human{person}_normal{walk}"
    [walk] = read_walks(real_data("gist") / name / f"{name}_SkeletonData{sensor}.csv")
    return walk.digest(), *measure_enrolled(walk)


def enrolled(people, walks=(1, 2, 3), name=str):
    found = [(name(p), taken(p, w, s)) for p in people for w in walks for s in SENSORS]
    return {
        Enrolled(subject, digest, signature.quality.kinds): (signature, samples)
        for subject, (digest, signature, samples) in found
    }


def index_of(walks, fitted=None, settled=()):
    return index_with(fitted_on(fitted or walks), walks, settled)


def held(person, walks=(1, 2, 3), sensors=SENSORS):
    return [HeldWalk(f"{w}-{s}", taken(person, w, s)[1]) for w in walks for s in sensors]


def probes(people, walks=(7, 8, 9, 10)):
    return [(str(p), taken(p, w, s)[1]) for p in people for w in walks for s in SENSORS]


def share_named(index, labelled, **options):
    return np.mean([index.match([p], **options).subject is not None for _, p in labelled])


@pytest.fixture(scope="module")
def six():
    return index_of(enrolled(range(1, 7)))


@pytest.mark.parametrize("method", [Method.FUSED, Method.NAMBIAR])
def test_a_result_is_sound(six, method):
    result = six.match([taken(3, 8, 3)[1]], method, top=4)
    distances = [candidate.distance for candidate in result.candidates]
    assert (result.verdict, result.subject, result.method) == (Verdict.MATCH, "3", method)
    assert result.evidence >= result.threshold
    assert len({candidate.subject for candidate in result.candidates}) == 4
    assert distances == sorted(distances)
    assert 0 <= distances[0] <= distances[-1] <= 1
    assert all(set(candidate.cues) == {"body", "gait"} for candidate in result.candidates)


@pytest.mark.parametrize("method", [Method.FUSED, Method.NAMBIAR])
def test_strangers_are_unknown_but_still_ranked(six, method):
    strangers = probes(range(7, 11))
    assert share_named(six, strangers, method=method) <= 0.03
    assert all(len(six.match([probe], method).candidates) == 6 for _, probe in strangers)


@pytest.mark.parametrize("method", [Method.FUSED, Method.NAMBIAR])
def test_several_strangers_passes_do_not_average_to_a_subject(six, method):
    crowds = [[taken(p, w, s)[1] for p in range(7, 11)] for w in range(1, 11) for s in SENSORS]
    assert {six.match(crowd, method).verdict for crowd in crowds} == {Verdict.UNKNOWN}


@pytest.mark.parametrize("claimed", [None, "3"])
def test_a_stranger_seldom_gets_the_name_of_whoever_passed_before(six, claimed):
    own = [taken(3, walk, 3)[1] for walk in (7, 8, 9)]
    assert six.match(own, claimed=claimed).subject == "3"
    results = [six.match([*own, other], claimed=claimed) for _, other in probes(range(7, 11))]
    refused = [result for result in results if result.subject is None]
    assert len(refused) >= 0.85 * len(results)
    assert {(r.verdict, r.candidates[0].subject) for r in refused} == {(Verdict.UNKNOWN, "3")}
    assert all("pass 4 of 4 is unlike" in result.reason for result in refused)


def test_a_stricter_false_alarm_rate_names_fewer(six):
    own = probes(range(1, 7))
    strict, usual = (share_named(six, own, false_alarm_rate=rate) for rate in (1e-6, 0.01))
    assert strict < usual
    assert usual > 0.8


def test_verifying_accepts_only_the_walker(six):
    probe = [taken(3, 8, 3)[1]]
    results = {claimed: six.match(probe, claimed=claimed) for claimed in "123456"}
    assert [result.subject for result in results.values()] == [None, None, "3", None, None, None]
    assert all([c.subject for c in r.candidates] == [claimed] for claimed, r in results.items())


@pytest.mark.parametrize("others", [[], [1, 3, 4, 6]])
@pytest.mark.parametrize(
    ("person", "twins_walks"), [(2, (4, 5, 6)), (5, (4, 5, 6)), (5, (1, 2, 3))]
)
def test_one_person_under_two_names_is_not_guessed_at(others, person, twins_walks):
    index = index_of(
        enrolled([person, *others]) | enrolled([person], twins_walks, lambda _: "twin")
    )
    results = [index.match([probe]) for _, probe in probes([person])]
    assert all({c.subject for c in r.candidates[:2]} == {str(person), "twin"} for r in results)
    assert [result.subject for result in results] == [None] * len(results)
    assert any("Another subject" in (result.reason or "") for result in results)
    assert not others or share_named(index, probes(others)) > 0.8


@pytest.mark.parametrize("fitted", [[1], [2, 3]])
def test_people_enrolled_since_the_fit_rank_at_once_and_name_no_stranger(fitted):
    index = index_of(enrolled(range(1, 7)), enrolled(fitted))
    newcomers = probes([4, 5, 6])
    assert np.mean([index.match([p]).candidates[0].subject == own for own, p in newcomers]) > 0.9
    assert share_named(index, probes(range(7, 11))) == 0


def test_before_the_first_fit_walks_are_ranked_but_nobody_is_named():
    index = index_with(None, enrolled([1, 2, 3]))
    result = index.match([taken(3, 8, 3)[1]])
    assert (result.verdict, result.candidates[0].subject) == (Verdict.UNKNOWN, "3")
    assert "first fit" in result.reason
    assert result.cause == Cause.UNSURE


def test_only_walks_of_the_same_kind_are_compared(six):
    skeletons = simulate_walk(Person.random(1), 0).skeletons
    other_sensor = measure(Walk(replace(skeletons, model=SkeletonModel.AZURE_KINECT)))
    result = six.match([other_sensor])
    assert (result.verdict, result.candidates, result.left_out) == (Verdict.UNKNOWN, (), 6)
    assert "nothing comparable" in result.reason
    assert result.cause == Cause.NO_GALLERY
    assert six.match([other_sensor], Method.AEI_AMI).verdict == Verdict.UNUSABLE


@pytest.mark.parametrize("method", [Method.FUSED, Method.NAMBIAR])
def test_passes_from_two_trackers_are_not_matched_together(method):
    walk = simulate_walk(Person(), 0)
    azure = Walk(replace(walk.skeletons, model=SkeletonModel.AZURE_KINECT))
    passes, index = [measure(walk), measure(azure)], Index()
    index.put([("ada", [HeldWalk("", each) for each in passes])])
    result = index.match(passes, method)
    assert (result.verdict, result.cause) == (Verdict.UNUSABLE, "mixed-trackers")
    assert "kinect-v2 and azure-kinect" in result.reason


def test_an_emptied_gallery_holds_nothing_comparable():
    index = index_of(enrolled([1], walks=[1]))
    index.remove("1")
    index.remove("nobody")
    assert "nothing comparable" in index.match([taken(1, 8, 3)[1]]).reason
    assert index.subjects_by_kind() == {}


def test_a_walk_filed_under_the_wrong_person_raises_doubts(six):
    walk = taken(3, 8, 3)[1]
    [wrong], [right] = six.doubts("5", [walk], held(5)), six.doubts("3", [walk], held(3))
    assert (wrong.looks_like, wrong.unlike_own_walks) == ("3", True)
    assert (right.looks_like, right.unlike_own_walks) == (None, False)


def test_a_doubt_at_enrolment_goes_by_the_sites_false_alarm_rate(six):
    walk = taken(3, 8, 3)[1]
    assert six.doubts("5", [walk], held(5), 1e-30)[0].looks_like is None


def test_strangers_are_called_so_and_subjects_are_not(six):
    def causes(labelled):
        return [six.match([probe]).cause for _, probe in labelled]

    assert causes(probes(range(7, 11))).count(Cause.STRANGER) > 0.7 * 64
    assert Cause.STRANGER not in causes(probes(range(1, 7)))


def test_a_scrap_of_a_subjects_walk_is_no_stranger(six):
    results = []
    for person in range(1, 7):
        name = f"human{person}_normal8"
        [walk] = read_walks(real_data("gist") / name / f"{name}_SkeletonData3.csv")
        results += [six.match([measure(Walk(walk.skeletons[n : n + 20]))]) for n in (0, 20, 40)]
    assert {result.cause for result in results} == {None, Cause.UNSURE}
    assert all(bool(result.reason) == bool(result.cause) for result in results)


def test_nobody_is_a_stranger_while_a_subject_cannot_be_compared():
    index, probe = index_of(enrolled([1, 2, 3])), [taken(7, 8, 3)[1]]
    assert index.match(probe).cause == Cause.STRANGER
    skeletons = replace(simulate_walk(Person(), 0).skeletons, model=SkeletonModel.AZURE_KINECT)
    index.put([("ada", [HeldWalk("", measure(Walk(skeletons)))])])
    assert index.match(probe).cause == Cause.UNSURE


def test_a_fit_is_bounded_and_the_same_in_any_order(monkeypatch):
    monkeypatch.setattr(model, "MOST_WALKS", 9)
    walks, loaded = enrolled([1, 2, 3]), []

    def load(walk):
        loaded.append(walk.subject)
        return walks[walk]

    assert fit(list(walks), load).to_bytes() == fit(list(walks)[::-1], walks.get).to_bytes()
    assert sorted(loaded) == ["1"] * 3 + ["2"] * 3 + ["3"] * 3


@pytest.mark.parametrize("subjects", [1, 30, 3_000])
def test_the_threshold_gives_the_false_alarm_rate_asked_for(subjects):
    """Against simulated strangers whose distances follow the tail exactly."""
    tail, random = ImpostorModel(distance=0.4, power=8), np.random.default_rng(0)
    nearest = random.beta(1, subjects, 200_000)
    distances = tail.distance * (nearest * 1000) ** (1 / tail.power)
    named = tail.evidence(distances) >= threshold(0.01, subjects)
    assert named.mean() == pytest.approx(0.01, rel=0.1)


def test_advice_asks_for_what_an_enrolment_lacks():
    def qualities(*headings_deg):
        walks = (
            simulate_walk(Person.random(1), 0, heading_deg=h, duration_s=4) for h in headings_deg
        )
        return [measure(walk).quality for walk in walks]

    assert "2 more" in advice(qualities(0))[0]
    assert advice(qualities(0, 0, 0)) == ["Enrol a walk away from the camera."]
    assert advice(qualities(0, 0, 180)) == []


@pytest.mark.parametrize("walks_each", [(1,), (1, 1), (2, 2), (1, 3), (1, 40), (1, 1, 1, 1, 9)])
def test_a_gallery_of_any_shape_fits(walks_each):
    gallery = Gallery()
    for person, walks in enumerate(walks_each):
        for seed in range(walks):
            gallery.enroll(str(person), simulate_walk(Person.random(person), seed))
    assert gallery.match(simulate_walk(Person.random(0), 0)).subject == "0"


def test_a_newcomers_second_walk_raises_no_doubt():
    index = index_of(enrolled([1, 2]))
    for person in range(3, 11):
        [doubts] = index.doubts(str(person), [taken(person, 2, 1)[1]], held(person, [1], [1]))
        assert not doubts.unlike_own_walks
    assert index.doubts("3", [taken(10, 2, 1)[1]], held(3, [1], [1]))[0].unlike_own_walks
