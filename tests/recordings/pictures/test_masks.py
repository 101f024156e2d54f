import io
import struct
import zipfile
import zlib

import numpy as np
import pytest
from PIL import Image

from gaitway import limits
from gaitway.errors import SeveralPeopleError, TooLargeError, UnreadableRecordingError
from gaitway.recordings import read_walks
from gaitway.recordings.pictures.masks import zip_mask_folder
from gaitway.silhouette.alignment import align
from gaitway.silhouette.gait import analyse
from gaitway.silhouette.origin import is_from_another_segmenter
from tests.films import crossing, film


@pytest.fixture(scope="module")
def raw():
    return crossing(duration_s=1.2)


def npy(array, save=np.save):
    save(file := io.BytesIO(), array)
    return file.getvalue()


def picture(pixels, kind="PNG"):
    Image.fromarray(pixels).save(file := io.BytesIO(), kind)
    return file.getvalue()


def pages(masks):
    first, *others = map(Image.fromarray, masks)
    first.save(file := io.BytesIO(), "TIFF", save_all=True, append_images=others)
    return file.getvalue()


def zipped(files):
    with zipfile.ZipFile(data := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return data.getvalue()


def images_of(source, **options):
    (walk,) = read_walks(source, **options)
    return walk.masks.images


def expected(raw):
    return np.array([align(mask).image for mask in raw])


@pytest.mark.parametrize(
    "convention",
    [
        lambda masks: masks,
        lambda masks: masks.astype(np.uint8),
        lambda masks: masks.astype(np.int64) * 255,
        lambda masks: masks.astype(np.uint16) * 65535,
        lambda masks: masks.astype(np.float16),
        lambda masks: masks.astype(">f8") * 255,
        lambda masks: np.where(masks, 1, np.nan),
        lambda masks: ~masks,
        lambda masks: masks[:, None],
        lambda masks: masks[..., None].repeat(3, axis=3),
        np.asfortranarray,
        lambda masks: masks * np.linspace(1, 11, masks.shape[1], dtype=int)[:, None],
        lambda masks: np.where(masks, 255, 127 * np.roll(masks, 9, axis=2)).astype(np.uint8),
    ],
)
def test_every_value_convention_gives_the_same_walk(raw, convention):
    assert np.array_equal(images_of(npy(convention(raw))), expected(raw))


@pytest.mark.parametrize("columns", [slice(None), slice(10, 54)])
def test_an_aligned_stack_keeps_its_grey_edges_and_is_not_cut_off(raw, columns):
    stack = expected(raw)

    images = images_of(npy(stack[..., columns] / 255, np.savez_compressed))

    assert np.abs(images.astype(int) - stack).mean() < 1
    assert len(np.unique(images)) > 10


def test_times_come_from_the_frame_rate(raw):
    assert read_walks(npy(raw))[0].masks.times_s[25] == 1
    assert read_walks(npy(raw), fps=10)[0].masks.times_s[25] == 2.5


def test_a_folder_and_its_zip_are_read_in_natural_order(raw, tmp_path):
    for number, mask in enumerate(raw):
        (tmp_path / f"walk-{number}.PNG").write_bytes(picture(mask))
    (tmp_path / "._walk-1.png").write_bytes(b"resource fork")
    (tmp_path / "notes.txt").write_text("Tuesday")

    assert np.array_equal(images_of(tmp_path), expected(raw))
    assert np.array_equal(images_of(zip_mask_folder(tmp_path)), expected(raw))


def test_tight_crops_and_lossy_or_transparent_images_are_walks(raw):
    boxes = [align(mask).box_px for mask in raw]
    shades = raw.astype(np.uint8) * 255
    for files in (
        [picture(~m[y : y + h, x : x + w]) for m, (x, y, w, h) in zip(raw, boxes, strict=True)],
        [picture(m[y : y + h, x : x + w]) for m, (x, y, w, h) in zip(raw, boxes, strict=True)],
        [picture(shade, "JPEG") for shade in shades],
        [picture(np.dstack([film(raw[:1])[0], shade])) for shade in shades],
    ):
        images = images_of(zipped({f"walk/{n}.png": file for n, file in enumerate(files)}))
        assert np.abs(images.astype(int) - expected(raw)).mean() < 3


def test_a_loose_head_is_kept_and_specks_are_not(raw):
    ragged = raw.copy()
    top = raw[0].any(axis=1).argmax()
    ragged[:, top + 14 : top + 20] = False
    specked = ragged.copy()
    specked[:, 5:12, 5:9] = specked[:, 190:200, 240:250] = True

    assert np.array_equal(images_of(npy(specked)), expected(ragged))


def test_two_people_in_raw_masks_must_be_chosen_from():
    both = npy(crossing() | crossing(2, 270, distance_m=4))

    with pytest.raises(SeveralPeopleError, match="right to left"):
        read_walks(both)
    assert analyse(read_walks(both, body="2")[0].masks).cycles >= 1


@pytest.mark.parametrize(
    ("data", "words"),
    [
        (lambda raw: npy(film(raw)), "photographs"),
        (lambda raw: npy(np.random.default_rng(0).random((30, 64, 64))), "noise"),
        (lambda raw: npy(np.zeros((2, 30, 64, 64))), "shape"),
        (lambda raw: npy(raw)[:-500], "NumPy"),
        (lambda raw: zipped({"1.png": picture(raw[0]), "2.png": b"text"}), "Image 2"),
        (lambda raw: zipped({"1.png": picture(raw[0])[:-80]}), "Image 1 is damaged"),
        (lambda raw: zipped({"a/1.png": b"", "b/1.png": b""}), "one walk at a time"),
        (lambda raw: zipped({"notes.txt": b"Tuesday"}), "no mask images"),
        (lambda raw: zipped({"xl/workbook.xml": b"", "thumbnail.jpeg": b""}), "Save it as CSV"),
        (lambda raw: npy(np.ones((60, 25, 4))), "bones make no human"),
        (pages, "several pages"),
    ],
)
def test_what_is_no_stack_of_masks_gets_a_reason(raw, data, words):
    with pytest.raises(UnreadableRecordingError, match=words):
        read_walks(data(raw))


def png_claiming(width, height):
    """Only the header is true to the size, so to unpack it would fail in another way."""
    small = picture(np.zeros((8, 8), np.uint8))
    header = b"IHDR" + struct.pack(">II", width, height) + small[24:29]
    return small[:12] + header + struct.pack(">I", zlib.crc32(header)) + small[33:]


@pytest.mark.parametrize(
    ("side_px", "count"), [(5_000, 1), (11_000, 1), (60_000, 1), (3_000, 300), (8, 9_001)]
)
def test_images_past_the_limits_are_refused_unread(side_px, count):
    assert limits.PICTURES == 9_000
    with pytest.raises(TooLargeError):
        read_walks(
            zipped(
                {f"{n}.png": png for png in [png_claiming(side_px, side_px)] for n in range(count)}
            )
        )


def test_masks_of_a_scene_are_known_to_be_another_segmenter_s_and_aligned_ones_are_not(raw):
    (scene,) = read_walks(npy(raw))
    (aligned,) = read_walks(npy(scene.masks.images))

    assert is_from_another_segmenter(scene.masks)
    assert not is_from_another_segmenter(aligned.masks)
