"""`gaitway restore`."""

import sys
from contextlib import closing
from pathlib import Path
from typing import Annotated

import typer

from gaitway.errors import ConflictError
from gaitway.settings import load_settings
from gaitway.store.backup_file import open_backup
from gaitway.store.database import Database
from gaitway.store.migrations import migrate
from gaitway.store.restore import restore_backup, subjects_missing_from
from gaitway_cli.options import DataDir
from gaitway_cli.output import AsJson, print_json, say, with_progress

app = typer.Typer(add_completion=False)


@app.command()
def restore(
    file: Annotated[Path, typer.Argument(help="What `gaitway backup` wrote.")],
    data_dir: DataDir = None,
    yes: Annotated[
        bool, typer.Option("--yes", help="Remove subjects that the backup lacks without asking.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Replace the gallery with a backup, all or nothing. Subjects who were erased stay erased."""
    settings = load_settings(data_dir=data_dir)
    with open_backup(file) as backup, closing(Database(settings)) as database:
        migrate(database)
        with database.snapshot(long=True) as connection:
            missing = len(subjects_missing_from(connection, backup))
        if missing and not yes:
            _ask_before_removing(missing)
        done = restore_backup(
            database, backup, lambda steps, n: with_progress(steps, n, "Restoring")
        )
    if as_json:
        print_json(done)
    else:
        say(
            f"Subjects restored: {done.subjects}, with {done.walks} walks. "
            f"Kept erased: {done.kept_erased}. Removed, as the backup lacks them: {done.removed}."
        )


def _ask_before_removing(missing: int) -> None:
    lack = (
        f"The backup lacks {missing} of this store's subjects, "
        "or has them only merged with somebody who was erased"
    )
    if not sys.stdin.isatty():
        raise ConflictError(f"{lack}, so nothing was changed. Give --yes to remove them.")
    typer.confirm(f"{lack}. Remove them?", abort=True)
