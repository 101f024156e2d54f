"""A walk: one person's frames, as skeletons, as masks or as both."""

import hashlib
import zlib
from dataclasses import dataclass, replace
from typing import Literal, Self

import numpy as np

from gaitway.arrays import Bytes, Floats, pack, unpack
from gaitway.errors import InvalidInputError
from gaitway.skeleton.joints import Joint, SkeletonModel

MASK_SIZE_PX = 64

Direction = Literal["towards", "away", "across", "unknown"]
"""Which way somebody walks, as the camera sees it."""


@dataclass(frozen=True, eq=False)
class Skeletons:
    """One body through time, as its sensor saw it: any up axis, any tilt, any origin.

    times_s: (frames,) float64, on the sensor's own clock.
    joints_m: (frames, 25, 3) float32, indexed by `Joint`; NaN where a joint is missing.
    states: (frames, 25) of `TrackingState`; all tracked where the source does not say.
    floor: the floor's upward unit normal and its distance from the origin, where known.
    """

    model: SkeletonModel
    times_s: Floats
    joints_m: Floats
    states: Bytes
    floor: tuple[float, float, float, float] | None = None

    def __post_init__(self) -> None:
        frames, joints = len(self.times_s), len(Joint)
        for name, dtype, shape in (
            ("times_s", np.float64, (frames,)),
            ("joints_m", np.float32, (frames, joints, 3)),
            ("states", np.uint8, (frames, joints)),
        ):
            array = np.asarray(getattr(self, name), dtype)
            if array.shape != shape:
                raise InvalidInputError(f"{name} has the shape {array.shape}; it needs {shape}.")
            object.__setattr__(self, name, array)

    def __len__(self) -> int:
        return len(self.times_s)

    def __getitem__(self, frames: slice | np.ndarray) -> Self:
        return replace(
            self,
            times_s=self.times_s[frames],
            joints_m=self.joints_m[frames],
            states=self.states[frames],
        )


@dataclass(frozen=True, eq=False)
class Masks:
    """One body's silhouettes through time, each scaled to full height and centred.

    times_s: (frames,) float64, on the camera's own clock.
    images: (frames, 64, 64); 255 is body, 0 is background, and edges may be grey.
    boxes_px: (frames, 4) float32; left, top, width and height of the body in the camera's picture.
    """

    times_s: Floats
    images: Bytes
    boxes_px: Floats

    def __len__(self) -> int:
        return len(self.times_s)

    def __getitem__(self, frames: slice | np.ndarray) -> Self:
        return type(self)(self.times_s[frames], self.images[frames], self.boxes_px[frames])


@dataclass(frozen=True, eq=False)
class Walk:
    skeletons: Skeletons | None = None
    masks: Masks | None = None

    def to_bytes(self) -> bytes:
        """The stored form. Signatures are rebuilt from it, so every later release must read it."""
        # Joints hardly repeat and masks only in runs, so looking for more costs time for nothing.
        packer = zlib.compressobj(strategy=zlib.Z_RLE)
        return packer.compress(pack(_Stored(format=1, walk=self))) + packer.flush()

    @staticmethod
    def from_bytes(data: bytes) -> "Walk":
        return unpack(zlib.decompress(data), _Stored).walk

    def digest(self) -> str:
        """Names the content: the same bodies in the same order, whatever the clock said."""
        content = hashlib.sha256()
        if self.skeletons is not None:
            content.update(np.nan_to_num(self.skeletons.joints_m).astype("<f4").tobytes())
        if self.masks is not None:
            content.update(self.masks.images.tobytes())
        return content.hexdigest()[:32]


@dataclass(frozen=True)
class _Stored:
    format: int
    walk: Walk
