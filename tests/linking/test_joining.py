from dataclasses import replace

import numpy as np
import pytest

from gaitway import linking
from gaitway.linking.clustering import cluster
from gaitway.linking.odds import impostor_model, mixture_of
from gaitway.recognition.evidence import ImpostorModel
from tests.linking.crowd import index_of, seen


def joined(index, walk_id, **groups):
    def groups_of(ids):
        return {key: walks for key, walks in groups.items() if {walk_id, *ids} & set(walks)}

    return linking.join(index, walk_id, groups_of)


def test_a_walk_joins_its_own_visitor_and_no_other():
    assert joined(index_of(), "1-0", a=["1-1", "expired", "1-2"], b=["2-0"]) == ["a"]
    assert joined(index_of(), "1-0", b=["2-0", "2-1"], c=["3-0"]) == []


def test_a_walk_merges_the_fragments_of_one_person():
    assert sorted(joined(index_of(), "1-0", a=["1-1"], b=["1-2"])) == ["a", "b"]
    assert joined(index_of(), "1-0", own=["1-0", "1-1"], b=["1-2"]) == ["b"]


def test_one_alike_walk_does_not_decide_for_a_group_of_somebody_else():
    assert joined(index_of(), "1-0", a=["1-1", "2-0", "2-1", "2-2"]) == []
    assert joined(index_of(), "1-0", own=["1-0", "2-0", "2-1"], a=["1-1"]) == []


def test_a_walk_is_a_stray_only_among_held_walks_of_somebody_else():
    assert linking.is_stray(index_of(), "1-0", ["1-0", "2-0", "2-1"])
    assert not linking.is_stray(index_of(), "1-0", ["1-0", "1-1", "1-2", "2-0"])
    assert not linking.is_stray(index_of(), "1-0", ["1-0", "expired"])


def test_two_walks_in_one_picture_never_share_a_visitor():
    index = index_of(seen(1, 0, "a", 0, 3), seen(1, 1, "a", 2, 5), seen(1, 2, "a", 9, 12))

    assert joined(index, "1-0", a=["1-1", "1-2"]) == []
    # These are twins, and the third walk may be either's.
    assert joined(index, "1-2", a=["1-0"], b=["1-1"]) == []


def test_clusters_are_numbered_as_they_come_and_incomparable_walks_stay_apart():
    odds = np.array([[9, -1, 2, np.nan], [-1, 9, 0, 0.5], [2, 0, 9, -9], [np.nan, 0.5, -9, 9]])

    assert cluster(odds).tolist() == [0, 1, 0, 2]


def test_a_class_for_the_fit_takes_no_walk_that_one_of_its_own_doubts():
    odds = np.array([[9, 3, 2], [3, 9, 0], [2, 0, 9]])

    assert cluster(odds).tolist() == [0, 0, 0]
    assert cluster(odds, "complete").tolist() == [0, 0, 1]


@pytest.mark.parametrize(("true", "fitted"), [(8, 12), (18, 18)])
def test_a_steeper_tail_of_strangers_is_learnt_but_no_heavier_one(true, fitted):
    distances = np.random.default_rng(0).random(100_000) ** (1 / true)

    model = impostor_model(distances, 300, ImpostorModel(0.45, 12))

    assert model.power == pytest.approx(fitted, rel=0.03)
    assert np.mean(model.evidence(distances) > np.log10(4)) == pytest.approx(0.25, abs=0.01)


def test_strangers_alone_give_hardly_a_pair_and_returning_people_are_counted():
    random = np.random.default_rng(0)
    evidence, people = -np.log10(random.random((200, 200))), np.arange(200) // 4
    assert mixture_of(evidence).share * 200 * 199 / 2 < 5

    is_own = people[:, None] == people
    evidence[is_own] = random.normal(7, 2, is_own.sum())
    assert 0.8 < mixture_of(evidence).share / (3 / 199) < 1.2


def test_the_best_walks_are_long_from_every_camera_and_without_the_odd_one():
    door = [seen(1, take, "door") for take in (0, 1, 2, 7)]
    short, hall = seen(1, 8, "door", duration_s=1.2), replace(seen(1, 0, "hall"), id="hall")

    assert set(linking.best_walks([short, *door, hall])) == {each.id for each in (*door, hall)}
    assert set(linking.best_walks([*door[:2], seen(2, 0, "door")])) == {"1-0", "1-1"}
    assert linking.best_walks([]) == []
