"""Reads recordings and manifests as people have them."""

from gaitway.recordings.frame_format import to_json
from gaitway.recordings.manifest import BadRow, Manifest, ManifestRow, read_manifest
from gaitway.recordings.reading import read_walks

__all__ = ["BadRow", "Manifest", "ManifestRow", "read_manifest", "read_walks", "to_json"]
