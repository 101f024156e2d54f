"""What recognition answers with."""

from dataclasses import dataclass
from enum import StrEnum


class Method(StrEnum):
    FUSED = "fused"
    NAMBIAR = "nambiar"
    AEI_AMI = "aei-ami"


ALL_METHODS = tuple(Method)


class Verdict(StrEnum):
    MATCH = "match"
    UNKNOWN = "unknown"
    UNUSABLE = "unusable"


@dataclass(frozen=True)
class Candidate:
    """`distance` is the weighted mean of the min-max normalised `cues`, from 0 (nearest) to 1."""

    subject: str
    name: str | None
    distance: float
    cues: dict[str, float]


@dataclass(frozen=True)
class Result:
    """Who a walk shows.

    evidence: how strongly the walk points at the first candidate, before any normalising. The
        verdict is `match` from `threshold` up, unless a second subject fits about as well.
    confidence: one less the share of strangers' walks that would score as high on this gallery;
        None where the gallery is too small to tell.
    left_out: subjects who have no walk of the probe's kind, and so were not compared.
    """

    verdict: Verdict
    subject: str | None = None
    reason: str | None = None
    method: Method = Method.FUSED
    gallery_revision: int = 0
    model_version: int = 0
    candidates: tuple[Candidate, ...] = ()
    evidence: float | None = None
    threshold: float | None = None
    confidence: float | None = None
    left_out: int = 0


@dataclass(frozen=True)
class Expectation:
    """The errors to expect from one method on one kind of walk, on this gallery.

    kind: a skeleton model, or `silhouette`.
    calibrated: whether the gallery set the threshold; if not, it is the cautious built-in one.
    miss_rate: the share of enrolled people's walks that get `unknown`; None where unmeasured.
    wrong_name_rate: the share of them that get somebody else's name; None where unmeasured.
    """

    kind: str
    method: Method
    subjects: int
    threshold: float
    calibrated: bool
    false_alarm_rate: float
    miss_rate: float | None
    wrong_name_rate: float | None


@dataclass(frozen=True)
class Doubts:
    """Why a walk that is about to be enrolled may be filed under the wrong person."""

    looks_like: str | None = None
    unlike_own_walks: bool = False
