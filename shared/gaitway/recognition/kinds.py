"""The kinds of walk: each skeleton model, and silhouettes. Only walks of one kind are compared."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from gaitway.arrays import Floats, Ints
from gaitway.recognition import silhouettes, skeletons
from gaitway.recognition.cosines import CosineScorer
from gaitway.recognition.methods import Arrays, Description, MethodSpec
from gaitway.recognition.results import Method
from gaitway.recognition.silhouettes import viewpoints
from gaitway.recognition.views import View
from gaitway.skeleton.trackers import SkeletonModel
from gaitway.walk import SILHOUETTE, Direction, Frames, Masks, Skeletons

UNLIKE_FROM = 0.11
_NOISY_UNLIKE_FROM = {SkeletonModel.KINECT_V1: 0.2, SkeletonModel.MEDIAPIPE: 0.22}
"""These trackers' joints differ far more from one walk to the next."""
DERIVED_SPINE_NEARER = 0.45
"""A skeleton with a derived spine has fewer lengths of its own, so strangers come nearer."""


@dataclass(frozen=True)
class Kind:
    """Everything that recognition needs to know of one kind of frames.

    frames: their class. Kinds with the same class come from rival trackers.
    version: the `SIGNATURE_VERSION` at which this kind's features or training data last changed.
    describe: measures the frames for some methods, or raises `UnusableWalkError`. It may run a
        network whose weights are fixed for this `version`.
    fused: gives the scorer of `fused`, which every kind has.
    plain_distances: compares walks with each other with no fit. Over 1 they are unlike.
    lookalikes_within: subjects whose walks lie this near by `fused` are one person to its fit.
    view: says what a walk in some direction shows. It cannot rule out a walk of another view.
    viewpoints: numbers the walks from 0. Only those with one number can be found unlike.
    """

    frames: type[Frames]
    version: int
    describe: Callable[[Any, Collection[Method]], Description]
    methods: Mapping[Method, MethodSpec]
    fused: Callable[[Arrays | None], CosineScorer]
    plain_distances: Callable[[Sequence[Arrays]], Floats]
    lookalikes_within: float
    view: Callable[[Arrays, Direction], View]
    viewpoints: Callable[[Sequence[Arrays]], Ints]


def _skeletons(model: SkeletonModel) -> Kind:
    unlike_from, spec = _NOISY_UNLIKE_FROM.get(model, UNLIKE_FROM), skeletons.METHODS[Method.FUSED]
    if model.tracker.lacks_spine:
        nearer = DERIVED_SPINE_NEARER * spec.built_in.distance
        spec = replace(spec, built_in=replace(spec.built_in, distance=nearer))
    return Kind(
        Skeletons,
        2,
        skeletons.describe,
        skeletons.METHODS | {Method.FUSED: spec},
        skeletons.fused.scorer,
        lambda walks: skeletons.fused.plain_distances(walks) / unlike_from,
        spec.built_in.distance,
        lambda _, direction: skeletons.VIEWS[direction],
        lambda walks: np.zeros(len(walks), int),
    )


KINDS: dict[str, Kind] = {
    **{str(model): _skeletons(model) for model in SkeletonModel},
    SILHOUETTE: Kind(
        Masks,
        3,
        silhouettes.describe,
        silhouettes.METHODS,
        silhouettes.fused.scorer,
        silhouettes.fused.plain_distances,
        silhouettes.fused.LOOKALIKES_WITHIN,
        lambda walk, _: viewpoints.view_of(walk),
        viewpoints.cluster,
    ),
}
