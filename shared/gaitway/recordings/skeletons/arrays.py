"""Reads joints from a NumPy array."""

import numpy as np

from gaitway.recordings.skeletons.anatomy import JointColumns, find_joint_columns, no_body_error
from gaitway.recordings.skeletons.rows import Rows, check_frames, in_sdk_order, sdk_orders
from gaitway.recordings.tables.states import unnamed_states
from gaitway.skeleton.picture_points import keypoints_2d_error
from gaitway.skeleton.trackers import ORDERS

_MOST_VALUES = 8
"""An Azure Kinect's joint has a position, a quaternion and a confidence. A mask is wider."""


def read_joint_array(array: np.ndarray) -> Rows | None:
    """Takes (frames, joints, values), perhaps with an axis for its one body, or (frames, values).

    Returns None for any other array, which may hold masks. No mask has negative values.
    """
    if array.ndim == 4 and 1 in array.shape[:2] and array.shape[2] in ORDERS:
        array = array[0] if len(array) == 1 else array[:, 0]
    guesses: tuple[JointColumns, ...] = ()
    if array.ndim == 3 and 1 < array.shape[2] <= _MOST_VALUES:
        if array.shape[2] == 2:
            raise keypoints_2d_error()
        guesses = (in_sdk_order(array.shape[1], stride=array.shape[2]),)
    elif array.ndim == 2 and array.dtype.kind == "f" and (array < 0).any():
        guesses = sdk_orders(array.shape[1])
    if not guesses:
        return None
    check_frames(len(array))
    if not len(array):
        raise no_body_error()
    numbers = array.reshape(len(array), -1).astype(float)
    joints = find_joint_columns(numbers, guesses)
    states = unnamed_states(numbers, joints.columns[:, 0], range(numbers.shape[1]))
    return Rows("NumPy array of joints", numbers, joints, states)
