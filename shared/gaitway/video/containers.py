"""The video containers that Gaitway opens. None of them can name another file or an address."""

import re

# FFmpeg's name for each reader, and how its files begin.
SIGNATURES = {
    "asf": rb"\x30\x26\xb2\x75",
    "avi": rb"RIFF.{4}AVI ",
    "flv": rb"FLV\x01",
    "gif": rb"GIF8[79]a",
    "matroska": rb"\x1a\x45\xdf\xa3",
    "mov": rb"\x00.{3}(ftyp|moov|mdat|wide|free)",
    "mpeg": rb"\x00\x00\x01\xba",
    "mpegts": rb"(.{4})?G\x40[\x00\x11].{185}(.{4})?G",
    "ogg": rb"OggS\x00",
}
_ANY_SIGNATURE = re.compile(b"|".join(SIGNATURES.values()), re.DOTALL)


def is_video(head: bytes) -> bool:
    """Judges by a file's first 200 bytes or more."""
    return bool(_ANY_SIGNATURE.match(head))
