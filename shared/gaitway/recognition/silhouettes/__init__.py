"""Recognising people from masks: what a walk's signature holds, and the methods that use it."""

from collections.abc import Collection

from gaitway.recognition.methods import Arrays, Description, KindFeatures
from gaitway.recognition.results import Method
from gaitway.recognition.silhouettes import aei_ami, fused
from gaitway.silhouette.features import outline, outline_changes, paper_image
from gaitway.silhouette.gait import analyse
from gaitway.walk import Masks

METHODS = {Method.FUSED: fused.SPEC, Method.AEI_AMI: aei_ami.spec()}


def describe(masks: Masks, methods: Collection[Method]) -> Description:
    gait = analyse(masks)
    features: Arrays = {}
    if Method.AEI_AMI in methods:
        features["paper"] = paper_image(gait)
    if Method.FUSED in methods:
        features["outline"] = outline(gait)
    shows_pace = gait.cycles and gait.direction == "across"
    return Description(
        KindFeatures(gait.duration_s, features),
        {"stride_time_s": round(2 / gait.steps.steps_per_s, 2)} if shows_pace else {},
        gait.cycles,
        gait.direction,
        gait.dropped,
        lambda: {"changes": outline_changes(gait)},
    )
