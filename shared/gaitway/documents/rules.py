"""Rules, and the alerts that they raise."""

from datetime import datetime
from functools import cache
from typing import Annotated, Literal, Self
from zoneinfo import ZoneInfo, available_timezones

from pydantic import AfterValidator, Field, model_validator

from gaitway import limits
from gaitway.crossing import Direction
from gaitway.documents.base import CameraName, Document, Label, Name, RequestBody, left_out
from gaitway.documents.sightings import Sighting


@cache
def _time_zones() -> set[str]:
    # `localtime` is a link to the machine's own zone, which replicas may not share.
    return available_timezones() - {"localtime"}


def _known_zone(name: str) -> str:
    if name not in _time_zones():
        raise ValueError(f"{name!r} is no time zone; give one like Europe/London or UTC")
    return name


def _listed(names: list[str]) -> list[str]:
    if not names:
        raise ValueError("an empty list would match nothing; leave it out to match all")
    return list(dict.fromkeys(names))


_A_LIST = Field(max_length=limits.LIST_ITEMS), AfterValidator(_listed)

Cameras = Annotated[list[CameraName], *_A_LIST]
Ids = Annotated[list[Label], *_A_LIST]
On = Literal["subject", "stranger"]
RuleName = Annotated[Name, Field(min_length=1, examples=["Ada goes out at night"])]
TimeOfDay = Annotated[str, Field(pattern="^([01][0-9]|2[0-3]):[0-5][0-9]$")]


class Hours(RequestBody):
    """A part of each day, on the clock of a time zone. It may run over midnight."""

    start: TimeOfDay = Field(examples=["22:00"])
    end: TimeOfDay = Field(examples=["06:00"])
    """This minute itself is left out."""
    time_zone: Annotated[Label, AfterValidator(_known_zone)] = Field(examples=["Europe/London"])

    @model_validator(mode="after")
    def _refuse_no_time(self) -> Self:
        if self.start == self.end:
            raise ValueError("the hours end when they start; leave them out for the whole day")
        return self

    def include(self, moment: datetime) -> bool:
        clock = moment.astimezone(ZoneInfo(self.time_zone)).time().isoformat("minutes")
        if self.start < self.end:
            return self.start <= clock < self.end
        return clock >= self.start or clock < self.end


class _Conditions(RequestBody):
    subjects: Ids | None = Field(None, examples=[["ada"]])
    """Subjects' ids. Null means every subject."""
    cameras: Cameras | None = Field(None, examples=[["lobby"]])
    """Null means every camera."""
    direction: Direction | None = None
    """Only a camera that has a `line` gives one."""
    hours: Hours | None = None
    """When the walk must start."""
    cooldown_s: float = Field(0, ge=0, le=30 * 86_400, examples=[300])
    """The least time between two walks of one person that both raise an alert."""
    enabled: bool = True


class DraftRule(_Conditions):
    """A rule that may have no name yet."""

    name: Label = ""
    on: On
    """`subject` follows a sighting's `who`. `stranger` is the cause `stranger`, never `unsure`."""

    @model_validator(mode="after")
    def _refuse_named_strangers(self) -> Self:
        if self.on == "stranger" and self.subjects is not None:
            raise ValueError("a rule on strangers takes no subjects")
        return self


class NewRule(DraftRule):
    name: RuleName


class RuleChange(_Conditions):
    """What is left out stays as it is; null takes a condition away."""

    name: RuleName = Field(default_factory=left_out)
    on: On = Field(default_factory=left_out)


class RuleRef(Document):
    id: str
    name: str
    on: On


class Rule(RuleRef):
    subjects: list[str] | None
    cameras: list[str] | None
    direction: Direction | None
    hours: Hours | None
    cooldown_s: float
    enabled: bool
    created_at: datetime
    last_alert_at: datetime | None = None
    problem: str | None = None
    """Why it cannot fire, or not everywhere, as the site stands."""


class Preview(Document):
    """What a rule would have done on the held sightings."""

    alerts: int
    """How often it would have fired."""
    fitting: int
    """The sightings that meet its conditions, before the cool-down."""
    examined: int
    """The sightings that were looked at: the newest 100,000 at most."""
    since: datetime | None
    """When the oldest of those started."""
    latest: list[Sighting]
    """The last five on which it would have fired, the newest first."""
    problem: str | None = None


class Alert(Document):
    id: str
    rule: RuleRef
    sighting: Sighting
    """As it is now."""
    created_at: datetime
    late: bool
    """It was raised over 10 s after the walk ended; in an event, it was sent that late."""
    corrected_at: datetime | None
    """When its sighting last turned out to show somebody else, or no longer to fit the rule."""
    withdrawn: bool
    """The corrected sighting does not fit the rule."""


class ExportedAlert(Document):
    """An alert on a subject's sighting. The rule's name is left out, since it may name others."""

    id: str
    rule_id: str
    sighting_id: str
    created_at: datetime
    withdrawn: bool
