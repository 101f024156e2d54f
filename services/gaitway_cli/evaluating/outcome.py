"""Writes a finished evaluation as JSON and as spreadsheets."""

from collections.abc import Sequence
from dataclasses import dataclass
from importlib.metadata import version
from itertools import count, product
from math import isfinite
from typing import Any

import numpy as np

from gaitway.evaluation import Design, Evaluation, Experiment
from gaitway.evaluation.features import skeleton_features
from gaitway.measured import Measured
from gaitway.spreadsheet import BYTE_ORDER_MARK, csv_lines
from gaitway_cli.evaluating.recordings import LabelledRecording
from gaitway_cli.evaluating.sheets import (
    Cells,
    label_cells,
    number_cell,
    number_cells,
    quality_cells,
    sheet,
)

FORMAT = 1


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
    return sheet(rows)


def distances(outcome: Outcome) -> str:
    """Returns CSV with a row for each method and probe, and a column for each subject."""
    design, trials = outcome.design, outcome.evaluation.trials[Experiment.SPLIT]
    rows = [each.row for each in outcome.recordings if not each.left_out]
    people = np.unique(design.people[design.gallery])
    lines: list[list[object]] = [
        ["path", "subject", "method", *(design.subjects[person] for person in people)]
    ]
    for method, number in product(outcome.evaluation.methods, sorted(trials)):
        found = trials[number][method].distances
        assert found is not None
        cells = map(number_cell, found[people].tolist())
        lines.append([rows[number].given, rows[number].subject, method, *cells])
    return BYTE_ORDER_MARK + csv_lines(lines)


def _labels(recording: LabelledRecording) -> Cells:
    role = {"role": recording.role} if recording.role else {}
    facts = {"refusal": recording.refusal, "left_out": recording.left_out}
    return {**label_cells(recording.row), **role, **facts}


def _ranks(evaluation: Evaluation, number: int | None) -> Cells:
    cells: Cells = {}
    for experiment, trials in evaluation.trials.items():
        for method in evaluation.methods:
            trial = trials[number][method] if number in trials else None
            column = f"{experiment}_{method}".replace("-", "_")
            rank = trial.ranks[""] if trial else np.inf
            cells[f"{column}_rank"] = int(rank) if isfinite(rank) else None
            cells[f"{column}_first"] = trial and trial.first
            cells[f"{column}_named"] = trial and trial.named
    return cells


def _features(measured: Measured) -> Cells:
    if not (passes := measured.signatures):
        return {}
    numbers = skeleton_features(passes) or passes[0].measurements
    return {"passes": len(passes)} | quality_cells(passes) | number_cells(numbers)
