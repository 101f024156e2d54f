"""Tells the person model's masks from other masks of a scene, which compare badly with them."""

import numpy as np

from gaitway.walk import Masks


def is_from_another_segmenter(masks: Masks) -> bool:
    """Returns true for masks cut from whole pictures by 0.2.0's video reader or by another tool.

    No stored format names a mask's maker, but its boxes show it in all of them. Those of a scene
    move about, and only the person model places them to a fraction of a pixel.
    """
    boxes_px = masks.boxes_px[~masks.is_blank()]
    travel_px = np.ptp(boxes_px[:, :2] + boxes_px[:, 2:] / 2, axis=0).max()
    return bool(travel_px > 0.2 * np.median(boxes_px[:, 3]) and not (boxes_px % 1).any())
