import numpy as np
import pytest

from gaitway.crossing import crossing_of
from gaitway.video.layout import Line
from gaitway.walk import Masks

SIZE = (1000, 500)
DOOR = Line((0.5, 0.5), (0.5, 0.9), inside=(0.9, 0.1))


def masks_along(*corners, height=200.0):
    """Of a walker whose feet go from corner to corner, in pixels."""
    feet = np.concatenate(list(map(np.linspace, corners, corners[1:], [10] * len(corners))))
    boxes = np.column_stack([feet - (40, height), np.tile((80, height), (len(feet), 1))])
    return Masks(np.arange(len(feet)) / 10, np.ones((len(feet), 64, 64), np.uint8), boxes)


@pytest.mark.parametrize(
    ("xs", "direction"),
    [
        ([300, 700], "in"),
        ([700, 300], "out"),
        ([100, 490], None),
        ([300, 700, 300], None),
        ([300, 700, 300, 700], "in"),
        ([300, 505, 495, 505, 495, 700], "in"),
        ([495, 505, 495, 505], None),
        ([300, 508, 508], None),
        ([495, 495, 700], None),
    ],
)
def test_only_a_walk_from_one_side_to_the_other_has_a_direction(xs, direction):
    walker = masks_along(*((x, 400) for x in xs))
    assert crossing_of(walker, DOOR.in_pixels(SIZE)) == direction


def test_the_feet_count_and_only_between_the_ends_of_the_line():
    line_px = DOOR.in_pixels(SIZE)
    behind, in_front = (masks_along((300, y), (700, y)) for y in (240, 470))
    in_and_around = masks_along((300, 400), (700, 400), (700, 200), (300, 200))
    assert [crossing_of(each, line_px) for each in (behind, in_front)] == [None, None]
    assert crossing_of(in_and_around, line_px) == "in"


@pytest.mark.parametrize("frame", [0, 4, 9])
def test_one_wild_outline_crosses_nothing(frame):
    walker = masks_along((300, 400), (450, 400))
    walker.boxes_px[frame, 0] = 600
    assert crossing_of(walker, DOOR.in_pixels(SIZE)) is None


def test_too_little_to_go_by_gives_no_direction():
    walker = masks_along((300, 400), (700, 400))
    assert crossing_of(walker[::9], DOOR.in_pixels(SIZE)) is None
    assert crossing_of(walker, (500, 400, 500, 400)) is None
    assert crossing_of(masks_along((300, 400), (700, 400), height=0), (500, 0, 500, 500)) is None


def test_in_is_towards_the_inside_for_any_line_and_any_resolution():
    random = np.random.default_rng(0)
    for _ in range(100):
        middle, (along, across) = (
            random.uniform(0.3, 0.7, 2),
            np.linalg.qr(random.random((2, 2)))[0],
        )
        start, end, inside = middle - 0.2 * along, middle + 0.2 * along, middle + 0.2 * across
        size = random.integers(300, 4000, 2)
        line_px = Line(*map(tuple, (start, end, inside))).in_pixels(size)
        path = [(2 * middle - inside) * size, inside * size]
        ways = [masks_along(*way, height=size.min() / 3) for way in (path, path[::-1])]
        assert [crossing_of(way, line_px) for way in ways] == ["in", "out"]
