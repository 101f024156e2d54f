"""How a command shows a result."""

from dataclasses import asdict

from gaitway.recognition.results import Result, Verdict
from gaitway.text import encodable
from gaitway_cli.output import print_json, print_table, say


def print_result(probe: str, result: Result, *, as_json: bool) -> None:
    if as_json:
        print_json({"probe": encodable(probe), **asdict(result)})
        return
    say(f"{probe}: {_headline(result)}")
    if not result.candidates:
        return
    cues = list(dict.fromkeys(cue for candidate in result.candidates for cue in candidate.cues))
    rows = [
        [rank, candidate.subject, candidate.name, f"{candidate.distance:.3f}"]
        + [f"{candidate.cues[cue]:.2f}" if cue in candidate.cues else "" for cue in cues]
        for rank, candidate in enumerate(result.candidates, 1)
    ]
    print_table(["", "subject", "name", "distance", *cues], rows)
    print()


def _headline(result: Result) -> str:
    words = f"match, {result.subject}" if result.verdict == Verdict.MATCH else str(result.verdict)
    if result.verdict == Verdict.MATCH and result.confidence is not None:
        words += f" (confidence {result.confidence:.1%})"
    elif result.verdict == Verdict.UNKNOWN:
        words += f" ({result.cause}"
        if result.evidence is not None:
            # The nearest candidate's distance is about 0 for a stranger too, so it says nothing.
            words += f"; evidence {result.evidence:.1f}, where a match needs {result.threshold:.1f}"
        words += ")"
    if result.reason:
        words += f". {result.reason.rstrip('.')}"
    if result.left_out:
        words += f". Subjects left out, as enrolled on another kind of camera: {result.left_out}"
    return words
