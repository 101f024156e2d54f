"""Chooses where a command writes, so that it replaces no file unasked."""

import os
from collections.abc import Iterable
from itertools import chain, count
from pathlib import Path
from typing import Annotated

import typer

from gaitway.errors import ConflictError

Overwrite = Annotated[bool, typer.Option("--overwrite", help="Replace what --out already holds.")]


def unused(path: Path) -> Path:
    """Returns the first of `walk.png`, `walk-2.png` and so on that does not exist."""
    numbered = (path.with_stem(f"{path.stem}-{number}") for number in count(2))
    return next(each for each in chain([path], numbered) if not os.path.lexists(each))


def refuse_to_replace(paths: Iterable[Path]) -> None:
    for path in filter(os.path.lexists, paths):
        raise ConflictError(f"{path} exists. Choose another --out, or add --overwrite.")
