"""The video containers that Gaitway opens. None of them can name another file or an address."""

import re

HEAD_BYTES = 512
# FFmpeg's name for each demuxer, and how its files begin.
_SIGNATURES = {
    "asf": rb"\x30\x26\xb2\x75",
    "avi": rb"RIFF.{4}AVI ",
    "flv": rb"FLV\x01",
    "gif": rb"GIF8[79]a",
    "matroska": rb"\x1a\x45\xdf\xa3",
    "mov": rb"\x00.{3}(ftyp|moov|mdat|wide|free)",
    "mpeg": rb"\x00\x00\x01\xba",
    "mpegts": rb"(.{4})?G\x40[\x00\x11].{185}(.{4})?G",
    "ogg": rb"OggS\x00",
    # Bare streams start with a parameter set, a delimiter or supplementary information.
    "hevc": rb"\x00?\x00\x00\x01[\x40\x46\x4e]\x01",
    "h264": rb"\x00?\x00\x00\x01[\x06\x09\x27\x47\x67]",
}


def container_of(head: bytes) -> str | None:
    """Returns FFmpeg's name for the container of a file that starts with these bytes."""
    matching = (name for name, start in _SIGNATURES.items() if re.match(start, head, re.DOTALL))
    return next(matching, None)


def is_video(head: bytes) -> bool:
    return container_of(head) is not None
