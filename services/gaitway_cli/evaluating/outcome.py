"""Writes a finished evaluation as JSON and as a spreadsheet."""

from collections.abc import Sequence
from dataclasses import dataclass
from importlib.metadata import version
from itertools import count
from math import isfinite
from typing import Any

import numpy as np

from gaitway.evaluation import Design, Evaluation
from gaitway.evaluation.ablation import paper_vectors
from gaitway.measured import Measured
from gaitway.skeleton.features import SCALARS, SIGNALS
from gaitway.spreadsheet import BYTE_ORDER_MARK, csv_lines
from gaitway_cli.evaluating.recordings import LabelledRecording

FORMAT = 1
_NUMBERS = (*SCALARS, *(f"{name}_{moment}" for moment in ("mean", "deviation") for name in SIGNALS))


@dataclass(frozen=True)
class Outcome:
    """`design` and `evaluation` number only the recordings that were not left out."""

    source: str
    directions: Sequence[str]
    sweep: Sequence[tuple[int, int]]
    recordings: Sequence[LabelledRecording]
    bad_rows: Sequence[str]
    design: Design
    evaluation: Evaluation


def document(outcome: Outcome) -> dict[str, Any]:
    design, evaluation = outcome.design, outcome.evaluation
    return {
        "format": FORMAT,
        "gaitway": version("gaitway"),
        "source": outcome.source,
        "directions": outcome.directions,
        "grouping": {
            "recordings": len(design.people),
            "people": len(design.subjects),
            "events": len(np.unique(design.events)),
            "views": design.view_names,
        },
        "methods": evaluation.methods,
        "notes": evaluation.notes,
        "scores": [vars(score.setting) | _but_setting(vars(score)) for score in evaluation.scores],
        "open_set": evaluation.open_set,
        "refused": [
            {"path": each.row.given, "reason": each.refusal}
            for each in outcome.recordings
            if each.refusal
        ],
        "left_out": [
            {"path": each.row.given, "reason": each.left_out}
            for each in outcome.recordings
            if each.left_out
        ],
        "bad_rows": outcome.bad_rows,
    }


def _but_setting(fields: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in fields.items() if name != "setting"}


def spreadsheet(outcome: Outcome) -> str:
    """Returns CSV with a row for each recording."""
    numbers = count()
    rows = [
        _labels(each)
        | _ranks(outcome.evaluation, None if each.left_out else next(numbers))
        | _features(each.measured)
        for each in outcome.recordings
    ]
    columns = list(dict.fromkeys(column for row in rows for column in row))
    return BYTE_ORDER_MARK + csv_lines([columns, *([row.get(c) for c in columns] for row in rows)])


def _labels(recording: LabelledRecording) -> dict[str, object]:
    row = recording.row
    labels = {"path": row.given, "subject": row.subject, "view": row.view, "event": row.event}
    return {**labels, "refusal": recording.refusal, "left_out": recording.left_out}


def _ranks(evaluation: Evaluation, number: int | None) -> dict[str, object]:
    cells: dict[str, object] = {}
    for experiment, trials in evaluation.trials.items():
        for method in evaluation.methods:
            trial = trials[number][method] if number in trials else None
            column = f"{experiment}_{method}".replace("-", "_")
            rank = trial.ranks[""] if trial else np.inf
            cells[f"{column}_rank"] = int(rank) if isfinite(rank) else None
            cells[f"{column}_first"] = trial and trial.first
    return cells


def _features(measured: Measured) -> dict[str, object]:
    if not (qualities := [signature.quality for signature in measured.signatures]):
        return {}
    facts: dict[str, object] = {
        "kind": " ".join(qualities[0].kinds),
        "direction": " ".join(dict.fromkeys(each.direction for each in qualities)),
        "passes": len(qualities),
        "frames": sum(each.frames for each in qualities),
        "frames_dropped": sum(sum(each.dropped.values()) for each in qualities),
        "duration_s": round(sum(each.duration_s for each in qualities), 2),
        "cycles": sum(each.cycles for each in qualities),
    }
    if not (vectors := [vector for _, vector in paper_vectors(measured)]):
        return {**facts, **measured.signatures[0].measurements}
    means = (float(f"{value:.6g}") for value in np.mean(vectors, axis=0))
    return {**facts, **dict(zip(_NUMBERS, means, strict=True))}
