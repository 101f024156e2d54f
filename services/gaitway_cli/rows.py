"""The recordings that a command was given, in a manifest or by name. Each gets a line of output."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from gaitway.errors import InvalidInputError
from gaitway.gallery import Reader, measure_files
from gaitway.measured import Measured
from gaitway.recordings import BadRow, ManifestRow, read_manifest

Row = ManifestRow | BadRow


def rows_of(manifest: Path | None, files: Sequence[str] | None) -> list[Row]:
    """Bad rows keep their places, so that results pair up with the manifest's rows."""
    rows: list[Row] = []
    if manifest:
        listed = read_manifest(manifest, needs_subject=False)
        rows += [*listed.rows, *listed.bad_rows]
        rows.sort(key=lambda row: row.line)
    return rows + [ManifestRow(0, file, Path(file)) for file in files or ()]


def required_rows(manifest: Path | None, files: Sequence[str] | None) -> list[Row]:
    if rows := rows_of(manifest, files):
        return rows
    if manifest:
        raise InvalidInputError(f"{manifest} lists no recording.")
    raise InvalidInputError("Name the recordings: give files, or a CSV file with --manifest.")


def measure_rows(
    rows: Sequence[Row], read: Reader, camera: str | None, *, enrolling: bool
) -> Iterator[Measured]:
    """Measures each row in turn. `camera` stands for the rows that name none."""
    paths = [row.path for row in rows if isinstance(row, ManifestRow)]
    measured = measure_files(paths, read, enrolling=enrolling)
    for row in rows:
        if isinstance(row, BadRow):
            yield Measured([], [InvalidInputError(str(row))])
        else:
            yield next(measured).at(row.camera or camera or None)
