"""A simulated person: a body's proportions and a manner of walking.

The defaults are a typical adult as a Kinect v2 places the joints, after the medians of the normal
walks in the GIST recordings (Jun, Lee, Lee, Lee and Kim, IEEE Access 8, 2020).
"""

from dataclasses import asdict, dataclass, replace
from typing import Self

import numpy as np


@dataclass(frozen=True)
class Proportions:
    """Each length is the distance between two neighbouring joints, alike on both sides."""

    lower_spine_m: float = 0.318
    upper_spine_m: float = 0.233
    head_m: float = 0.220
    collar_m: float = 0.185
    upper_arm_m: float = 0.263
    forearm_m: float = 0.236
    hand_m: float = 0.071
    pelvis_m: float = 0.080
    thigh_m: float = 0.385
    shin_m: float = 0.369
    foot_m: float = 0.123

    @property
    def leg_m(self) -> float:
        return self.thigh_m + self.shin_m


@dataclass(frozen=True)
class Gait:
    """Swings, sways and twists are amplitudes: half of the whole movement."""

    stride_length_m: float = 1.16
    stride_time_s: float = 1.10
    stance_share: float = 0.60
    step_width_m: float = 0.15
    foot_lift_m: float = 0.05
    toe_out_deg: float = 6.0
    bounce_m: float = 0.018
    sway_m: float = 0.022
    twist_deg: float = 4.0
    lean_deg: float = 1.0
    side_lean_deg: float = 0.0
    head_tilt_deg: float = 6.0
    shoulder_slope_deg: float = 19.0
    arm_spread_deg: float = 14.0
    elbow_bend_deg: float = 20.0
    left_arm_swing_deg: float = 15.0
    right_arm_swing_deg: float = 13.0

    def varied(self, random: np.random.Generator, amount: float) -> Self:
        """An amount of 1 gives another person's gait; of 0.2, the same person's on another day."""
        # Clipped, so that no draw gives a negative width or a stride that the legs cannot reach.
        draws = random.standard_normal(len(_GAIT_SPREAD)).clip(-2.2, 2.2) * amount
        changes = zip(_GAIT_SPREAD.items(), draws.tolist(), strict=True)
        return replace(
            self, **{name: getattr(self, name) + spread * draw for (name, spread), draw in changes}
        )


# The standard deviation of each parameter between people.
_GAIT_SPREAD = {
    "stride_length_m": 0.08,
    "stride_time_s": 0.07,
    "stance_share": 0.012,
    "step_width_m": 0.025,
    "foot_lift_m": 0.012,
    "toe_out_deg": 5.0,
    "bounce_m": 0.003,
    "sway_m": 0.006,
    "twist_deg": 1.3,
    "lean_deg": 2.5,
    "side_lean_deg": 1.0,
    "head_tilt_deg": 4.0,
    "shoulder_slope_deg": 3.0,
    "arm_spread_deg": 2.5,
    "elbow_bend_deg": 5.0,
    "left_arm_swing_deg": 4.5,
    "right_arm_swing_deg": 4.5,
}


@dataclass(frozen=True)
class Person:
    body: Proportions = Proportions()
    gait: Gait = Gait()

    @classmethod
    def random(cls, seed: int) -> Self:
        random = np.random.default_rng(seed)
        size = 1 + 0.05 * float(np.clip(random.standard_normal(), -2.5, 2.5))
        typical = Proportions()
        body = Proportions(
            **{
                name: length_m * size * random.normal(1, 0.04)
                for name, length_m in asdict(typical).items()
            }
        )
        gait = Gait().varied(random, 1.0)
        stride_length_m = gait.stride_length_m * body.leg_m / typical.leg_m
        return cls(body, replace(gait, stride_length_m=stride_length_m))
