from dataclasses import replace

import numpy as np
import pytest

from gaitway import linking
from gaitway.recognition.search import load_kernels
from tests.linking.crowd import PEOPLE, TAKES, index_of, model, pass_of, seen


def sure(found):
    return {each.id for each in found if each.same > 0.5}


def test_a_search_puts_the_same_person_first_with_a_high_chance():
    found = index_of().similar("2-0", 20)

    assert sure(found) == sure(found[:2]) == {"2-1", "2-2"}
    assert len(found) == 8
    assert [each.same for each in found] == sorted((each.same for each in found), reverse=True)
    assert found[1].evidence > 3 > found[2].evidence >= 0


def test_walks_that_the_fit_never_saw_are_told_apart_too():
    index = index_of()

    assert sure(index.search([pass_of(2, 7).signature], 5)) == {"2-0", "2-1", "2-2"}
    assert sure(index.search([pass_of(9, 0).signature], 5)) == set()


def test_a_newcomer_is_hardly_ever_taken_for_somebody_whom_the_fit_has_seen():
    """Scaled by how near the fit's own people come to each other, a tenth of newcomers were."""
    index = index_of()
    evidence = [
        each.evidence
        for person in range(10, 40)
        for each in index.search([pass_of(person, 0).signature], 9)
    ]

    assert np.mean(np.array(evidence) > 2) < 0.05


def test_a_walk_from_the_same_picture_is_never_similar():
    index = index_of(seen(1, 0, "a", 0, 3), seen(1, 1, "a", 2, 5), seen(1, 2, "b", 0, 3))

    assert [each.id for each in index.similar("1-0", 5)] == ["1-2"]


def test_the_oldest_walks_make_room_and_a_repeated_id_is_replaced():
    index = index_of(most=4)
    index.put([replace(seen(2, 0), id="3-0")])
    index.remove(["3-2", "never held"])

    assert list(index) == ["2-2", "3-1", "3-0"]
    assert sure(index.similar("2-2", 5)) == {"3-0"}


def test_the_chance_falls_as_more_walks_are_held():
    index = index_of()
    before = index.odds(["1-0"], ["1-1"])
    index.put(replace(seen(3, 0), id=str(n)) for n in range(891))

    assert (before - index.odds(["1-0"], ["1-1"])).item() == pytest.approx(2, abs=0.2)


def test_the_quick_search_finds_what_scoring_every_walk_does(monkeypatch):
    random, index = np.random.default_rng(0), index_of()
    [(kind, part)] = pass_of(1, 0).signature.parts.items()
    parts = [pass_of(p, t).signature.parts[kind].features for p in PEOPLE for t in TAKES]
    for n in range(300):
        shares = random.dirichlet([0.3] * len(parts))
        mixed = {cue: shares @ [each[cue] for each in parts] for cue in ("body", "gait")}
        signature = replace(pass_of(1, 0).signature, parts={kind: replace(part, features=mixed)})
        index.put([linking.Seen(str(n), signature)])
    index.remove(map(str, range(0, 300, 3)))
    ids = list(index)[9::20]
    plain = [{each.id for each in index.similar(walk_id, 5)} for walk_id in ids]

    load_kernels().result()
    monkeypatch.setattr("gaitway.recognition.search.SHORTLIST_FROM_ROWS", 0)
    assert [{each.id for each in index.similar(walk_id, 5)} for walk_id in ids] == plain


def test_a_fit_hangs_on_neither_order_nor_ids_nor_repeats():
    passes = [pass_of(person, take) for person in PEOPLE for take in TAKES]
    again = linking.LinkIndex(
        linking.fit(replace(each, digest=str(n)) for n, each in enumerate(passes[::-1] * 2))
    )
    again.put(seen(person, take) for person in PEOPLE for take in TAKES)

    assert again.similar("1-0", 8) == index_of().similar("1-0", 8)


def test_a_fit_loads_only_the_first_walks_and_says_which(monkeypatch):
    monkeypatch.setattr(linking.model, "MOST_FITTED", 1)
    fitted = linking.fit([pass_of(1, 0), replace(pass_of(1, 1), samples=pytest.fail)])

    assert fitted.seen == {"1-0"}


def test_a_fit_is_outgrown_by_more_walks_or_a_kind_that_it_lacks():
    index, empty = index_of(), linking.fit([])
    assert not model().is_outgrown(index)
    index.put([seen(1, 7), seen(2, 7)])
    assert model().is_outgrown(index)

    unfitted = linking.LinkIndex(empty)
    assert not empty.is_outgrown(unfitted)
    unfitted.put([seen(1, 0), seen(1, 1)])
    assert empty.is_outgrown(unfitted)
    assert unfitted.similar("1-0", 5) == []
