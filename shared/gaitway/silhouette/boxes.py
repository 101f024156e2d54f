"""Rectangles in a picture, in pixels."""

from dataclasses import dataclass
from typing import Self


@dataclass(frozen=True)
class Box:
    left: float
    top: float
    right: float
    bottom: float

    @classmethod
    def at(cls, left: float, top: float, width: float, height: float) -> Self:
        return cls(left, top, left + width, top + height)

    @classmethod
    def around(cls, x: float, y: float, width: float, height: float) -> Self:
        return cls.at(x - width / 2, y - height / 2, width, height)

    @property
    def width(self) -> float:
        return self.right - self.left

    @property
    def height(self) -> float:
        return self.bottom - self.top

    @property
    def x(self) -> float:
        return (self.left + self.right) / 2

    @property
    def y(self) -> float:
        return (self.top + self.bottom) / 2

    @property
    def area(self) -> float:
        return self.width * self.height

    def __or__(self, other: Self) -> "Box":
        left, top = min(self.left, other.left), min(self.top, other.top)
        return Box(left, top, max(self.right, other.right), max(self.bottom, other.bottom))

    def gaps(self, other: Self) -> tuple[float, float]:
        """Returns the columns and the rows between two boxes, negative where they share some."""
        return (
            max(self.left, other.left) - min(self.right, other.right),
            max(self.top, other.top) - min(self.bottom, other.bottom),
        )

    def overlap(self, other: Self) -> float:
        """Returns the share of the smaller box that lies in the other."""
        columns, rows = self.gaps(other)
        return min(columns, 0) * min(rows, 0) / max(min(self.area, other.area), 1e-9)

    def moved(self, columns: float, rows: float) -> "Box":
        return Box(self.left + columns, self.top + rows, self.right + columns, self.bottom + rows)

    def padded(self, margin: float) -> "Box":
        return Box(self.left - margin, self.top - margin, self.right + margin, self.bottom + margin)

    def scaled(self, factor: float) -> "Box":
        """Returns the same box in a picture that is `factor` times as large."""
        return Box(self.left * factor, self.top * factor, self.right * factor, self.bottom * factor)

    def window(self) -> tuple[slice, slice]:
        """Returns its rows and columns, for indexing a picture."""
        left, top, right, bottom = (
            max(0, round(edge)) for edge in (self.left, self.top, self.right, self.bottom)
        )
        return slice(top, bottom), slice(left, right)
