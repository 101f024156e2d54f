from dataclasses import replace
from itertools import product

import numpy as np
import pytest

from gaitway import Gallery, Method, Walk
from gaitway.errors import InvalidInputError, UnusableWalkError
from gaitway.evaluation import Design, Experiment, Setting, evaluate, trials
from gaitway.evaluation.directions import keep_directions
from gaitway.evaluation.metrics import rank_of
from gaitway.evaluation.protocols import closed_set_splits, open_set_galleries, rounds
from gaitway.measured import measure_passes
from gaitway.recognition import measure
from gaitway.skeleton.features import BODY, FEATURES, SCALARS, SIGNALS
from tests.site import walk_of


def test_the_papers_design_has_the_papers_sizes():
    subjects, views, _ = zip(*product("abcdefghijklmnopqrst", "FLRS", range(3)), strict=True)
    splits = closed_set_splits(Design.of(subjects, views, [""] * 240))
    sizes = [(split.experiment, split.gallery.sum(), split.probes.sum()) for split in splits]
    assert {size: sizes.count(size) for size in sizes} == {
        (Experiment.SAME, 60, 60): 4,
        (Experiment.PSEUDO, 240, 60): 4,
        (Experiment.QUASI, 180, 60): 4,
        (Experiment.FULL, 60, 60): 12,
    }


@pytest.mark.parametrize("seed", range(20))
def test_each_probe_plays_once_and_its_event_is_in_no_fit(seed):
    random = np.random.default_rng(seed)
    count = random.integers(1, 40)
    design = Design.of(*(random.choice(c, count) for c in ([*"abcd"], [*"xyz"], ["", "1", "2"])))
    asked = [(split.gallery, split.probes) for split in closed_set_splits(design)]
    for gallery, probes in asked + [(g, design.everything) for g in open_set_galleries(design)]:
        played = rounds(design, gallery, probes)
        assert np.array_equal(sum(each.probes for each in played), probes)
        for each in played:
            assert not set(design.events[each.probes]) & set(design.events[each.fitted])
            assert not (each.fitted & ~gallery).any()


def test_an_event_is_one_persons():
    design = Design.of("aabb", "xyxy", ["1", "1", "1", ""])
    assert len(set(design.events)) == 3
    assert design.has_other_event(design.everything).tolist() == [False, False, True, True]


def test_too_many_views_are_refused():
    with pytest.raises(InvalidInputError, match="40 views"):
        Design.of(["a"] * 40, list(map(str, range(40))), [""] * 40)


def test_a_second_camera_on_the_same_pass_gives_nothing_away(monkeypatch):
    """Each event is a different walker, so only a leak could find the right name."""
    labels = list(product("abcdef", "123", "xy"))
    walks = [walk_of(100 + row // 2, row % 2) for row in range(len(labels))]
    recordings = [measure_passes([walk]) for walk in walks]
    subjects, events, views = zip(*labels, strict=True)
    monkeypatch.setattr("gaitway.evaluation.experiments.parallel_map", map)
    seen = []

    def fit_passes(enrolled, *rest, fit=trials.fit_passes, **options):
        seen.append({each.digest for _, each in enrolled})
        return fit(enrolled, *rest, **options)

    def match(self, row, *rest, match=trials.RoundRunner._match):
        assert not {walks[row].digest(), walks[row ^ 1].digest()} & seen[-1]
        return match(self, row, *rest)

    def rank_1(events):
        found = evaluate(Design.of(subjects, views, events), recordings, [Method.NAMBIAR])
        settings = map(Setting, (Experiment.PSEUDO, Experiment.QUASI, Experiment.FULL))
        return [
            found.find(s, Method.NAMBIAR, v).rank_1.value for s in settings for v in ("", "body")
        ]

    assert min(rank_1([""] * len(labels))) > 0.7
    monkeypatch.setattr(trials, "fit_passes", fit_passes)
    monkeypatch.setattr(trials.RoundRunner, "_match", match)
    assert max(rank_1(events)) < 0.4


@pytest.fixture(scope="module")
def noisy():
    subjects = [str(person) for person in range(5) for _ in range(3)]
    recordings = [
        measure_passes([walk_of(int(subject), take, noise=3.0, variation=4.0)])
        for take, subject in enumerate(subjects)
    ]
    design = Design.of(subjects, [""] * 15, [""] * 15)
    return subjects, recordings, evaluate(design, recordings, [Method.NAMBIAR])


def test_leaving_one_out_ranks_as_a_gallery_without_that_walk(noisy):
    subjects, recordings, found = noisy
    ranks = []
    for probe in range(15):
        gallery = Gallery()
        for row in set(range(15)) - {probe}:
            gallery.enroll(subjects[row], recordings[row])
        ranks.append(rank_of(subjects[probe], gallery.match(recordings[probe], "nambiar")))

    played = found.trials[Experiment.SAME]
    assert [played[row][Method.NAMBIAR].ranks[""] for row in range(15)] == ranks
    assert max(ranks) > 1
    score = found.find(Setting(Experiment.SAME), Method.NAMBIAR)
    assert score.mean_average_precision.value == pytest.approx(np.mean(1 / np.array(ranks)))


@pytest.mark.parametrize(
    ("part", "features"),
    [
        ("height_m", ["height_m"]),
        ("hand_distance", ["hand_distance"]),
        ("body", BODY),
        ("", FEATURES),
    ],
)
def test_features_alone_rank_by_the_papers_formula(noisy, part, features):
    subjects, recordings, found = noisy
    vectors = np.array([r.signatures[0].parts["kinect-v2"].features["paper"] for r in recordings])
    for probe, played in found.trials[Experiment.SAME].items():
        others = [row for row in range(15) if row != probe]
        total = 0
        for name in features:
            at = FEATURES.index(name)
            columns = [at] if name in SCALARS else [at, at + len(SIGNALS)]
            distances = np.linalg.norm((vectors[others] - vectors[probe])[:, columns], axis=1)
            total += (distances - distances.min()) / np.ptp(distances)
        people = list(dict.fromkeys(subjects[others[place]] for place in np.argsort(total)))
        assert played[Method.NAMBIAR].ranks[part] == people.index(subjects[probe]) + 1


def test_a_walk_there_and_back_keeps_one_way():
    there, back = (walk_of(1, take, heading_deg=180 * take).skeletons for take in (0, 1))
    both = replace(
        there,
        times_s=np.concatenate([there.times_s, back.times_s + 4]),
        joints_m=np.concatenate([there.joints_m, back.joints_m]),
        states=np.concatenate([there.states, back.states]),
    )
    for direction in ("towards", "away"):
        [kept] = keep_directions([Walk(both)], [direction])
        assert measure(kept).quality.direction == direction
        assert len(kept.skeletons) == pytest.approx(len(there), abs=5)
    with pytest.raises(UnusableWalkError, match="direction"):
        keep_directions([Walk(both)], ["across"])
