"""Dresses a body. Each function returns the tubes of one random garment, or of the hair."""

from dataclasses import replace

import numpy as np
from numpy.random import Generator

from training.simulator.tubes import BACK, DIRECTIONS, TO_THE_RIGHT, Body, Bone, Tube, lump

_SIDEWAYS, _BACKWARDS = DIRECTIONS[:, 0] ** 2 - 0.5, DIRECTIONS[:, 1]


def hair(body: Body, rng: Generator) -> list[Tube]:
    """Returns the trunk and head, with short, long or tied hair."""
    head = body.trunk[body.trunk.bones == Bone.HEAD]
    crown_m = head.heights_m[0]
    thickness_m = rng.uniform(0, 0.021) + rng.normal(0, 0.005) * _BACKWARDS + 0.012 * _SIDEWAYS
    cap = head.padded(thickness_m).ending_at(crown_m - rng.uniform(0.07, 0.14))
    tubes = [body.trunk, replace(cap, heights_m=cap.heights_m + rng.uniform(0, 0.02))]
    shares = [0.25, 0.4, 0.35] if body.build.is_woman else [0.94, 0.04, 0.02]
    style = rng.choice(["short", "long", "tied"], p=shares)
    if style == "long":
        mane = head[1:].padded(thickness_m).draped(rng.uniform(0, 0.2) + (_BACKWARDS < -0.3))
        tubes.append(mane.ending_at(crown_m - rng.uniform(0.17, 0.32)))
    if style == "tied":
        radii_m = rng.uniform([0.025, 0.025, 0.04], [0.045, 0.05, 0.12])
        below_m = radii_m[2] + rng.uniform(0.02, 0.1)
        centre_m = np.array([0, head.reach_m[:, BACK].max() + 0.01, crown_m - below_m])
        tubes.append(lump(Bone.HEAD, centre_m, radii_m))
    return tubes


def top(body: Body, rng: Generator, *, is_coat: bool) -> list[Tube]:
    """Returns a shirt, a jacket or a coat, and the arms in its sleeves."""
    ease_m = rng.uniform(0.012, 0.05) if is_coat else 0.03 * rng.beta(1.3, 2.2)
    below_hips_m = rng.triangular(0, 0.1, 0.55) if is_coat else rng.uniform(-0.08, 0.13)
    torso = body.trunk[body.trunk.bones != Bone.HEAD]
    off_shoulders = np.linspace(0.2, 3, len(torso.bones)).clip(max=1)[:, None]
    folds = (
        rng.normal(0, 0.06, (len(torso.bones), 1)) + rng.normal(0, 0.25) * _BACKWARDS + _SIDEWAYS
    )
    taper = rng.uniform(-0.05, 0.08) if is_coat else rng.uniform(-0.04, 0.16)
    cloth = torso.draped(taper + 0.03)
    cloth = cloth.padded(ease_m * (off_shoulders + folds))
    sleeve = body.arm[:-2].draped(rng.uniform(0.01, 0.09)).padded(ease_m * rng.uniform(0.3, 0.9))
    if not is_coat and rng.random() < 0.2:
        sleeve = sleeve[:4]
    tubes = [cloth.ending_at(body.joints_m[Bone.THIGH, 2] - below_hips_m)]
    tubes += [body.arm, sleeve, body.arm.mirrored(), sleeve.mirrored()]
    if rng.random() < (0.8 if is_coat else 0.5):
        radii_m = rng.uniform([0.055, 0.055, 0.025], [0.085, 0.08, 0.055]) + ease_m / 2
        behind_m = rng.uniform(-0.02, 0.06 if is_coat else 0.015)
        tubes.append(lump(Bone.CHEST, body.joints_m[Bone.HEAD] + [0, behind_m, 0], radii_m))
    return tubes


def trousers(body: Body, rng: Generator) -> list[Tube]:
    """Returns the legs in trousers and shoes, and now and then a skirt."""
    is_foot = body.leg.bones == Bone.FOOT
    cloth = body.leg[~is_foot].draped(rng.uniform(0.03, 0.11))
    at_hip_m, at_ankle_m = rng.uniform([-0.011, -0.004], [0.003, 0.012])
    cloth = cloth.padded(np.linspace(at_hip_m, at_ankle_m, len(cloth.bones))[:, None])
    shoe = body.leg[is_foot].draped(0).padded(rng.uniform(0.002, 0.016))
    sole_m = np.linspace(0, rng.uniform(0.01, 0.035), len(shoe.bones))
    leg = Tube(
        body.leg.bones,
        np.append(cloth.heights_m, shoe.heights_m - sole_m),
        np.vstack([cloth.reach_m, shoe.reach_m]),
    )
    tubes = [leg, leg.mirrored()]
    if body.build.is_woman and rng.random() < 0.06:
        skirt = body.trunk[body.trunk.bones == Bone.PELVIS].draped(0).padded(0.01)
        tubes.append(skirt.ending_at(body.joints_m[Bone.THIGH, 2] - rng.uniform(0.25, 0.55)))
    return tubes


def bag(body: Body, rng: Generator) -> list[Tube]:
    """Returns a backpack, a bag at the hip or a bag in the hand."""
    side, kind = rng.choice([-1, 1]), rng.choice(["back", "hip", "hand"], p=[0.3, 0.5, 0.2])
    if kind == "back":
        radii_m = rng.uniform([0.12, 0.05, 0.15], [0.18, 0.12, 0.25])
        offset_m = np.array([0, 0.07 + radii_m[1], rng.uniform(0, 0.15)])
        return [lump(Bone.CHEST, body.joints_m[Bone.CHEST] + offset_m, radii_m)]
    radii_m = rng.uniform([0.04, 0.1, 0.09], [0.1, 0.2, 0.17])
    if kind == "hip":
        offset_m = rng.uniform([0.12, -0.12, -0.1], [0.24, 0.16, 0.2]) * [side, 1, 1]
        return [lump(Bone.PELVIS, body.joints_m[Bone.PELVIS] + offset_m, radii_m)]
    centre_m = (body.joints_m[Bone.FOREARM] - [0, 0, 0.36 + radii_m[2]]) * [side, 1, 1]
    return [lump(Bone.FOREARM + TO_THE_RIGHT * (side < 0), centre_m, radii_m)]
