"""What a walk shows of the walker, and so which other walks it can vouch for or rule out."""

from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

import numpy as np

from gaitway.arrays import Bools

SAME_ANGLE_DEG = 25


class View(NamedTuple):
    """The camera, and the angle between the walk and the line to it. None stands for any."""

    camera: str | None = None
    angle_deg: int | None = None

    def is_like(self, other: "View") -> bool:
        """A walk from a named camera is like only that camera's walks."""
        if self.camera not in (None, other.camera):
            return False
        if self.angle_deg is None or other.angle_deg is None:
            return True
        return abs(self.angle_deg - other.angle_deg) <= SAME_ANGLE_DEG


def alike_views(views: Sequence[View]) -> Bools:
    """Returns (views, views): which are like each other."""
    numbers = {view: number for number, view in enumerate(dict.fromkeys(views))}
    table = np.array([[first.is_like(second) for second in numbers] for first in numbers])
    rows = [numbers[view] for view in views]
    return np.asarray((table & table.T)[np.ix_(rows, rows)])


def most_helpful_camera(own: Collection[View], others: Iterable[View]) -> str | None:
    """Returns the camera, of those that have not seen a subject, whose angle is farthest from
    all of the subject's. Such a walk also helps at the cameras near that angle."""

    def gap_deg(view: View) -> int:
        return min(abs((view.angle_deg or 0) - (each.angle_deg or 0)) for each in own)

    known = {None, *(view.camera for view in own)}
    lacking = [view for view in others if view.camera not in known]
    return min(lacking, key=lambda view: (-gap_deg(view), view.camera), default=View()).camera
