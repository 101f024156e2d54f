"""The tables and their kernels, against the plain formulas."""

import os
import subprocess
import sys

import numpy as np
import pytest

from gaitway.recognition.cosines import CosineScorer
from gaitway.recognition.embedding import Embedding
from gaitway.recognition.ranking import rank
from gaitway.recognition.search import SHORTLIST_FROM_ROWS, load_kernels
from gaitway.recognition.search.quantised import ROUNDING_MARGIN, QuantisedSearch
from gaitway.recognition.search.selection import covering_the_least
from gaitway.recognition.search.storage import TILE_ROWS
from gaitway.recognition.silhouettes import cues, strips
from gaitway.recognition.skeletons.nambiar import NambiarScorer
from gaitway.recognition.table import Group, TemplateTable

BLOCKS, WEIGHTS = (13, 32), {"first": 0.4, "second": 0.6}


@pytest.fixture(autouse=True, scope="module")
def kernels():
    load_kernels().result()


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


class StoppingAtOne(Embedding):
    def cues(self, cosines):
        return 1 - cosines.clip(0) ** 2


def template_table(weights=WEIGHTS, embedding=Embedding):
    def embed(walks):
        return np.array([walk["paper"] for walk in walks])

    return TemplateTable(CosineScorer(embedding(BLOCKS, embed, weights), None))


def nambiar_table():
    return TemplateTable(NambiarScorer())


METHODS = pytest.mark.parametrize(
    ("make", "plain", "width"),
    [(nambiar_table, plain_nambiar, 74), (template_table, plain_fused, sum(BLOCKS))],
    ids=["nambiar", "fused"],
)


def filled(make, walks):
    by_subject, table = {}, make()
    for subject, vector in walks:
        by_subject.setdefault(subject, []).append({"paper": vector})
    groups = [Group(*each) for each in by_subject.items()]
    for part in filter(None, (groups[:7], groups[7:])):
        table.add(part)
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
    table = filled(lambda: template_table(embedding=StoppingAtOne), walks)
    for _, probe in walks[:5]:
        everybody, few = (table.compare([{"paper": probe}], top) for top in (len(walks), 10))
        assert np.mean(everybody.scores.cues == 1) > 0.3
        assert len(few.subjects) < 200
        assert_alike(rank([few], 10, None), rank([everybody], 10, None))


class WithRuns(Embedding):
    runs = (3, 1)


@pytest.mark.parametrize("embedding", [Embedding, WithRuns])
def test_estimates_lie_well_within_the_rounding_margin(embedding):
    """The first two rows are the probe and its opposite, whose products are the greatest."""
    embedding = embedding((1, 2, 31, 64, 513, 7), None, {})
    random, rows = np.random.default_rng(6), TILE_ROWS + 5
    units = embedding.unit(random.standard_t(3, (rows, embedding.edges[-1])).astype("f4"))
    units[1] = -units[0]
    search = QuantisedSearch(embedding)
    search.note_changes(np.column_stack([units, np.ones(rows)]), np.arange(rows))

    errors = search._similarities(units[0], rows) - embedding.compare(units[:1], units)[:, 0]

    assert abs(errors).max() < ROUNDING_MARGIN
    assert errors.std(axis=1).max() < ROUNDING_MARGIN / 5


@pytest.mark.parametrize("seen", [0, 0.5, 1])
def test_the_shortlist_of_masks_holds_the_best_also_from_an_unseen_viewpoint(seen):
    """There the cues magnify the rounding of the shape's cosine several times."""
    blocks = [32] * len(strips.BLOCKS) + [64, 2, 2]
    embedding = cues.MaskEmbedding(blocks, None, cues.WEIGHTS, None, None)
    random, rows = np.random.default_rng(7), TILE_ROWS
    units = embedding.unit(random.normal(size=(rows + 30, sum(blocks))).astype("f4"))
    units[:rows, -4:], units[rows:, -4:] = [seen, (1 - seen**2) ** 0.5] * 2, [1, 0] * 2
    templates, probes = np.split(np.column_stack([units, np.ones(len(units), "f4")]), [rows])
    search = QuantisedSearch(embedding)
    search.note_changes(templates, np.arange(rows))
    for probe in probes:
        similarities = embedding.compare(probe[None], templates)[:, 0]
        totals = min_max(embedding.cues(similarities).T) @ embedding.shares
        wanted = {*totals.argsort()[:10], *embedding.distances(similarities).argsort()[:10]}
        assert wanted <= set(search.shortlist(templates, probe, 10, np.inf))


@pytest.mark.parametrize("size", [1, 9, 1_000, 100_003])
@pytest.mark.parametrize("count", [1, 11, 2_000])
def test_a_threshold_covers_the_least_values_and_few_others(size, count):
    values = np.random.default_rng(size).random(size)
    covered = np.count_nonzero(values <= covering_the_least(values, count))
    assert min(count, size) <= covered <= 2 * count


def assert_alike(found, expected):
    assert [each.subject for each in found] == [each.subject for each in expected]
    assert [c.distance for c in found] == pytest.approx([c.distance for c in expected], abs=1e-5)


@METHODS
def test_the_shortlist_holds_the_verdicts_nearest_rivals(make, plain, width):
    random = np.random.default_rng(3)
    walks = random_walks(random, SHORTLIST_FROM_ROWS + 9, width)
    table = filled(make, walks)
    for _, probe in walks[:20]:
        passes = [{"paper": probe + random.normal(0, 0.5, width).astype("f4")}]
        everybody, few = (table.compare(passes, top) for top in (len(walks), 2))
        assert len(few.subjects) < len(everybody.subjects) / 4
        assert np.sort(few.scores.distances)[:2] == pytest.approx(
            np.sort(everybody.scores.distances)[:2], abs=1e-5
        )


def test_a_subject_with_several_templates_is_listed_once_and_crowds_nobody_out():
    random, table = np.random.default_rng(4), template_table()
    walks = random_walks(random, SHORTLIST_FROM_ROWS + 9, sum(BLOCKS))[: SHORTLIST_FROM_ROWS + 9]
    probe = walks[0][1]
    table.add([Group("many", [{"paper": probe + n / 1000}]) for n in range(1, 30)])
    table.add([Group(subject, [{"paper": vector}]) for subject, vector in walks])

    assert set(list(ranked(table, probe, 5))[:2]) == {"s0", "many"}
    assert len(ranked(table, probe, 5)) == 5


def test_a_subject_is_ranked_on_the_kinds_that_they_have():
    random = np.random.default_rng(5)
    walks, other = random_walks(random, 9, sum(BLOCKS)), {"third": 1.0, "fourth": 2.0}
    fewer = [(subject, -vector) for subject, vector in walks if subject != "s4"]
    tables = [filled(template_table, walks), filled(lambda: template_table(other), fewer)]
    probe = [{"paper": random.normal(size=sum(BLOCKS)).astype("f4")}]
    comparisons = [table.compare(probe, 9) for table in tables]

    [both], [first], [second] = (rank(each, 1, "s3") for each in (comparisons, *zip(comparisons)))

    assert both.distance == pytest.approx((first.distance + 3 * second.distance) / 4, abs=1e-5)
    assert both.cues == first.cues | second.cues
    assert rank(comparisons, 1, "s4") == rank(comparisons[:1], 1, "s4")


def test_a_small_gallery_never_loads_numba():
    code = (
        "import sys, gaitway; from gaitway.simulation import Person, simulate_walk;"
        "gallery = gaitway.Gallery(); gallery.enroll('ada', walk := simulate_walk(Person(), 0));"
        "print(gallery.match(walk).subject, 'numba' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", code]).split() == [b"ada", b"False"]


def test_the_kernels_run_where_no_folder_can_hold_the_machine_code():
    nowhere = {"NUMBA_CACHE_LOCATOR_CLASSES": "UserProvidedCacheLocator", "NUMBA_CACHE_DIR": ""}
    code = (
        "from gaitway.recognition.search import kernels; print(kernels.extremes.stats.cache_path)"
    )
    printed = subprocess.check_output([sys.executable, "-c", code], env=os.environ | nowhere)
    assert printed.split() == [b"None"]
