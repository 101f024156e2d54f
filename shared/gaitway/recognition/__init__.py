"""From walks to identities: signatures, the methods, the fitted model and the index."""

from gaitway.recognition.index import Index
from gaitway.recognition.kind_index import HeldWalk
from gaitway.recognition.model import Enrolled, Model, fit
from gaitway.recognition.quality import Quality, advice
from gaitway.recognition.results import (
    Candidate,
    Cause,
    Doubt,
    Doubts,
    Expectation,
    Method,
    Result,
    Verdict,
    refused,
)
from gaitway.recognition.signature import (
    SIGNATURE_VERSION,
    Signature,
    is_current,
    measure,
    measure_enrolled,
)

__all__ = [
    "SIGNATURE_VERSION",
    "Candidate",
    "Cause",
    "Doubt",
    "Doubts",
    "Enrolled",
    "Expectation",
    "HeldWalk",
    "Index",
    "Method",
    "Model",
    "Quality",
    "Result",
    "Signature",
    "Verdict",
    "advice",
    "fit",
    "is_current",
    "measure",
    "measure_enrolled",
    "refused",
]
