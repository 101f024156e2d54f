"""Finds the real recordings, which are third parties' and stay outside the checkout."""

import hashlib
import os
import tarfile
import tempfile
from pathlib import Path

BESIDE_CHECKOUT = Path(__file__).resolve().parents[2] / "shared"


class NoDataError(Exception):
    pass


def data_folder() -> Path:
    return Path(os.environ.get("GAITWAY_DATA") or BESIDE_CHECKOUT / "data")


def cache_folder() -> Path:
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "gaitway"


def unpacked(name: str) -> Path:
    """The folder of a data set, such as "gist", from the archives `<name>*.tar.xz`."""
    archives = sorted(data_folder().glob(f"{name}*.tar.xz"))
    if not archives:
        raise NoDataError(
            f"{data_folder()} holds no {name}*.tar.xz; set GAITWAY_DATA to a folder that does."
        )
    folder = cache_folder() / "data" / _fingerprint(archives) / name
    if not folder.exists():
        _unpack(archives, folder)
    return folder


def _fingerprint(archives: list[Path]) -> str:
    listing = str([(archive.name, archive.stat().st_size) for archive in archives])
    return hashlib.sha256(listing.encode()).hexdigest()[:12]


def _unpack(archives: list[Path], folder: Path) -> None:
    """The folder appears whole, by one rename, so processes that race each get a complete one."""
    folder.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
        for archive in archives:
            with tarfile.open(archive) as tar:
                tar.extractall(scratch, filter="data")
        try:
            (Path(scratch) / folder.name).rename(folder)
        except OSError:
            if not folder.exists():
                raise
