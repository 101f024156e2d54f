"""The small picture of a walker that a camera sends, if it has been asked to."""

import io

from PIL import Image
from PIL.JpegImagePlugin import JpegImageFile

from gaitway import limits
from gaitway.arrays import Bytes
from gaitway.errors import InvalidInputError, TooLargeError

_QUALITY = 80


def to_jpeg(rgb: Bytes) -> bytes:
    """Scales a (height, width, 3) picture down to the limit, and encodes it."""
    image = Image.fromarray(rgb)
    image.thumbnail((limits.SNAPSHOT_PX, limits.SNAPSHOT_PX))
    image.save(jpeg := io.BytesIO(), "JPEG", quality=_QUALITY)
    return jpeg.getvalue()


def check_jpeg(jpeg: bytes) -> None:
    if len(jpeg) > limits.SNAPSHOT_BYTES:
        raise TooLargeError(
            f"A snapshot may take {limits.SNAPSHOT_BYTES:,} bytes, not {len(jpeg):,}."
        )
    try:
        image = JpegImageFile(io.BytesIO(jpeg))
        if max(image.size) > limits.SNAPSHOT_PX:
            raise TooLargeError(
                f"A snapshot may have {limits.SNAPSHOT_PX} pixels a side,"
                f" not {image.width} × {image.height}."
            )
        image.load()
    except (OSError, SyntaxError, ValueError) as error:
        raise InvalidInputError("A snapshot must be a whole JPEG picture.") from error


def height_px(jpeg: bytes) -> int:
    return JpegImageFile(io.BytesIO(jpeg)).height
