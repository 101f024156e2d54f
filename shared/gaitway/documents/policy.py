"""The settings that an admin may change while Gaitway runs. All replicas share them."""

from datetime import timedelta
from typing import Annotated

from pydantic import Field

from gaitway.documents.base import RequestBody

_TEN_YEARS_DAYS = 3650

FalseAlarmRate = Annotated[float, Field(ge=0.0001, le=0.5)]
Hours = Annotated[float, Field(ge=0, le=24 * _TEN_YEARS_DAYS)]


class Policy(RequestBody):
    false_alarm_rate: FalseAlarmRate = 0.01
    """The share of strangers' walks that may get `match`. Lowering it costs misses."""

    frames_hours: Hours = 24
    """How long a live walk's frames are kept, unless it is enrolled."""

    sightings_days: Annotated[float, Field(gt=0, le=_TEN_YEARS_DAYS)] = 30
    """How long subjects' sightings, and events, are kept."""

    passers_by_hours: Hours = 24
    """How long sightings of nobody known are kept. With 0 they are only counted."""

    link_visitors: bool = False
    """Whether sightings of nobody known are linked into visitors. Turning it off unlinks all."""

    @property
    def keeps_passers_by(self) -> bool:
        return self.passers_by_hours > 0

    @property
    def has_visitors(self) -> bool:
        return self.link_visitors and self.keeps_passers_by

    @property
    def is_linking(self) -> bool:
        """Where no frames are kept, visitors remain, but there is nothing to link new walks by."""
        return self.has_visitors and self.frames_hours > 0

    @property
    def passers_by_span(self) -> timedelta:
        return min(timedelta(hours=self.passers_by_hours), timedelta(days=self.sightings_days))
