"""The tables and their kernels, against the plain formulas."""

from dataclasses import replace

import numpy as np
import pytest
from gaitway.recognition.search.roster import Roster
from gaitway.recognition.search.templates import Embedding, TemplateTable

from gaitway.recognition.fusion import anchored, rank
from gaitway.recognition.search.storage import SHORTLIST_FROM_ROWS
from gaitway.recognition.skeletons.nambiar import NambiarTable

BLOCKS, WEIGHTS = (13, 32), {"first": 0.4, "second": 0.6}


def min_max(distances):
    spans = np.ptp(distances, axis=0)
    return (distances - distances.min(axis=0)) / np.where(spans > 1e-6, spans, np.inf)


def plain_nambiar(walks, probe):
    """Equations 6 to 9 of the paper."""
    gaps = np.array([vector for _, vector in walks], float) - probe
    distances = np.hstack([abs(gaps[:, :10]), np.hypot(gaps[:, 10:42], gaps[:, 42:])])
    best = {}
    for (subject, _), total in zip(walks, min_max(distances).mean(axis=1), strict=True):
        best[subject] = min(best.get(subject, np.inf), total)
    return best


def unit_blocks(vectors):
    blocks = np.split(np.asarray(vectors, float), BLOCKS[:1], axis=-1)
    return np.concatenate([b / np.linalg.norm(b, axis=-1, keepdims=True) for b in blocks], axis=-1)


def plain_fused(walks, probe):
    sums = {}
    for (subject, _), vector in zip(walks, unit_blocks([v for _, v in walks]), strict=True):
        sums[subject] = sums.get(subject, 0) + vector
    products = unit_blocks(list(sums.values())) * unit_blocks(probe)
    distances = 1 - np.add.reduceat(products, [0, BLOCKS[0]], axis=1)
    return dict(zip(sums, min_max(distances) @ list(WEIGHTS.values()), strict=True))


def template_table(weights=WEIGHTS, cues=lambda cosines: 1 - cosines):
    def embed(walks):
        return np.array([walk["paper"] for walk in walks])

    return TemplateTable(Embedding(BLOCKS, embed, weights, cues))


METHODS = pytest.mark.parametrize(
    ("make", "plain", "width"),
    [(NambiarTable, plain_nambiar, 74), (template_table, plain_fused, sum(BLOCKS))],
    ids=["nambiar", "fused"],
)


def filled(make, walks):
    table = make()
    for part in (walks[:7], walks[7:]):
        if part:
            table.add([subject for subject, _ in part], [{"paper": vector} for _, vector in part])
    return table


def ranked(table, probe, top=10, claimed=None):
    candidates = rank([table.compare([{"paper": probe}], top, claimed)], top, claimed)
    return {candidate.subject: candidate.distance for candidate in candidates}


def random_walks(random, subjects, width):
    """Columns of very different sizes, with outliers and one that never varies."""
    people = random.standard_t(4, (subjects, width)) * random.lognormal(0, 1, width)
    owners = np.append(np.arange(subjects), random.integers(subjects, size=subjects))
    vectors = (people[owners] * random.normal(1, 0.1, (len(owners), width))).astype(np.float32)
    vectors[:, 3] = 0.5
    return [(f"s{owner}", vector) for owner, vector in zip(owners, vectors, strict=True)]


@METHODS
@pytest.mark.parametrize("subjects", [3, 40, 2 * SHORTLIST_FROM_ROWS + 77])
def test_ranks_as_the_plain_formula_does_also_after_deletions(make, plain, width, subjects):
    random = np.random.default_rng(subjects)
    walks = random_walks(random, subjects, width)
    table = filled(make, walks)
    for _ in range(4):
        probe = walks[random.integers(len(walks))][1] + random.normal(0, 0.3, width).astype("f4")
        distances = plain(walks, probe)
        nearest = sorted(distances, key=distances.get)
        found = ranked(table, probe)
        assert list(found) == nearest[:10]
        assert found == pytest.approx({each: distances[each] for each in found}, abs=1e-5)
        middle = nearest[len(nearest) // 2]
        assert ranked(table, probe, 1, middle) == pytest.approx(
            {middle: distances[middle]}, abs=1e-5
        )

        # The nearest and the farthest hold the ends of the ranges.
        gone = {nearest[0], nearest[-1]} if len(nearest) > 3 else set()
        for subject in gone:
            table.remove(subject)
        walks = [walk for walk in walks if walk[0] not in gone]


@METHODS
@pytest.mark.parametrize("subjects", [30, SHORTLIST_FROM_ROWS + 500])
def test_ties_go_by_id(make, plain, width, subjects):
    walks = random_walks(np.random.default_rng(1), subjects, width)
    twin = np.linspace(-1, 1, width, dtype=np.float32)
    twins = [(f"twin-{number:02}", twin) for number in range(15)]
    table = filled(make, [*twins[8:], *walks, *twins[7::-1]])
    assert list(ranked(table, twin, 5)) == [subject for subject, _ in twins[:5]]


@METHODS
@pytest.mark.parametrize("subjects", [1, SHORTLIST_FROM_ROWS + 1])
def test_a_gallery_whose_walks_are_all_alike_is_at_distance_0(make, plain, width, subjects):
    table = filled(make, [(f"s{n:04}", np.ones(width, np.float32)) for n in range(subjects)])
    found = ranked(table, np.arange(width, dtype=np.float32), top=3)
    assert found == {f"s{n:04}": 0 for n in range(min(subjects, 3))}


def test_cues_that_stop_at_1_still_give_a_short_list_and_the_same_ranking():
    random = np.random.default_rng(2)
    walks = random_walks(random, 2 * SHORTLIST_FROM_ROWS, sum(BLOCKS))
    table = filled(lambda: template_table(cues=lambda cosines: 1 - cosines.clip(0) ** 2), walks)
    for _, probe in walks[:5]:
        everybody, few = (table.compare([{"paper": probe}], top, None) for top in (None, 10))
        assert np.mean(everybody.cues == 1) > 0.3
        assert len(few.subjects) < 200
        assert_alike(rank([few], 10, None), rank([everybody], 10, None))


def assert_alike(found, expected):
    assert [each.subject for each in found] == [each.subject for each in expected]
    assert [c.distance for c in found] == pytest.approx([c.distance for c in expected], abs=1e-5)


@pytest.mark.parametrize(
    ("with_masks", "anchor"), [(1, None), (0.999, 0.3), (0.5, 0.3), (0.002, 0.01)]
)
def test_two_kinds_together_rank_as_comparing_with_everybody_does(with_masks, anchor):
    random, roster = np.random.default_rng(3), Roster()
    tables = {"bones": template_table(), "masks": template_table({"third": 0.5, "fourth": 0.5})}
    names = [f"s{number}" for number in range(2 * SHORTLIST_FROM_ROWS)]

    def enrol(kind, subjects):
        subjects = random.permutation(subjects).tolist()
        roster.add(kind, subjects)
        tables[kind].add(subjects, [walk() for _ in subjects])

    def walk():
        return {"paper": random.normal(size=sum(BLOCKS)).astype(np.float32)}

    def ranked_on(comparisons, claimed):
        stretched = [replace(each, ranges=anchored(each.ranges, anchor)) for each in comparisons]
        return rank(stretched, 10, claimed)

    for kind, share in {"bones": 1, "masks": with_masks}.items():
        roster.follow(kind, tables[kind])
        enrol(kind, names[: int(share * len(names))])
    for claimed in (None, "s5", None, names[-1], None):
        probes = {kind: [walk()] for kind in tables}
        few = roster.compare(probes, dict.fromkeys(tables, anchor), 10, claimed).values()
        everybody = [table.compare(probes[kind], None, None) for kind, table in tables.items()]
        assert max(len(each.subjects) for each in few) < 200
        assert_alike(found := ranked_on(few, claimed), ranked_on(everybody, claimed))

        # As a replica does with a subject who has changed.
        changed = found[0].subject
        kinds = roster.kinds_of(changed)
        roster.remove(changed)
        for kind in kinds:
            tables[kind].remove(changed)
        assert roster.count(tables) == len(names) - 1
        for kind in sorted(kinds, reverse=True):
            enrol(kind, [changed, changed])
        assert roster.count(["masks"]) == int(with_masks * len(names))
