"""The papers' features of a walk, each under its name."""

from collections.abc import Sequence

import numpy as np

from gaitway.arrays import Floats
from gaitway.recognition import Signature
from gaitway.recognition.silhouettes.aei_ami import INVARIANTS, STRIPS
from gaitway.silhouette.features import enlarged
from gaitway.silhouette.moments import central_moments, cut_into_strips, invariants
from gaitway.skeleton.features import SCALARS, SIGNALS
from gaitway.walk import SILHOUETTE

SKELETON_NAMES = (
    *SCALARS,
    *(f"{name}_{moment}" for moment in ("mean", "deviation") for name in SIGNALS),
)
SILHOUETTE_NAMES = tuple(
    f"strip_{strip + 1}_ami_{number + 1}" for strip in range(STRIPS) for number in range(INVARIANTS)
)


def skeleton_vectors(signatures: Sequence[Signature]) -> list[tuple[str, Floats]]:
    """Returns the skeleton model and the 74 numbers of each pass that has skeletons."""
    parts = (item for signature in signatures for item in signature.parts.items())
    return [(kind, part.features["paper"]) for kind, part in parts if kind != SILHOUETTE]


def skeleton_features(signatures: Sequence[Signature]) -> dict[str, float]:
    """Returns the numbers of Nambiar et al., averaged over the passes that have skeletons."""
    if not (vectors := [vector for _, vector in skeleton_vectors(signatures)]):
        return {}
    return dict(zip(SKELETON_NAMES, np.mean(vectors, axis=0).tolist(), strict=True))


def silhouette_features(signature: Signature) -> dict[str, float]:
    """Returns the affine moment invariants of each strip of the active energy image, from the top
    down. An empty strip has NaN."""
    if SILHOUETTE not in signature.parts:
        return {}
    strips = cut_into_strips(enlarged(signature.parts[SILHOUETTE].features["paper"][None]), STRIPS)
    found = invariants(central_moments(strips)).ravel().tolist()
    return dict(zip(SILHOUETTE_NAMES, found, strict=True))
