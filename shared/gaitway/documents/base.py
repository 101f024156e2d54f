"""The base classes and field types of the API's documents."""

import re
from datetime import UTC, datetime
from typing import Annotated, Any, Generic, TypeVar

from pydantic import AfterValidator, BaseModel, ConfigDict, Field

from gaitway import limits
from gaitway.streams.transport import CAMERA_NAME

Item = TypeVar("Item")

_UNSTORABLE = re.compile("[\0\ud800-\udfff]")


class Document(BaseModel):
    """A response body. Unknown fields are ignored, so clients work with later releases."""

    model_config = ConfigDict(from_attributes=True, use_attribute_docstrings=True)


class RequestBody(BaseModel):
    """A request's body. A misspelt field is refused rather than dropped."""

    model_config = ConfigDict(extra="forbid", use_attribute_docstrings=True)


class Page(Document, Generic[Item]):
    items: list[Item]
    next: str | None = None
    """Pass it as `cursor` to get the following page; null on the last."""


def left_out() -> Any:
    """Serves as the `default_factory` of a field that may be left out, but may not be null."""


def storable(text: str) -> str:
    if _UNSTORABLE.search(text):
        raise ValueError("text may hold no NUL and no unpaired surrogate")
    return text


def _trimmed(name: str) -> str:
    if name.isspace():
        raise ValueError("a name may not be only spaces")
    return " ".join(name.split())


def _in_utc(moment: datetime) -> datetime:
    if not 1970 <= moment.year < 9000:
        raise ValueError("the year must lie between 1970 and 8999")
    return moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)


Label = Annotated[str, Field(max_length=limits.TEXT_LENGTH), AfterValidator(storable)]
Name = Annotated[Label, AfterValidator(_trimmed)]
Note = Annotated[str, Field(max_length=limits.NOTE_LENGTH), AfterValidator(storable)]
Moment = Annotated[datetime, AfterValidator(_in_utc)]
Number = Annotated[int, Field(ge=0, le=2**53)]
CameraName = Annotated[str, Field(pattern=f"^{CAMERA_NAME.pattern}$", examples=["lobby"])]
