"""What files call the trackers' joints."""

import re
import unicodedata

from gaitway.skeleton.trackers import ORDERS


def bare_name(name: str) -> str:
    """Returns a name in lower case, without spaces or punctuation."""
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKC", name).casefold())


def find_joint(label: str) -> tuple[str, str] | None:
    """Splits a label into its joint and the rest: "L_Knee (x)" gives "kneeleft" and "x"."""
    bare = bare_name(label)
    # The longest match wins, since "sensor_KneeLeft" holds "rknee" too.
    if spelling := max(_ANY_SPELLING.findall(bare), key=len, default=""):
        return _SPELLINGS[spelling], bare.replace(spelling, "", 1)
    return None


def _spellings() -> dict[str, str]:
    spellings = {name: name for _, order in ORDERS.values() for name in order}
    for name in list(spellings):
        if found := re.fullmatch("(.+)(left|right|center)", name):
            part, side = found.groups()
            words = ("center", "centre", "centro") if side == "center" else (side, side[0])
            spellings |= {both: name for word in words for both in (part + word, word + part)}
        elif name.startswith("spine") and name.isalpha():
            # A ZED's CHEST_SPINE stays apart from an Azure Kinect's SPINE_CHEST.
            spellings.setdefault(name.removeprefix("spine") + "spine", name)
    return spellings | {"spinenaval": "spinenavel"}  # Early Azure SDKs spelt it so.


_SPELLINGS = _spellings()
# The lookahead lets matches overlap.
_ANY_SPELLING = re.compile(f"(?=({'|'.join(sorted(_SPELLINGS, key=len, reverse=True))}))")
