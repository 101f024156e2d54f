"""The tables and their kernels, against the plain formulas."""

import numpy as np
import pytest

from gaitway.recognition.fusion import rank
from gaitway.recognition.search.storage import SHORTLIST_FROM_ROWS
from gaitway.recognition.search.templates import Embedding, TemplateTable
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


def template_table():
    def embed(walks):
        return np.array([walk["paper"] for walk in walks])

    return TemplateTable(Embedding(BLOCKS, embed, WEIGHTS, lambda cosines: 1 - cosines))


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
