"""Gaitway tells who is walking past a camera from body shape and gait.

gallery = gaitway.Gallery()
gallery.enroll("ada", "ada-1.csv")
gallery.match("somebody.csv").subject
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from gaitway.client import Client as Client
    from gaitway.errors import GaitwayError as GaitwayError
    from gaitway.gallery import Gallery as Gallery
    from gaitway.groups import group as group
    from gaitway.recognition.results import Candidate as Candidate
    from gaitway.recognition.results import Method as Method
    from gaitway.recognition.results import Result as Result
    from gaitway.recognition.results import Verdict as Verdict
    from gaitway.recordings import read_walks as read_walks
    from gaitway.skeleton.joints import Joint as Joint
    from gaitway.walk import Masks as Masks
    from gaitway.walk import Skeletons as Skeletons
    from gaitway.walk import Walk as Walk

# Each name is loaded on first use, so that `import gaitway` costs nothing.
_MODULES = {
    "Candidate": "recognition.results",
    "Client": "client",
    "GaitwayError": "errors",
    "Gallery": "gallery",
    "Joint": "skeleton.joints",
    "Masks": "walk",
    "Method": "recognition.results",
    "Result": "recognition.results",
    "Skeletons": "walk",
    "Verdict": "recognition.results",
    "Walk": "walk",
    "group": "groups",
    "read_walks": "recordings",
}
__all__ = list(_MODULES)


def __getattr__(name: str) -> object:
    if name not in _MODULES:
        raise AttributeError(f"module 'gaitway' has no attribute {name!r}")
    return getattr(import_module(f"gaitway.{_MODULES[name]}"), name)
