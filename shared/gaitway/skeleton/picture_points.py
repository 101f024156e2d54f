"""Tells points in a picture from joints in space. Only the latter have a body's true lengths."""

import numpy as np

from gaitway.arrays import Floats
from gaitway.errors import UnreadableRecordingError
from gaitway.skeleton.joints import Joint
from gaitway.skeleton.trackers import SkeletonModel

_HIPS = [Joint.HIP_LEFT, Joint.HIP_RIGHT]
_LIMBS = [*_HIPS, Joint.SHOULDER_LEFT, Joint.SHOULDER_RIGHT, Joint.KNEE_LEFT, Joint.ANKLE_LEFT]
_FRAMES_LOOKED_AT = 32


def keypoints_2d_error() -> UnreadableRecordingError:
    return UnreadableRecordingError(
        "These are 2-D keypoints: places in a picture, with no depth. Give Gaitway the video"
        " itself, or 3-D joints such as MediaPipe's world landmarks."
    )


def refuse_picture_points(model: SkeletonModel, joints: Floats) -> None:
    """Raises for 2-D keypoints with a confidence in place of z, and for MediaPipe's landmarks in
    the picture. joints: (frames, 25, 3) in any unit, before any turn of the axes."""
    points = joints[:, _LIMBS]
    points = points[np.isfinite(points).all(axis=(1, 2)) & np.all(points.any(axis=2), axis=1)]
    if not len(points):
        return
    points = points[:: len(points) // _FRAMES_LOOKED_AT + 1]
    size = np.ptp(points, axis=1).max(axis=1).mean()
    across, down, depth = np.abs(points[:, : len(_HIPS)].mean(axis=1)).mean(axis=0)
    # In the picture, only the depth is measured from the hips.
    if model.tracker.hip_centred and depth < 0.05 * size < min(across, down):
        raise UnreadableRecordingError(
            "These are MediaPipe's landmarks in the picture (pose_landmarks), which are not in"
            " metres. Save its pose_world_landmarks, or give Gaitway the video itself."
        )
    # In metres, a body may lie within 0 to 1 along one axis, but not along all three.
    is_share = ((points >= 0) & (points <= 1.05)).mean(axis=(0, 1)) > 0.95
    if is_share[2] and (points[..., 2] % 1).any() and (size > 10 or is_share.all()):
        raise keypoints_2d_error()
