"""Everything that Gaitway raises on purpose.

The HTTP services turn these into problem documents, and the command into one line. A message names
the cause, quotes the bad value and says the way out. Programs may rely on `code`.
"""


class GaitwayError(Exception):
    code = "error"
    status = 500


class InvalidInputError(GaitwayError):
    code = "invalid-input"
    status = 422


class UnreadableRecordingError(InvalidInputError):
    """The bytes are no recording, or could be read in more than one way."""

    code = "unreadable-recording"


class SeveralPeopleError(InvalidInputError):
    """A recording shows more than one walker, and none was chosen."""

    code = "several-people"


class UnusableWalkError(InvalidInputError):
    """The recording was read, but nobody can be recognised from it.

    `cause` is one of a few fixed words, fit for counting; the message is for people.
    """

    code = "unusable-walk"

    def __init__(self, message: str, cause: str = "other") -> None:
        super().__init__(message)
        self.cause = cause


class TooLargeError(GaitwayError):
    code = "too-large"
    status = 413


class UnauthenticatedError(GaitwayError):
    code = "unauthenticated"
    status = 401


class ForbiddenError(GaitwayError):
    code = "forbidden"
    status = 403


class NotFoundError(GaitwayError):
    code = "not-found"
    status = 404


class ConflictError(GaitwayError):
    code = "conflict"
    status = 409


class WouldDeleteError(ConflictError):
    """The request would delete data, and the caller asked to be told first."""

    code = "would-delete"


class PreconditionFailedError(GaitwayError):
    """What the request is about has changed since the caller read it."""

    code = "precondition-failed"
    status = 412


class SlowDownError(GaitwayError):
    code = "slow-down"
    status = 429


class UnavailableError(GaitwayError):
    """A server or device that the work needs cannot be reached; trying again later may succeed."""

    code = "unavailable"
    status = 503


class NotReadyError(UnavailableError):
    """A readiness check has failed. Its message names no host, so anybody may be shown it."""

    code = "not-ready"


WALK_FAULTS = (ArithmeticError, LookupError, TypeError, ValueError)
"""What odd numbers in one walk can raise. A job that handles many walks goes on to the next."""
