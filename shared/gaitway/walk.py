"""A walk: one person's frames, as skeletons, as masks or as both."""

import hashlib
import zlib
from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any, ClassVar, Literal, Self

import numpy as np

from gaitway.arrays import Bools, Bytes, Floats, pack, unpack
from gaitway.errors import InvalidInputError
from gaitway.skeleton.joints import Joint
from gaitway.skeleton.trackers import SkeletonModel

MASK_SIZE_PX = 64
SILHOUETTE = "silhouette"

Direction = Literal["towards", "away", "across", "unknown"]
"""Which way somebody walks, as the camera sees it."""
Floor = tuple[float, float, float, float]


class Frames(ABC):
    """One body's frames of one kind.

    A subclass is a frozen dataclass whose arrays each have one row for each frame. Its fields are
    also its stored form. `walk_field` names the field of `Walk` that holds it.
    """

    walk_field: ClassVar[str]
    times_s: Floats

    @property
    @abstractmethod
    def kind(self) -> str:
        """Frames are compared only with frames of the same kind."""

    @abstractmethod
    def is_blank(self) -> Bools:
        """Returns which frames show nothing at all."""

    @abstractmethod
    def content(self) -> bytes:
        """Returns what a walk's digest covers: the body in each frame, without the times."""

    def __len__(self) -> int:
        return len(self.times_s)

    def __getitem__(self, frames: slice | np.ndarray) -> Self:
        return self._with({name: array[frames] for name, array in self._arrays().items()})

    def join(self, *later: Self) -> Self:
        """Returns these frames followed by the later ones."""
        arrays = [each._arrays() for each in (self, *later)]
        return self._with({name: np.concatenate([a[name] for a in arrays]) for name in arrays[0]})

    def _conform(self, name: str, dtype: type[np.generic], *row_shape: int) -> None:
        """Converts a field to `dtype`, and raises unless it has such a row for each frame."""
        array, shape = np.asarray(getattr(self, name), dtype), (len(self), *row_shape)
        if array.shape != shape:
            raise InvalidInputError(f"{name} has the shape {array.shape}; it needs {shape}.")
        object.__setattr__(self, name, array)

    def _arrays(self) -> dict[str, np.ndarray]:
        return {name: value for name, value in vars(self).items() if isinstance(value, np.ndarray)}

    def _with(self, arrays: dict[str, np.ndarray]) -> Self:
        return type(self)(**vars(self) | arrays)


@dataclass(frozen=True, eq=False)
class Skeletons(Frames):
    """One body through time, as its sensor saw it: any up axis, any tilt, any origin.

    times_s: (frames,) float64, on the sensor's own clock.
    joints_m: (frames, 25, 3) float32, indexed by `Joint`; NaN where a joint is missing.
    states: (frames, 25) of `TrackingState`; all tracked where the source does not say.
    floor: the floor's upward unit normal and its distance from the origin, where known.
    """

    walk_field: ClassVar[str] = "skeletons"

    model: SkeletonModel
    times_s: Floats
    joints_m: Floats
    states: Bytes
    floor: Floor | None = None

    def __post_init__(self) -> None:
        self._conform("times_s", np.float64)
        self._conform("joints_m", np.float32, len(Joint), 3)
        self._conform("states", np.uint8, len(Joint))

    @property
    def kind(self) -> str:
        return str(self.model)

    def is_blank(self) -> Bools:
        return np.asarray(np.isnan(self.joints_m).all(axis=(1, 2)))

    def content(self) -> bytes:
        # Adding zero turns -0.0 into 0.0.
        return (np.nan_to_num(self.joints_m) + 0).astype("<f4").tobytes()

    def join(self, *later: Self) -> Self:
        floor = newest_floor([each.floor for each in (self, *later)])
        return replace(super().join(*later), floor=floor)


def newest_floor(floors: Sequence[Floor | None]) -> Floor | None:
    """Returns the last that is known, which stands for frames that are joined."""
    return next(filter(None, reversed(floors)), None)


@dataclass(frozen=True, eq=False)
class Masks(Frames):
    """One body's silhouettes through time, each scaled to full height and centred.

    times_s: (frames,) float64, on the camera's own clock.
    images: (frames, 64, 64) uint8; 255 is body, 0 is background, and edges may be grey.
    boxes_px: (frames, 4) float32; left, top, width and height of the body in the camera's picture.
    """

    walk_field: ClassVar[str] = "masks"

    times_s: Floats
    images: Bytes
    boxes_px: Floats

    def __post_init__(self) -> None:
        self._conform("times_s", np.float64)
        self._conform("images", np.uint8, MASK_SIZE_PX, MASK_SIZE_PX)
        self._conform("boxes_px", np.float32, 4)

    @property
    def kind(self) -> str:
        return SILHOUETTE

    def is_blank(self) -> Bools:
        return np.asarray(~self.images.any(axis=(1, 2)))

    def content(self) -> bytes:
        return self.images.tobytes()


@dataclass(frozen=True, eq=False)
class Walk:
    skeletons: Skeletons | None = None
    masks: Masks | None = None

    @classmethod
    def of(cls, parts: Iterable[Frames]) -> Self:
        """Makes a walk of any frames. Parts of one class are joined, and empty ones left out."""
        groups: dict[str, list[Any]] = {}
        for frames in filter(len, parts):
            groups.setdefault(frames.walk_field, []).append(frames)
        return cls(**{name: first.join(*later) for name, (first, *later) in groups.items()})

    @property
    def parts(self) -> Sequence[Frames]:
        """The walk's frames of each kind that it has."""
        return [frames for frames in vars(self).values() if frames is not None]

    def split(self, cuts_s: Sequence[float]) -> list[Self]:
        """Returns the walks between the rising times `cuts_s`, leaving out the empty ones."""
        places = [
            (frames, np.searchsorted(cuts_s, frames.times_s, "right")) for frames in self.parts
        ]
        walks = (self.of(f[place == n] for f, place in places) for n in range(len(cuts_s) + 1))
        return [walk for walk in walks if walk.parts]

    def to_bytes(self) -> bytes:
        """Returns the stored form. Signatures are rebuilt from it, so it must stay readable."""
        # Run-length coding is enough, since joints hardly repeat and masks only in runs.
        packer = zlib.compressobj(strategy=zlib.Z_RLE)
        return packer.compress(pack(_Stored(format=1, walk=self))) + packer.flush()

    @staticmethod
    def from_bytes(data: bytes) -> "Walk":
        return unpack(zlib.decompress(data), _Stored).walk

    def digest(self) -> str:
        """Returns a hash that is equal for the same bodies in the same order, at any times."""
        content = b"".join(frames.content() for frames in self.parts)
        return hashlib.sha256(content).hexdigest()[:32]


@dataclass(frozen=True)
class _Stored:
    format: int
    walk: Walk
