"""From walks to identities: signatures, the methods, the fitted model and the index."""

from gaitway.recognition.index import Index
from gaitway.recognition.model import Enrolled, Model, fit
from gaitway.recognition.quality import Quality, advice
from gaitway.recognition.results import Candidate, Doubts, Expectation, Method, Result, Verdict
from gaitway.recognition.signature import SIGNATURE_VERSION, Signature, measure, take_samples

__all__ = [
    "SIGNATURE_VERSION",
    "Candidate",
    "Doubts",
    "Enrolled",
    "Expectation",
    "Index",
    "Method",
    "Model",
    "Quality",
    "Result",
    "Signature",
    "Verdict",
    "advice",
    "fit",
    "measure",
    "take_samples",
]
