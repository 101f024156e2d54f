"""On simulated walkers, which show that the parts work together and nothing about accuracy."""

from dataclasses import replace
from functools import cache

import numpy as np
import pytest

from gaitway.errors import InvalidInputError
from gaitway.recognition import Enrolled, Method, Model, Verdict, fit, measure, measure_enrolled
from gaitway.recognition.silhouettes.aei_ami import adaptive_distances, spec
from gaitway.simulation import Person, simulate_walk
from gaitway.simulation.masks import with_masks
from gaitway.walk import Masks, Walk
from tests.recognition.helpers import fitted_on, index_with

METHODS = [Method.FUSED, Method.AEI_AMI]


@cache
def walk_of(person, take, kinds="masks", heading_deg=90):
    walk = simulate_walk(
        Person.random(person), take, heading_deg=heading_deg, distance_m=4, duration_s=2, noise=0.5
    )
    walk = with_masks(walk, girth=np.random.default_rng(person).uniform(0.8, 1.25))
    return {"masks": Walk(masks=walk.masks), "skeletons": Walk(walk.skeletons), "both": walk}[kinds]


@cache
def stored(walk):
    return measure_enrolled(walk)


def index_of(kinds_by_person, takes=(0, 1), fitted=True):
    walks = {}
    for person, kinds in kinds_by_person.items():
        for walk in (walk_of(person, take, kinds) for take in takes):
            walks[Enrolled(str(person), walk.digest(), stored(walk)[0].quality.kinds)] = stored(
                walk
            )
    return index_with(fitted_on(walks) if fitted else None, walks)


def match(index, walk, *options):
    return index.match([measure(walk)], *options)


@pytest.fixture(scope="module")
def six():
    return index_of(dict.fromkeys(range(6), "masks"))


@pytest.mark.parametrize("method", METHODS)
def test_before_any_fit_walks_are_ranked_and_nobody_is_named(method):
    index = index_of(dict.fromkeys(range(6), "masks"), fitted=False)

    result = match(index, walk_of(3, 0), method)

    assert (result.verdict, result.candidates[0].subject) == (Verdict.UNKNOWN, "3")


def test_one_subject_with_one_walk_is_told_from_strangers():
    index = index_of({0: "masks"}, takes=[0])

    assert match(index, walk_of(0, 1)).subject == "0"
    assert {match(index, walk_of(other, 0)).verdict for other in range(1, 6)} == {Verdict.UNKNOWN}


def test_the_way_back_matches_the_way_there(six):
    for person in range(6):
        result = match(six, walk_of(person, 2, heading_deg=270))
        assert result.candidates[0].subject == str(person)
        assert result.candidates[0].cues.keys() == {"upper-body", "legs", "shape"}


@pytest.mark.parametrize("method", METHODS)
def test_a_removed_subject_leaves_the_others_as_they_were(method):
    index = index_of(dict.fromkeys(range(4), "masks"))
    index.remove("1")

    for person in (0, 2, 3):
        candidates = match(index, walk_of(person, 0), method).candidates
        assert candidates[0].subject == str(person)
        assert {candidate.subject for candidate in candidates} == {"0", "2", "3"}


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("gone", [0, 1, 3])
def test_a_removed_subject_might_never_have_been_enrolled(method, gone):
    index = index_of(dict.fromkeys(range(4), "masks"), fitted=False)
    index.remove(str(gone))
    without = index_of(dict.fromkeys({0, 1, 2, 3} - {gone}, "masks"), fitted=False)

    for person in range(4):
        found, expected = (match(each, walk_of(person, 2), method) for each in (index, without))
        assert found == expected
        assert len(found.candidates) == 3


@pytest.mark.parametrize("method", Method)
@pytest.mark.parametrize("kinds", ["masks", "skeletons", "both"])
def test_a_probe_measured_for_one_method_gets_the_same_answer(method, kinds):
    index = index_of(dict.fromkeys(range(3), "both"), fitted=False)
    walk = walk_of(1, 5, kinds)

    assert index.match([measure(walk, [method])], method) == match(index, walk, method)


def test_a_walk_with_both_is_ranked_on_both_and_either_alone_finds_it():
    index = index_of(dict.fromkeys(range(6), "both"))
    cues = {"skeletons": {"body", "gait"}, "masks": {"upper-body", "legs", "shape"}}
    cues["both"] = cues["skeletons"] | cues["masks"]

    for kinds, expected in cues.items():
        first = match(index, walk_of(2, 5, kinds)).candidates[0]
        assert (first.subject, first.cues.keys()) == ("2", expected)


@pytest.mark.parametrize("lone", ["masks", "skeletons"])
def test_having_fewer_cues_is_no_advantage(lone):
    """The only subject with masks is the nearest by masks, whoever walks."""
    others = "skeletons" if lone == "masks" else "masks"
    index = index_of({0: lone} | dict.fromkeys(range(1, 6), others))

    for person in range(6):
        result = match(index, walk_of(person, 5, "both"))
        assert (result.candidates[0].subject, result.left_out) == (str(person), 0)
    assert match(index, walk_of(1, 5, others)).left_out == 1


def test_useless_masks_do_not_spoil_a_good_skeleton():
    walk = walk_of(0, 0, "both")
    blank = Masks(walk.masks.times_s, 0 * walk.masks.images, 0 * walk.masks.boxes_px)

    assert measure(replace(walk, masks=blank)).quality.kinds == ("kinect-v2",)


def paper_totals(distances):
    """Section 3.3 of the paper as it is written, for (subjects, walks, strips)."""
    kept = distances.copy()
    for strip in range(distances.shape[2]):
        threshold = distances[:, :, strip].mean(axis=1).min()
        for subject, own in enumerate(distances[:, :, strip]):
            if not (own <= threshold).any():
                kept[subject, :, strip] = distances.max()
    return kept.sum(axis=2)


@pytest.mark.parametrize("walks", [1, 3])
def test_the_matching_weights_are_the_paper_s(walks):
    distances = np.random.default_rng(walks).exponential(size=(9, walks, 23))

    totals = adaptive_distances(distances.reshape(-1, 23).T, np.arange(9).repeat(walks))

    np.testing.assert_allclose(totals, paper_totals(distances).ravel())
    assert np.ptp(totals) > 0


@pytest.mark.parametrize(("strips", "components"), [(0, 5), (65, 5), (23, 0), (23, 11)])
def test_impossible_parameters_are_refused(strips, components):
    with pytest.raises(InvalidInputError, match="K runs from"):
        spec(strips, components)


def test_k_and_m_travel_with_the_model():
    walks = {Enrolled(str(n), str(n), ("silhouette",)): stored(walk_of(n, 0)) for n in range(5)}
    distances = set()
    for strips, components in ((10, 5), (30, 5), (30, 2)):
        specs = {Method.AEI_AMI: spec(strips, components)}
        model = fit(list(walks), walks.__getitem__, [Method.AEI_AMI], specs=specs)
        index = index_with(Model.from_bytes(model.to_bytes()), walks)
        first, second, *_ = match(index, walk_of(3, 1), Method.AEI_AMI).candidates
        assert first.subject == "3"
        distances.add(second.distance)
    assert len(distances) == 3
