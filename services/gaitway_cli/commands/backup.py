"""`gaitway backup`."""

from contextlib import closing
from pathlib import Path
from typing import Annotated

import typer

from gaitway.settings import load_settings
from gaitway.store.backup import write_backup
from gaitway.store.database import open_existing
from gaitway_cli.options import DataDir
from gaitway_cli.output import AsJson, print_json, say, with_progress

app = typer.Typer(add_completion=False)


@app.command()
def backup(
    file: Annotated[Path, typer.Argument(help="A new file, or an older backup to replace.")],
    data_dir: DataDir = None,
    as_json: AsJson = False,
) -> None:
    """Write the whole gallery to one file, also while Gaitway runs. The file is not encrypted."""
    with closing(open_existing(load_settings(data_dir=data_dir))) as database:
        rows = write_backup(database, file, lambda steps, n: with_progress(steps, n, "Backing up"))
    if as_json:
        print_json(rows)
    else:
        say(f"Wrote {file}. Subjects: {rows['subjects']}. Walks: {rows['walks']}.")
