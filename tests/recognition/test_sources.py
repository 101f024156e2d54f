"""What one subject's camera or files do differently must not pass for that subject."""

from dataclasses import replace
from functools import cache

import numpy as np
import pytest

from benchmarks.accuracy.figures import gallery_of
from benchmarks.accuracy.wrong_names import as_twenty_joints
from gaitway import Gallery, Walk, read_walks
from gaitway.measured import measure_passes
from gaitway.skeleton.joints import Joint
from gaitway.skeleton.trackers import SkeletonModel
from tests.data import real_data

USUAL_PEOPLE = range(21, 31)


@cache
def kgbd(person, walk):
    return read_walks(real_data("kgbd") / f"Person{person:03}" / f"{walk}.txt")[0]


def without_feet(person, walk):
    skeletons = kgbd(person, walk).skeletons
    joints_m = skeletons.joints_m.copy()
    joints_m[:, [Joint.FOOT_LEFT, Joint.FOOT_RIGHT]] = np.nan
    return Walk(replace(skeletons, joints_m=joints_m))


def by_another_tracker(person, walk):
    """A Kinect v2's walk, under the name of the Kinect v1 that recorded the others."""
    name = f"human{person}_normal{walk}"
    [read] = read_walks(real_data("gist") / name / f"{name}_SkeletonData1.csv")
    return Walk(replace(read.skeletons, model=SkeletonModel.KINECT_V1))


@pytest.mark.parametrize("recorded", [without_feet, by_another_tracker])
def test_strangers_from_one_subjects_source_are_not_given_that_name(recorded):
    gallery = Gallery()
    for person in USUAL_PEOPLE:
        gallery.enroll(str(person), [kgbd(person, walk) for walk in (1, 2, 3)])
    gallery.enroll("odd one", [recorded(1, walk) for walk in (1, 2, 3)])

    strangers = [gallery.match(recorded(person, 4)).subject for person in range(2, 11)]

    assert "odd one" not in strangers
    assert gallery.match(recorded(1, 4)).subject == "odd one"


def test_strangers_from_a_tracker_that_only_one_subject_has_are_unknown():
    gallery = Gallery()
    for person in USUAL_PEOPLE:
        gallery.enroll(str(person), [kgbd(person, walk) for walk in (1, 2, 3)])
    for walk in (1, 2, 3):
        gallery.enroll("dee", as_twenty_joints(9, walk))

    strangers = [as_twenty_joints(p, w) for p in (*range(1, 9), 10) for w in range(1, 7)]

    for method in ("fused", "nambiar"):
        assert sum(bool(gallery.match(each, method).subject) for each in strangers) <= 1
    assert gallery.match(as_twenty_joints(9, 4)).subject == "dee"


def test_a_subject_with_ragged_masks_is_not_given_to_others_from_that_camera():
    folder, gallery = real_data("field") / "wrong-name", Gallery()
    for number in (3, 13, 21):
        gallery.enroll("coat", folder / f"pass{number}.json")

    for _ in ("as enrolled", "once settled"):
        assert {gallery.match(folder / f"pass{n}.json").subject for n in (7, 11, 14)} == {None}
        gallery.settle("coat")


@pytest.mark.slow
def test_the_expected_misses_are_near_those_then_measured():
    gallery, people = Gallery(), range(1, 21)
    for person in people:
        gallery.enroll(str(person), [kgbd(person, walk) for walk in (1, 2, 3)])
    files = (f for p in people for f in (real_data("kgbd") / f"Person{p:03}").glob("[4-6].txt"))
    long = [read_walks(file)[0] for file in files]
    short = [Walk(w.skeletons[len(w.skeletons) * n // 4 :][:60]) for w in long for n in (1, 2, 3)]

    [expected] = gallery.expectations()

    for walks, rate in ((long, expected.miss_rate_long), (short, expected.miss_rate_short)):
        missed = np.mean([gallery.match(walk).subject is None for walk in walks])
        assert missed == pytest.approx(rate, abs=0.15)


@pytest.mark.slow
def test_people_enrolled_in_three_scenes_get_no_wrong_name_in_a_fourth():
    videos = sorted(real_data("scenes").glob("person0[145]_*.mp4"))
    passes = [(*v.stem.split("_"), measure_passes([w])) for v in videos for w in read_walks(v)]
    for probed in ("d1", "d2", "d3", "d4"):
        gallery = gallery_of((person, each) for person, scene, each in passes if scene != probed)
        for subject in gallery.subjects:
            gallery.settle(subject)

        results = [(p, gallery.match(each)) for p, scene, each in passes if scene == probed]

        assert len(results) >= 9
        assert all(result.subject in (person, None) for person, result in results)
