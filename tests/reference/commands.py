"""What `--help` says of each command, with the options that several share listed once."""

from collections import Counter

import typer

from simlab._cli.main import application
from tests.reference.markdown import paragraphs, table

_SHARED_BY = 4


def _parameters(command):
    """How each is typed, and what it means."""
    for parameter in command.params:
        if parameter.param_type_name == "argument":
            yield f"`{parameter.metavar or parameter.name.upper()}`", parameter.help or ""
        elif not parameter.hidden:
            value = "" if parameter.is_flag else f" {parameter.metavar or parameter.name.upper()}"
            yield f"`{', '.join(parameter.opts)}{value}`", parameter.help or ""


def page():
    commands = typer.main.get_command(application()).commands
    uses = Counter(row for command in commands.values() for row in _parameters(command))
    shared = [row for row, count in uses.items() if count >= _SHARED_BY and row[0].startswith("`-")]
    yield "# Commands"
    yield "## Shared options"
    yield table(("Option", "Meaning"), shared)
    for name, command in commands.items():
        own = list(_parameters(command))
        yield f"## simlab {name}"
        yield from paragraphs(command.help)
        yield table(("Takes", "Meaning"), [row for row in own if row not in shared])
        if also := [row[0].strip("`").split()[0] for row in own if row in shared]:
            yield f"Shared options: `{' '.join(also)}`."
