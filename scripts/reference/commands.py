"""Writes the page that lists the `oz` commands."""

from collections.abc import Iterator
from itertools import groupby
from typing import Any

from typer.main import get_command

from oz_jupyter.cli.main import app
from scripts.reference.markdown import page, table

_PREFACE = """Type these in a terminal. `oz --help` lists them, `oz new --help` explains one, and `oz --version` shows
Oz's version. An argument in square brackets can be left out."""


def commands_page() -> str:
    """Return `commands.md`."""
    group: Any = get_command(app)
    blocks = [_PREFACE]
    for task, commands in groupby(group.commands.values(), lambda command: command.rich_help_panel):
        blocks += [f"## {task}", *(block for command in commands for block in _command(command))]
    return page("Commands", blocks)


def _command(command: Any) -> Iterator[str]:
    arguments = [parameter for parameter in command.params if parameter.param_type_name == "argument"]
    usage = [_name(argument) if argument.required else f"[{_name(argument)}]" for argument in arguments]
    usage += ["[OPTIONS]"] * (len(arguments) < len(command.params))
    yield from (f"### `oz {command.name}`", command.help, f"`{' '.join(['oz', command.name, *usage])}`")
    rows = ((f"`{_name(parameter)}`", _default(parameter), parameter.help) for parameter in command.params)
    yield table(("Argument", "Default", "Meaning"), rows)


def _name(parameter: Any) -> str:
    if parameter.param_type_name == "argument":
        return f"{parameter.name.upper()}{'...' * (parameter.nargs < 0)}"
    return ", ".join(parameter.opts) + ("" if parameter.is_flag else f" {parameter.name.upper()}")


def _default(parameter: Any) -> str:
    return f"`{parameter.default}`" if parameter.default and not parameter.required else ""
