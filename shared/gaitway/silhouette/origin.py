"""Tells the person model's masks from other masks of a scene, which compare badly with them."""

import numpy as np

from gaitway.silhouette.direction import travel
from gaitway.walk import Masks


def is_from_another_segmenter(masks: Masks) -> bool:
    """Returns true for masks cut from whole pictures by 0.2.0's video reader or by another tool.

    No stored format names a mask's maker, but its boxes show it in all of them. Those of a scene
    move about, and only the person model places them to a fraction of a pixel.
    """
    boxes_px = masks.boxes_px[~masks.is_blank()]
    return bool(np.ptp(travel(boxes_px), axis=0).max() > 0.2 and not (boxes_px % 1).any())
