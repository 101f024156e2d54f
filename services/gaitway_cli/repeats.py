"""Refuses an option that is given twice but takes one value. Typer would keep only the last."""

from collections import Counter
from typing import Any


def refuse_repeated_options(command: Any) -> None:
    """Adds the check to a command and its subcommands. Flags and lists may be repeated.

    Their types are Click's, which later releases of Typer hold as a private copy.
    """
    parse_args = command.parse_args

    def check_and_parse(context: Any, arguments: list[str]) -> Any:
        *_, given = command.make_parser(context).parse_args(list(arguments))
        for option, times in Counter(given).items():
            if times > 1 and not (option.multiple or option.is_flag):
                context.fail(f"{option.opts[0]} is given {times} times, but takes one value.")
        return parse_args(context, arguments)

    command.parse_args = check_and_parse
    for subcommand in getattr(command, "commands", {}).values():
        refuse_repeated_options(subcommand)
