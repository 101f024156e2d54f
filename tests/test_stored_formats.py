"""What a release has stored must open in every later one."""

import base64
from dataclasses import replace

import numpy as np
import pytest

from gaitway import Walk
from gaitway.recognition import SIGNATURE_VERSION, is_current, kinds, measure
from gaitway.simulation import Person, simulate_walk
from gaitway.simulation.masks import with_masks

WALK_IN_FORMAT_1 = (
    "eAHtwT1uUwEQhdHPhoIybRZBEZQihaXrZdBZBp6RsR2jPEdEKMVVEAtIHjsw+UFiGU7lTVBSUtINIyt1pGhazrm4mSxP"
    "FuNV7/un8Xx28aOdNfNmtTxuv14vlu+a+c/x59OT5uVsety8Xd2upoumHbXdejA5uuxv9tj5JXZ+6+7Dcnq8akeLbj2Y"
    "HHb9/Wf3/df89wQWWGCBBRZYYIEFFlhggQUWWGCBBRZYYIEFFlhggQUWWGCBBRZYYIEFFlhggQUWWGCBBRZYYIEFFlhg"
    "gQUWWGCBBRZYYIEFFlhggQUWWGCBBRZYYIEFFlhggQUWWGDdtKvxqmm79fnpwVV/f/Oq/2TXk/lyefJty4Ot/rCz5cFW"
    "f9m5XozbWfvldjVdNO2o7daDydFlb/OCnV+6mS7G75u2W5+fHnS94fB+j8dFoiASBZEoiERBJAoiURCJgkgURKIgEgWR"
    "KIhEQSQKIlEQiYJIFESiIBIFkSiIREEkCiJREImCSBREoiASBZEoiERBJAoiURCJgkgURKIgEgWRKIhEQSQKIlEQiYJI"
    "FESiIBIFkSiIREEkCiJREImCSBREoiASBZEoiERBJAoiURCJgkgURKIgEgWRKIhEQSQKIlEQiYJIPOruzfKsaUcfz7r1"
    "YHJ41Xu+2QMLGMJwCB7+A1S6iR0="
)


def test_a_walk_stored_in_format_1_opens_whole():
    walk = Walk.from_bytes(base64.b64decode(WALK_IN_FORMAT_1))
    skeletons, masks = walk.skeletons, walk.masks
    assert (skeletons.model, skeletons.floor) == ("azure-kinect", (0, 1, 0, 1.5))
    assert skeletons.times_s.tolist() == [0.5, 0.75]
    assert skeletons.joints_m.tolist() == [[[0] * 3] * 25, [[1] * 3] * 25]
    assert skeletons.states.tolist() == [[2] * 25] * 2
    assert (masks.times_s.tolist(), masks.boxes_px.tolist()) == ([0.5], [[1, 2, 3, 4]])
    assert masks.images.tolist() == [[[0] * 30 + [255] * 4 + [0] * 30] * 64]
    assert walk.digest() == "de2346acac316f2965a4066bd4091aae"


FROM_THE_NETWORK = {"shape": -0.27, "angles": 0.8, "approach": -0.18, "sureness": 1}


@pytest.mark.parametrize(
    ("kind", "version", "sums"),
    [
        ("kinect-v2", 2, {"paper": 204.04, "body": -5.12, "gait": 2.46}),
        ("silhouette", 3, {"paper": 512, "outline": -66, "heading": 1} | FROM_THE_NETWORK),
    ],
)
def test_features_change_only_with_their_kinds_version(kind, version, sums):
    """Else new probes would meet old signatures in a store. Raise it, then note the new sums."""
    walk = simulate_walk(Person(), 0, noise=0, variation=0)
    if kind == "silhouette":
        walk = with_masks(simulate_walk(Person(), 0, noise=0, variation=0, heading_deg=90))
    features = measure(walk).parts[kind].features
    found = {name: row.ravel() @ np.cos(np.arange(row.size)) for name, row in features.items()}
    assert kinds.KINDS[kind].version == version <= SIGNATURE_VERSION
    # Whole numbers may round the other way on another processor.
    limits = {name: 5 if row.dtype.kind in "iu" else 0.02 for name, row in features.items()}
    assert found == {name: pytest.approx(sums[name], abs=limits[name]) for name in sums}


def test_a_new_version_outdates_only_the_kinds_that_changed(monkeypatch):
    monkeypatch.setitem(kinds.KINDS, "silhouette", replace(kinds.KINDS["silhouette"], version=1))

    assert is_current(1, ["silhouette"])
    assert not is_current(1, ["silhouette", "kinect-v2"])
    assert not is_current(SIGNATURE_VERSION + 1, ["silhouette"])
