"""What an installer has marked in a camera's picture: areas to ignore, and a line."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from gaitway.crossing import LinePx
from gaitway.silhouette.boxes import Box

Point = tuple[float, float]
"""Shares of the picture's width and height, from its top left corner."""

Size = tuple[int, int]


@dataclass(frozen=True)
class Line:
    """`inside` is any point on the side that counts as in."""

    start: Point
    end: Point
    inside: Point

    @property
    def inside_offset(self) -> float:
        """How far `inside` lies to the right of the line, looking along it."""
        start, end, inside = (complex(*point) for point in (self.start, self.end, self.inside))
        return ((inside - start) / (end - start)).imag * abs(end - start)

    def in_pixels(self, size: Size) -> LinePx:
        ends = (self.start, self.end) if self.inside_offset > 0 else (self.end, self.start)
        (x0, y0), (x1, y1), (width, height) = *ends, size
        return x0 * width, y0 * height, x1 * width, y1 * height


@dataclass(frozen=True)
class Layout:
    ignore: Sequence[Sequence[Point]] = ()
    line: Line | None = None

    def ignores(self, box: Box, size: Size) -> bool:
        """Whether the feet of somebody in this box are in an ignored area."""
        return self._is_ignored(box.x / size[0], box.bottom / size[1])

    def hides(self, box: Box, size: Size) -> bool:
        """Whether the head is in one too, so that they cannot be in a walker's way."""
        return self.ignores(box, size) and self._is_ignored(box.x / size[0], box.top / size[1])

    def _is_ignored(self, x: float, y: float) -> bool:
        # OpenCV's test is made for pixels. A body that the picture's edge cuts off is at that edge.
        point = tuple(1000 * min(max(share, 0.001), 0.999) for share in (x, y))
        areas = (1000 * np.array(area, np.float32) for area in self.ignore)
        return any(cv2.pointPolygonTest(area, point, False) >= 0 for area in areas)


UNMARKED = Layout()
