"""Linking: which walks show the same person, when nobody is enrolled and nothing is labelled."""

from gaitway.linking.enrolment import best_walks
from gaitway.linking.index import MOST_HELD, LinkIndex, Seen, Similar
from gaitway.linking.joining import is_stray, join
from gaitway.linking.model import MOST_FITTED, LinkModel, fit

__all__ = [
    "MOST_FITTED",
    "MOST_HELD",
    "LinkIndex",
    "LinkModel",
    "Seen",
    "Similar",
    "best_walks",
    "fit",
    "is_stray",
    "join",
]
