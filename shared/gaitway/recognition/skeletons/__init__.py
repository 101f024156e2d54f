"""Recognising people from skeletons: what a walk's signature holds, and the methods that use it."""

from collections.abc import Collection
from functools import partial

import numpy as np

from gaitway.recognition.methods import Arrays, Description, KindFeatures
from gaitway.recognition.results import Method
from gaitway.recognition.skeletons import fused, nambiar
from gaitway.recognition.views import View
from gaitway.skeleton.clips import cut_clips
from gaitway.skeleton.cues import cue_features
from gaitway.skeleton.features import SCALARS, paper_features
from gaitway.skeleton.gait import Gait, analyse
from gaitway.walk import Direction, Skeletons

VIEWS: dict[Direction, View] = {
    "towards": View(angle_deg=0),
    "across": View(angle_deg=0),
    "away": View(angle_deg=180),
    "unknown": View(),
}
"""A tracker fits a walker seen from behind differently. Which camera it was does not matter."""
METHODS = {Method.FUSED: fused.SPEC, Method.NAMBIAR: nambiar.SPEC}
MOST_FRAMES_TO_FIT = 900


def describe(skeletons: Skeletons, methods: Collection[Method]) -> Description:
    gait = analyse(skeletons)
    features: Arrays = {}
    measurements: dict[str, float] = {}
    if Method.NAMBIAR in methods:
        features["paper"] = paper_features(gait)
        scalars = features["paper"][: len(SCALARS)].astype(float).round(4).tolist()
        measurements = dict(zip(SCALARS, scalars, strict=True))
    if Method.FUSED in methods:
        for cue, rows in cue_features(cut_clips(gait.times_s, gait.joints_m)).items():
            features[cue] = (rows.sum(axis=0) / len(rows)).astype("f2")
    return Description(
        KindFeatures(gait.duration_s, features),
        measurements,
        gait.strides,
        gait.direction,
        gait.dropped,
        partial(_training_data, gait),
    )


def _training_data(gait: Gait) -> Arrays:
    return {
        "times_s": gait.times_s[:MOST_FRAMES_TO_FIT],
        "joints_m": gait.joints_m[:MOST_FRAMES_TO_FIT].astype(np.float16),
    }
