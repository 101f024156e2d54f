"""The cells that the researcher's spreadsheets share, and the text of such a file."""

from collections.abc import Mapping, Sequence
from math import isfinite

from gaitway.recognition import Signature
from gaitway.recordings import ManifestRow
from gaitway.spreadsheet import BYTE_ORDER_MARK, csv_lines

Cells = dict[str, object]


def label_cells(row: ManifestRow) -> Cells:
    labels = {"subject": row.subject, "view": row.view, "event": row.event, "camera": row.camera}
    return {"path": row.given, **labels}


def quality_cells(passes: Sequence[Signature]) -> Cells:
    qualities = [each.quality for each in passes]
    return {
        "kind": " ".join(qualities[0].kinds),
        "direction": " ".join(dict.fromkeys(each.direction for each in qualities)),
        "frames": sum(each.frames for each in qualities),
        "frames_dropped": sum(sum(each.dropped.values()) for each in qualities),
        "duration_s": round(sum(each.duration_s for each in qualities), 2),
        "cycles": sum(each.cycles for each in qualities),
    }


def number_cell(value: float) -> float | None:
    """Keeps the six digits that single precision has. A cell is empty where there is no number."""
    return float(f"{value:.6g}") if isfinite(value) else None


def number_cells(numbers: Mapping[str, float]) -> Cells:
    return {name: number_cell(value) for name, value in numbers.items()}


def sheet(rows: Sequence[Cells]) -> str:
    """Returns CSV with a column for every name that any row has."""
    columns = list(dict.fromkeys(column for row in rows for column in row))
    return BYTE_ORDER_MARK + csv_lines([columns, *([row.get(c) for c in columns] for row in rows)])
