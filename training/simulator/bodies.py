"""Draws random adults from the Anny body model, and measures each as tubes."""

import re
from dataclasses import dataclass

import anny
import numpy as np
import torch

from gaitway.arrays import Floats, Ints
from training.simulator.tubes import DIRECTIONS, Body, Bone, Build, Tube

# The standard deviation of Anny's local changes, which run from -1 to 1. The first match counts.
LOCAL_CHANGES = {
    r"trans-out|angle-out|(foot|hand)-trans|fingers|navel": 0.0,
    r"(hip|torso|head|neck)-trans|pregnant|valgus": 0.1,
    r"(hip|torso)-scale": 0.1,
    r"head|neck|torso|hip|measure|buttocks|stomach|arm|leg|foot|chin-prom": 0.16,
}
# Real measures go together, and only that lets a front view foretell a side view. Each of these
# groups shares one more change, of this standard deviation.
HEAD_SIZE, HEAD_SIZE_SPREAD = r"head-scale", 0.15
GIRTH, GIRTH_SPREAD = r"-circ|-fat|(hip|torso)-scale-(depth|horiz)", 0.08
# The model holds its arms out. A shoulder sinks and comes in when the arm hangs.
SHOULDER_DROP_M = (0.001, 0, 0.025)
# It also stands with its legs apart, which widens the hips.
HIP_NARROWING_M = (0.005, 0, 0)
FACE = r"mouth|nose|eye|-ear-|cheek"
JOINTS = {
    Bone.PELVIS: "root",
    Bone.CHEST: "spine03",
    Bone.HEAD: "neck01",
    Bone.THIGH: "upperleg01.L",
    Bone.SHIN: "lowerleg01.L",
    Bone.FOOT: "foot.L",
    Bone.UPPER_ARM: "upperarm01.L",
    Bone.FOREARM: "lowerarm01.L",
}
_TRUNK = r"root|pelvis|spine|clavicle|shoulder|neck|head|eye|upperleg"
_LEG = r"(pelvis|upperleg|lowerleg|foot|toe).*L"
_ARM = r"(shoulder|upperarm|lowerarm|wrist|metacarpal|finger[2-5]).*L"
# For each bone: the joint that a limb points to, Anny's bones whose skin it cuts, and the heights
# of its rings above its own joint in the average body, in centimetres.
CUTS = {
    Bone.HEAD: (None, _TRUNK, (25.8, 24.5, 22, 18.5, 15, 11, 7, 4.5, 2)),
    Bone.CHEST: (None, _TRUNK, (41.5, 39, 36.5, 33, 28, 22, 15, 8, 1)),
    Bone.PELVIS: (None, _TRUNK, (10, 4, -2, -8)),
    Bone.THIGH: ("lowerleg01.L", _LEG, (-4, -13, -22, -32, -41)),
    Bone.SHIN: ("foot.L", _LEG, (-3, -13, -23, -33, -41)),
    Bone.FOOT: (None, _LEG, (0, -3, -5.5, -7.5)),
    Bone.UPPER_ARM: ("lowerarm01.L", _ARM, (2.5, 0, -6, -15, -26)),
    Bone.FOREARM: ("wrist.L", _ARM, (-2, -9, -18, -25, -32, -39)),
}


@dataclass(frozen=True, eq=False)
class Ring:
    """Where a plane cuts the average body: `shares` of the way along the mesh's `edges`."""

    bone: Bone
    edges: Ints
    shares: Floats


class BodyModel:
    def __init__(self) -> None:
        # Only Anny's default topology is free to use.
        self._anny = anny.Anny(local_changes="default").to(dtype=torch.float32)
        (vertices,), (joints,) = self._meshes({"age": np.array([0.75])}, {})
        self._rings = [ring for bone in CUTS for ring in self._cut(bone, vertices, joints)]

    def sample(self, count: int, rng: np.random.Generator) -> list[Body]:
        is_woman, weights = rng.random(count) < 0.45, rng.beta(2.2, 2.5, count)
        heaviness, tallness = (weights - 0.47) / 0.21, rng.normal(size=count)
        phenotypes = {
            "gender": np.abs(is_woman - rng.uniform(0, 0.3, count)),
            "age": 0.62 + 0.38 * rng.beta(1, 3, count),
            "muscle": rng.beta(3, 3.5, count),
            "weight": weights,
            "height": 0.33 + 0.06 * tallness,
            "proportions": rng.beta(2, 2, count),
        }
        drawn: dict[str, Floats] = {}
        changes = {
            label: drawn.setdefault(re.sub("^[lr]-", "", label), rng.normal(0, spread, count))
            for label in self._anny.local_change_labels
            if (spread := _spread_of(label))
        }
        head_sizes = rng.normal(0, HEAD_SIZE_SPREAD, count)
        for pattern, shared in ((HEAD_SIZE, head_sizes), (GIRTH, GIRTH_SPREAD * heaviness)):
            changes |= {
                key: own + shared for key, own in changes.items() if re.search(pattern, key)
            }
        builds = map(Build, is_woman, heaviness, tallness)
        return list(map(self._measure, *self._meshes(phenotypes, changes), builds))

    def _meshes(
        self, phenotypes: dict[str, Floats], changes: dict[str, Floats]
    ) -> tuple[Floats, list[dict[str, Floats]]]:
        """Returns each body's vertices, and its joints by name."""
        with torch.no_grad():
            output = self._anny(
                phenotype_kwargs=_tensors(phenotypes), local_changes_kwargs=_tensors(changes)
            )
        labels, heads = self._anny.bone_labels, output["rest_bone_heads"].numpy()
        joints = [dict(zip(labels, each, strict=True)) for each in heads]
        return output["rest_vertices"].numpy(), joints

    def _cut(self, bone: Bone, vertices: Floats, joints: dict[str, Floats]) -> list[Ring]:
        _, skin, heights_cm = CUTS[bone]
        strongest = self._anny.vertex_bone_weights.argmax(dim=1, keepdim=True)
        owners = self._anny.vertex_bone_indices.gather(1, strongest)[:, 0].numpy()
        in_skin = np.array([bool(re.match(skin, name)) for name in self._anny.bone_labels])[owners]
        edges = self._anny.faces.numpy()[:, [0, 1, 1, 2, 2, 0]].reshape(-1, 2)
        edges = edges[in_skin[edges].all(axis=1)]
        upwards = _axes(bone, joints)[2]
        starts_cm, ends_cm = 100 * ((vertices - joints[JOINTS[bone]]) @ upwards)[edges].T
        rings = []
        for height_cm in heights_cm:
            crossing = (starts_cm < height_cm) & (height_cm <= ends_cm)
            shares = (height_cm - starts_cm[crossing]) / (ends_cm - starts_cm)[crossing]
            rings.append(Ring(bone, edges[crossing], shares[:, None]))
        return rings

    def _measure(self, vertices: Floats, joints: dict[str, Floats], build: Build) -> Body:
        axes = {bone: _axes(bone, joints) for bone in Bone}
        found = np.array([joints[JOINTS[bone]] for bone in Bone])
        hanging = found.copy()
        hanging[Bone.UPPER_ARM] -= SHOULDER_DROP_M
        hanging[Bone.THIGH] -= HIP_NARROWING_M
        for bone in (Bone.SHIN, Bone.FOOT, Bone.FOREARM):
            hanging[bone] = hanging[bone - 1] - [
                0,
                0,
                np.linalg.norm(found[bone] - found[bone - 1]),
            ]
        heights_m, reach_m = [], []
        for ring in self._rings:
            starts, ends = vertices[ring.edges.T]
            points = starts + ring.shares * (ends - starts) - found[ring.bone]
            points = points @ axes[ring.bone].T + hanging[ring.bone]
            heights_m.append(points[:, 2].mean())
            reach_m.append((DIRECTIONS @ points[:, :2].T).max(axis=1))
        bones = np.array([ring.bone for ring in self._rings])
        rings = Tube(bones, np.array(heights_m), np.array(reach_m))
        trunk, arm = bones < Bone.THIGH, bones >= Bone.UPPER_ARM
        return Body(rings[trunk], rings[~trunk & ~arm], rings[arm], hanging, build)


def _axes(bone: Bone, joints: dict[str, Floats]) -> Floats:
    """Returns the rotation that makes a limb's bone hang straight down."""
    if (end := CUTS[bone][0]) is None:
        return np.eye(3)
    up = joints[JOINTS[bone]] - joints[end]
    up /= np.linalg.norm(up)
    left = np.array([up[2], 0, -up[0]]) / np.hypot(up[0], up[2])
    return np.stack([left, np.cross(up, left), up])


def _spread_of(label: str) -> float:
    spreads = (spread for pattern, spread in LOCAL_CHANGES.items() if re.search(pattern, label))
    return 0 if re.search(FACE, label) else next(spreads, 0)


def _tensors(arrays: dict[str, Floats]) -> dict[str, torch.Tensor]:
    return {name: torch.tensor(values, dtype=torch.float32) for name, values in arrays.items()}
