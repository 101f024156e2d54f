"""The fitted model, and the errors to expect of it and found in it."""

from datetime import datetime

from gaitway.documents.base import Document
from gaitway.recognition.results import Method


class Outlook(Document):
    """The errors to expect of one method on one kind of walk. An unknown rate is null."""

    kind: str
    method: Method
    subjects: int
    threshold: float
    calibrated: bool
    false_alarm_rate: float
    miss_rate: float | None
    """For walks as long as the enrolled ones."""
    miss_rate_short: float | None = None
    """For walks of about 2 s."""
    miss_rate_long: float | None = None
    """For walks of 4 s or more."""
    wrong_name_rate: float | None
    wrong_names_per_day: float
    """Expected if the last day's traffic had all been of this kind."""


class Traffic(Document):
    """Sightings in the last 24 hours. Each is in one of these numbers."""

    match: int = 0
    unknown: int = 0
    """Nobody was matched, and no review has named anybody."""
    named: int = 0
    """Nobody was matched, and a review has named somebody."""
    unusable: int = 0

    @property
    def total(self) -> int:
        return self.match + self.unknown + self.named + self.unusable


class Findings(Document):
    """What reviews have found among the sightings of the last 30 days."""

    confirmed: int = 0
    wrong: int = 0
    """Matches that named the wrong person."""
    missed: int = 0
    """Walks that got `unknown`, of subjects who were enrolled at the time."""


class ModelReport(Document):
    version: int
    pending: bool
    """A fit is due, or a replica has yet to take up the latest. Matching goes on meanwhile."""
    outdated_walks: int = 0
    """Walks of an earlier release that have yet to be measured again. Nobody is named meanwhile."""
    fitted_at: datetime | None = None
    fit_s: float | None = None
    fitted_walks: int = 0
    gallery_revision: int
    subjects: int
    subjects_by_kind: dict[str, int]
    doubted_subjects: int = 0
    false_alarm_rate: float
    expectations: list[Outlook]
    traffic: Traffic
    reviews: Findings
