"""What one subject's camera or files do differently must not pass for that subject."""

from dataclasses import replace
from functools import cache

import numpy as np
import pytest

from gaitway import Gallery, Walk, read_walks
from gaitway.skeleton.joints import Joint, SkeletonModel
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
