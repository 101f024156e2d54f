"""Reads recordings and manifests as people have them."""

from gaitway.recordings.json.frame_format import to_json
from gaitway.recordings.manifest import BadRow, Manifest, ManifestRow, read_manifest
from gaitway.recordings.reading import RecordingContents, read_recording, read_walks
from gaitway.recordings.skeletons.assembly import Reading

__all__ = [
    "BadRow",
    "Manifest",
    "ManifestRow",
    "Reading",
    "RecordingContents",
    "read_manifest",
    "read_recording",
    "read_walks",
    "to_json",
]
