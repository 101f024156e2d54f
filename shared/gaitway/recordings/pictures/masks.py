"""Reads masks from an array, or from images in a folder or a zip archive."""

import io
import re
import zipfile
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path, PurePosixPath

import numpy as np
from PIL import Image

from gaitway import limits
from gaitway.arrays import Bytes
from gaitway.errors import TooLargeError, UnreadableRecordingError
from gaitway.recordings.archives import open_zip
from gaitway.recordings.pictures.passes import choose_passes
from gaitway.recordings.quiet import without_warnings
from gaitway.silhouette.alignment import SMALLEST_HEIGHT_PX
from gaitway.silhouette.raw import as_mask, detect_in_mask, one_walker
from gaitway.silhouette.tracking import Tracker, passes_among
from gaitway.video.picture_limits import DEFAULT_FPS, check_length, check_size
from gaitway.walk import Walk

IMAGE_FORMATS = ("PNG", "JPEG", "BMP", "PPM", "TIFF")
IMAGE_SUFFIXES = {".png", ".jpg", ".jpeg", ".bmp", ".pbm", ".pgm", ".ppm", ".tif", ".tiff"}
_IN_WORKBOOKS = {"xl/workbook.xml", "content.xml"}


def read_mask_stack(stack: np.ndarray, fps: float | None, body: str | None) -> list[Walk]:
    """Takes (frames, height, width), with or without an axis of channels."""
    frames = stack[None] if stack.ndim == 2 else stack
    if frames.ndim == 4 and frames.shape[1] in (1, 3):
        frames = np.moveaxis(frames, 1, -1)
    is_plain = frames.ndim == 3 or (frames.ndim == 4 and frames.shape[3] in (1, 3, 4))
    if not is_plain or not frames.size or min(frames.shape[1:3]) < SMALLEST_HEIGHT_PX:
        raise UnreadableRecordingError(
            f"This array has the shape {stack.shape}. Skeletons have (frames, joints, 3). Masks"
            f" have (frames, height, width), with {SMALLEST_HEIGHT_PX} pixels or more each way."
        )
    check_length(len(frames))
    check_size(frames.shape[2], frames.shape[1])
    return _read(lambda: map(as_mask, frames), fps, body)


def read_mask_folder(folder: Path, fps: float | None, body: str | None) -> list[Walk]:
    return _read_images([path.read_bytes() for path in _files_in(folder)], fps, body)


def read_mask_zip(data: bytes, fps: float | None, body: str | None) -> list[Walk]:
    with open_zip(data) as archive:
        if _IN_WORKBOOKS & set(archive.namelist()):
            raise UnreadableRecordingError("This is a spreadsheet's workbook. Save it as CSV.")
        names = _images_among(archive.namelist())
        folders = sorted({str(PurePosixPath(name).parent) for name in names})
        if len(folders) > 1:
            raise UnreadableRecordingError(
                f"This archive has images in {len(folders)} folders, such as {folders[0]!r} and"
                f" {folders[1]!r}. Send one walk at a time."
            )
        files = [archive.read(name) for name in names]
    return _read_images(files, fps, body)


def read_mask_image(data: bytes, fps: float | None, body: str | None) -> list[Walk]:
    return _read_images([data], fps, body)


def zip_mask_folder(folder: Path) -> bytes:
    """Returns a folder's images as one file to upload."""
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as archive:
        for path in _files_in(folder):
            archive.write(path, path.name)
    return data.getvalue()


def _files_in(folder: Path) -> list[Path]:
    names = [path.name for path in folder.iterdir() if path.is_file()]
    paths = [folder / name for name in _images_among(names)]
    if sum(path.stat().st_size for path in paths) > limits.UNPACKED_BYTES:
        raise TooLargeError(f"These images take more than {limits.UNPACKED_BYTES:,} bytes.")
    return paths


def _images_among(names: Sequence[str]) -> list[str]:
    """Returns them in natural order (2.png before 10.png), without macOS's hidden files."""
    images = [
        name
        for name in names
        if (path := PurePosixPath(name)).suffix.lower() in IMAGE_SUFFIXES
        and not path.name.startswith(".")
    ]
    if not images:
        raise UnreadableRecordingError(
            "A folder or a zip archive is read as one walk's masks, and this has no mask images"
            " (PNG, JPEG, BMP or TIFF). To read the recordings in a folder, name them: FOLDER/*."
        )
    check_length(len(images))
    return sorted(images, key=lambda name: re.sub(r"\d+", lambda run: run[0].zfill(24), name))


def _read_images(files: Sequence[bytes], fps: float | None, body: str | None) -> list[Walk]:
    sizes = [_open(data, number).size for number, data in enumerate(files, start=1)]
    for size in sizes:
        check_size(*size)
    if sum(width * height for width, height in sizes) > limits.MASK_PIXELS:
        raise TooLargeError(f"These images have more than {limits.MASK_PIXELS:,} pixels in all.")
    return _read(lambda: (_decode(data, n) for n, data in enumerate(files, start=1)), fps, body)


def _open(data: bytes, number: int) -> Image.Image:
    """Reads the header and no pixels."""
    try:
        with without_warnings():
            return Image.open(io.BytesIO(data), formats=IMAGE_FORMATS)
    except Image.DecompressionBombError as error:
        raise TooLargeError(f"Image {number} has over {limits.IMAGE_PIXELS:,} pixels.") from error
    except (OSError, ValueError) as error:
        raise UnreadableRecordingError(f"Image {number} is damaged, or is no image.") from error


def _decode(data: bytes, number: int) -> Bytes:
    try:
        image = _open(data, number)
        if getattr(image, "is_animated", False):
            raise UnreadableRecordingError(
                f"Image {number} has several pages. Save each as a file, or all as one .npy."
            )
        return as_mask(np.asarray(image))
    except (OSError, ValueError, SyntaxError) as error:
        raise UnreadableRecordingError(f"Image {number} is damaged: {error}.") from error


def _read(masks: Callable[[], Iterator[Bytes]], fps: float | None, body: str | None) -> list[Walk]:
    """`masks` starts afresh at each call, so that only one is unpacked at a time."""
    fps = fps or DEFAULT_FPS
    if (walker := one_walker(masks(), fps)) is not None:
        return [Walk(masks=walker)]
    tracker = Tracker()
    frames = [
        frame
        for number, mask in enumerate(masks())
        for frame in tracker.update(number / fps, detect_in_mask(mask))
    ]
    return choose_passes(passes_among(frames), body, tracker.left_out)
