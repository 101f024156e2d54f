"""Tables, JSON lines and progress bars. Users' text is never taken for markup or escape codes."""

import sys
from collections.abc import Iterable, Iterator, Sequence
from typing import Annotated, TypeVar

import typer
from rich import box
from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress
from rich.table import Table
from rich.text import Text

Item = TypeVar("Item")

AsJson = Annotated[bool, typer.Option("--json", help="Print one JSON object a line.")]


def plain(value: object) -> str:
    """Returns the text with control characters escaped, so that it cannot drive the terminal."""
    text = "" if value is None else str(value)
    return "".join(c if c.isprintable() else repr(c)[1:-1] for c in text)


def say(message: object) -> None:
    print(plain(message), flush=True)


def warn(message: object) -> None:
    print(f"warning: {plain(message)}", file=sys.stderr)


def complain(message: object) -> None:
    """Prints an error without ending the command."""
    print(f"error: {plain(message)}", file=sys.stderr)


def print_json(value: object) -> None:
    """Prints a value, a dataclass or a pydantic model as one line of JSON."""
    from pydantic_core import to_json

    print(to_json(value, inf_nan_mode="null", ensure_ascii=True).decode(), flush=True)


def print_table(columns: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    table = Table(box=box.SIMPLE_HEAD, pad_edge=False, show_edge=False)
    for column in columns:
        table.add_column(Text(column), overflow="fold")
    for row in rows:
        table.add_row(*(Text(plain(cell)) for cell in row))
    # A pipe has no width, and its reader wants each row on one line.
    Console(width=None if sys.stdout.isatty() else 10_000).print(table)


def with_progress(items: Iterable[Item], total: int, description: str) -> Iterator[Item]:
    """Shows a bar on standard error, if that is a terminal and there is more than one item."""
    if total < 2 or not sys.stderr.isatty():
        yield from items
        return
    with Progress(
        *Progress.get_default_columns(),
        MofNCompleteColumn(),
        console=Console(stderr=True),
        transient=True,
        redirect_stdout=sys.stdout.isatty(),
    ) as progress:
        yield from progress.track(items, total, description=description)
