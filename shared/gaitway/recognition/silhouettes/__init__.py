"""Recognising people from masks: what a walk's signature holds, and the methods that use it."""

from collections.abc import Collection

import numpy as np

from gaitway.recognition.methods import Arrays, Description, KindFeatures
from gaitway.recognition.results import Method
from gaitway.recognition.silhouettes import aei_ami, fused
from gaitway.silhouette.features import outline, outline_changes, paper_image
from gaitway.silhouette.gait import analyse
from gaitway.silhouette.origin import is_from_another_segmenter
from gaitway.walk import Masks

METHODS = {Method.FUSED: fused.SPEC, Method.AEI_AMI: aei_ami.spec()}


def describe(masks: Masks, methods: Collection[Method]) -> Description:
    gait = analyse(masks)
    features: Arrays = {}
    if Method.AEI_AMI in methods:
        features["paper"] = paper_image(gait)
    if Method.FUSED in methods:
        features["outline"] = outline(gait)
        features["heading"] = _heading(masks)
    shows_pace = gait.cycles and gait.direction == "across"
    return Description(
        KindFeatures(gait.duration_s, features),
        {"stride_time_s": round(2 / gait.steps.steps_per_s, 2)} if shows_pace else {},
        gait.cycles,
        gait.direction,
        gait.dropped,
        lambda: {"changes": outline_changes(gait)},
        is_from_another_segmenter(masks),
    )


def _heading(masks: Masks) -> np.ndarray:
    """Returns [1] for a walk to the right of the picture, [-1] to the left, and else [0]."""
    left, _, width, height = masks.boxes_px.T
    travel = (left + width / 2)[[0, -1]] @ [-1, 1]
    return np.array([np.sign(travel) if abs(travel) > np.median(height) / 2 else 0], np.int8)
