"""The kinds of walk: each skeleton model, and silhouettes. Only walks of one kind are compared."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from gaitway.arrays import Floats
from gaitway.recognition import silhouettes, skeletons
from gaitway.recognition.cosines import CosineScorer
from gaitway.recognition.methods import Arrays, Description, MethodSpec
from gaitway.recognition.results import Method
from gaitway.skeleton.joints import SkeletonModel
from gaitway.walk import SILHOUETTE, Direction, Frames, Masks, Skeletons


@dataclass(frozen=True)
class Kind:
    """Everything that recognition needs to know of one kind of frames.

    frames: their class. Kinds with the same class come from rival trackers.
    version: the `SIGNATURE_VERSION` at which this kind's features or training data last changed.
    describe: measures the frames for some methods, or raises `UnusableWalkError`. It may run a
        network whose weights are fixed for this `version`.
    fused: gives the scorer of `fused`, which every kind has.
    plain_distances: compares walks with each other with no fit. Over 1 they are unlike.
    views: what each direction of walking shows. A walk says little about another view.
    """

    frames: type[Frames]
    version: int
    describe: Callable[[Any, Collection[Method]], Description]
    methods: Mapping[Method, MethodSpec]
    fused: Callable[[Arrays | None], CosineScorer]
    plain_distances: Callable[[Sequence[Arrays]], Floats]
    views: Mapping[Direction, str]


def _skeletons(unlike_from: float) -> Kind:
    return Kind(
        Skeletons,
        2,
        skeletons.describe,
        skeletons.METHODS,
        skeletons.fused.scorer,
        lambda walks: skeletons.fused.plain_distances(walks) / unlike_from,
        {"towards": "the front", "across": "the front", "away": "behind"},
    )


KINDS: dict[str, Kind] = {
    **dict.fromkeys(map(str, SkeletonModel), _skeletons(unlike_from=0.11)),
    # The first Kinect's joints differ far more from one walk to the next.
    str(SkeletonModel.KINECT_V1): _skeletons(unlike_from=0.2),
    SILHOUETTE: Kind(
        Masks,
        2,
        silhouettes.describe,
        silhouettes.METHODS,
        silhouettes.fused.scorer,
        silhouettes.fused.plain_distances,
        {"towards": "the front", "across": "the side", "away": "behind"},
    ),
}
