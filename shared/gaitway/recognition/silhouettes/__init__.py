"""Recognising people from masks: what a walk's signature holds, and the methods that use it."""

from collections.abc import Collection, Iterator
from dataclasses import replace

import numpy as np

from gaitway.recognition.methods import Arrays, Description, KindFeatures
from gaitway.recognition.results import Method
from gaitway.recognition.silhouettes import aei_ami, fused
from gaitway.recognition.silhouettes.viewpoints import angle_histogram
from gaitway.silhouette.features import outline, outline_changes, paper_image
from gaitway.silhouette.gait import MaskGait, analyse
from gaitway.silhouette.network import embed
from gaitway.silhouette.origin import is_from_another_segmenter
from gaitway.walk import Masks

METHODS = {Method.FUSED: fused.SPEC, Method.AEI_AMI: aei_ami.spec()}
STRETCH_S = 2.5
SHOWS_THE_ANGLE_S = 0.6
"""The network needs about a step to tell the angle."""


def describe(masks: Masks, methods: Collection[Method]) -> Description:
    gait = analyse(masks)
    features: Arrays = {}
    if Method.AEI_AMI in methods:
        features["paper"] = paper_image(gait)
    if Method.FUSED in methods:
        features["outline"] = outline(gait)
        features["heading"] = np.array([gait.heading], np.int8)
        features |= _by_network(gait)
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


def _by_network(gait: MaskGait) -> Arrays:
    """Runs the network on each stretch by itself, since a walker who turns has several angles."""
    seen = [embed(stretch) for stretch in _stretches(gait)]
    return {
        "shape": np.mean([each.vector for each in seen], axis=0).astype(np.float16),
        "angles": angle_histogram([each.angle_deg for each in seen]),
        "approach": np.array([np.mean([each.approach for each in seen])]),
        "sureness": np.array([min(gait.duration_s / SHOWS_THE_ANGLE_S, 1)]),
    }


def _stretches(gait: MaskGait) -> Iterator[MaskGait]:
    count = min(max(round(gait.duration_s / STRETCH_S), 1), len(gait.frames) // 2)
    for rows in np.array_split(np.arange(len(gait.frames)), count):
        steps = replace(gait.steps, signal=gait.steps.signal[rows], phases=gait.steps.phases[rows])
        yield replace(gait, times_s=gait.times_s[rows], frames=gait.frames[rows], steps=steps)
