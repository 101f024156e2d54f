"""What is learnt from a gallery."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from gaitway.arrays import pack, unpack
from gaitway.recognition.signature import Signature


@dataclass(frozen=True)
class Enrolled:
    subject: str
    digest: str
    kinds: tuple[str, ...]


@dataclass(frozen=True)
class Model:
    walks: int

    def to_bytes(self) -> bytes:
        return pack(self)

    @staticmethod
    def from_bytes(data: bytes) -> "Model":
        return unpack(data, Model)


def fit(walks: Sequence[Enrolled], load: Callable[[Enrolled], tuple[Signature, bytes]]) -> Model:
    """The paper's method learns nothing."""
    return Model(len(walks))
