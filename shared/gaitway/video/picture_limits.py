"""The limits and the default frame rate that video and masks share. They need no PyAV."""

from gaitway import limits
from gaitway.errors import TooLargeError

DEFAULT_FPS = 25.0


def check_size(width: float, height: float) -> None:
    if width * height > limits.IMAGE_PIXELS:
        raise TooLargeError(
            f"A picture of {width:.0f} × {height:.0f} is past the limit of"
            f" {limits.IMAGE_PIXELS:,} pixels. Scale it down."
        )


def check_length(frames: float) -> None:
    if frames > limits.PICTURES:
        raise TooLargeError(
            f"This recording has more than {limits.PICTURES:,} frames. Cut it into shorter ones."
        )
