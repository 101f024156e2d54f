"""Checks that several passes show one person. The mean of several people can match another."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from gaitway.recognition.results import Cause, Result, Verdict
from gaitway.recognition.signature import Signature

LEAST_FOR_THE_SUBJECT = 1.2
"""One stranger's pass in 16 reaches this evidence."""
LEAST_FOR_THE_OTHERS = 2.0
"""A poor pass may still be very like the probe's good ones, which share its day and its camera."""


def unless_mixed(
    match: Result,
    passes: Sequence[Signature],
    evidence: Callable[[Signature, str | Sequence[Signature]], float],
) -> Result:
    """Takes the name back if one of the passes may be somebody else's.

    evidence: says how strongly a pass points at a subject, or at the walker of other passes.
    """
    sure = [each for each in passes if evidence(each, match.subject or "") >= LEAST_FOR_THE_SUBJECT]
    for number, each in enumerate(passes, 1):
        if each not in sure and not (sure and evidence(each, sure) >= LEAST_FOR_THE_OTHERS):
            reason = (
                f"Usable pass {number} of {len(passes)} is unlike the first candidate, so these may"
                " be different people. Match one pass at a time."
            )
            return replace(
                match, verdict=Verdict.UNKNOWN, subject=None, reason=reason, cause=Cause.UNSURE
            )
    return match
