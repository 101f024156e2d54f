"""What recognition answers with."""

from dataclasses import dataclass
from enum import StrEnum

from gaitway.errors import GaitwayError, UnusableWalkError


class Method(StrEnum):
    FUSED = "fused"
    NAMBIAR = "nambiar"
    AEI_AMI = "aei-ami"


ALL_METHODS = tuple(Method)


class Verdict(StrEnum):
    MATCH = "match"
    UNKNOWN = "unknown"
    UNUSABLE = "unusable"


class Cause(StrEnum):
    """Why a usable walk gets no name."""

    STRANGER = "stranger"
    UNSURE = "unsure"
    NO_GALLERY = "no-gallery"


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

    reason, cause: why there is no match, as a sentence and as a stable code. For `unknown` the
        code is a `Cause`; for `unusable` it is the cause of the refusal.
    evidence: how strongly the walk points at the first candidate, before any normalising. The
        verdict is `match` from `threshold` up, unless a second subject fits about as well.
    confidence: one less the share of strangers' walks that would score as high on this gallery;
        None where the gallery is too small to tell.
    left_out: subjects who have no walk of the probe's kind, and so were not compared.
    skipped: why each unusable pass of the probe was ignored.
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
    cause: str | None = None
    skipped: tuple[str, ...] = ()


def refused(error: GaitwayError, method: Method = Method.FUSED) -> Result:
    """Returns the result for a probe that could not be read or used."""
    cause = error.cause if isinstance(error, UnusableWalkError) else error.code
    return Result(Verdict.UNUSABLE, reason=str(error), method=method, cause=cause)


@dataclass(frozen=True)
class Expectation:
    """The errors to expect from one method on one kind of walk. A rate is None where unmeasured.

    kind: a skeleton model, or `silhouette`.
    calibrated: whether the gallery set the threshold; if not, it is the cautious built-in one.
    miss_rate: the share of subjects' walks that get `unknown`, for walks like the enrolled ones.
    miss_rate_short, miss_rate_long: the same for walks of about 2 s, and of 4 s or more.
    wrong_name_rate: the share of subjects' walks that get somebody else's name.
    """

    kind: str
    method: Method
    subjects: int
    threshold: float
    calibrated: bool
    false_alarm_rate: float
    miss_rate: float | None
    miss_rate_short: float | None
    miss_rate_long: float | None
    wrong_name_rate: float | None


@dataclass(frozen=True)
class Doubts:
    """Why a walk that is about to be enrolled may be filed under the wrong person."""

    looks_like: str | None = None
    unlike_own_walks: bool = False


@dataclass(frozen=True)
class Doubt:
    """A subject's walks are unlike each other, and nobody has said that they show one person.

    groups: the ids of the walks that are alike, the largest group first.
    """

    reason: str
    groups: tuple[tuple[str, ...], ...]
