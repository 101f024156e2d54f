"""The kinds of walk. Each skeleton model is one, as are silhouettes: like meets like."""

from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from gaitway.recognition import silhouettes, skeletons
from gaitway.recognition.recipe import Arrays, Description, Recipe
from gaitway.recognition.results import Method
from gaitway.skeleton.joints import SkeletonModel
from gaitway.walk import Masks, Skeletons, Walk

SILHOUETTE = "silhouette"

Frames = TypeVar("Frames", Skeletons, Masks)


@dataclass(frozen=True)
class Kind(Generic[Frames]):
    """describe: measures frames for those methods, or raises `UnusableWalkError`.
    material: what fits need of an enrolled walk, beyond its signature.
    """

    describe: Callable[[Frames, Collection[Method]], Description]
    material: Callable[[Frames], Arrays]
    recipes: dict[Method, Recipe]


KINDS: dict[str, Kind[Any]] = {
    **dict.fromkeys(
        map(str, SkeletonModel), Kind(skeletons.describe, skeletons.material, skeletons.RECIPES)
    ),
    SILHOUETTE: Kind(silhouettes.describe, silhouettes.material, silhouettes.RECIPES),
}


def frames_by_kind(walk: Walk) -> Iterator[tuple[str, Skeletons | Masks]]:
    if walk.skeletons is not None:
        yield str(walk.skeletons.model), walk.skeletons
    if walk.masks is not None:
        yield SILHOUETTE, walk.masks
