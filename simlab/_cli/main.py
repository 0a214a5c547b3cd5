"""Finds the command, runs it, and turns the way it ended into an exit status."""

import atexit
import gc
import importlib
import sys
from collections.abc import Sequence
from contextlib import suppress
from typing import Annotated

import typer

from simlab._cli.groups import with_groups_expanded
from simlab._cli.messages import Status, tell
from simlab._cli.streams import checked_streams
from simlab._errors import StudyError, unknown
from simlab._version import __version__

# In the order of `simlab --help`. NAME is the function NAME in the module simlab._cli.NAME.
# A module may name a PARSER of its own.
COMMANDS = (
    "odds",
    "run",
    "tn",
    "dice",
    "report",
    "book",
    "weapons",
    "keys",
    "audit",
    "rebalance",
    "compare",
    "rulings",
    "tune",
    "port",
    "price",
    "encounters",
    "verify",
    "replay",
    "edge",
    "init",
    "lab",
)


def main(arguments: Sequence[str] | None = None) -> int:
    """Run one command line, and return its exit status."""
    if arguments is None:  # the process is simlab's own, and most of what it makes is not garbage
        gc.set_threshold(100_000, 2, 5)
        atexit.register(gc.freeze)  # nor is any worth collecting at the very end
    with checked_streams():
        try:
            return _status_of(list(sys.argv[1:] if arguments is None else arguments))
        except BrokenPipeError:
            return Status.BROKEN_PIPE
        except StudyError as error:
            with suppress(StudyError, BrokenPipeError):  # standard error may be on the same full disk
                tell(str(error), "error")
            return Status.BAD_INPUT


def _status_of(arguments: list[str]) -> int:
    try:
        try:
            return _run(arguments)
        finally:
            sys.stdout.flush()
    except (StudyError, BrokenPipeError):
        raise
    except (KeyboardInterrupt, typer.Abort) as stop:
        tell(" ".join(["stopped.", *getattr(stop, "__notes__", ())]))
        return Status.INTERRUPTED
    except SystemExit as leaving:
        if isinstance(leaving.__context__, BrokenPipeError):  # as rich reports it
            return Status.BROKEN_PIPE
        raise
    except Exception:
        # Python's own status for this is 1, which scripts would take for a missed goal.
        sys.excepthook(*sys.exc_info())
        return Status.FAULT


def _run(arguments: list[str]) -> int:
    chosen = [name for name in arguments[:1] if not name.startswith("-")]
    if chosen and chosen[0] not in COMMANDS:
        raise unknown("command", chosen[0], COMMANDS)
    command = typer.main.get_command(application(chosen or COMMANDS))
    try:
        with command.make_context("simlab", arguments or ["--help"]) as context:
            command.invoke(context)
    except typer.Exit as done:
        return done.exit_code
    except typer.TyperException as error:
        usage = " ".join(["simlab", *chosen, "--help"])
        raise StudyError(f"{error.format_message().rstrip('.')}; see '{usage}'") from None
    return Status.DONE


def application(names: Sequence[str] = COMMANDS) -> typer.Typer:
    """Only the named commands are imported, so that a quick one starts quickly."""
    # No markup: it would swallow words in square brackets, such as [sweep].
    app = typer.Typer(
        add_completion=False,
        rich_markup_mode=None,
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
    )
    app.callback()(_simlab)
    for name in names:
        module = importlib.import_module(f"simlab._cli.{name}")
        app.command(name, cls=getattr(module, "PARSER", None))(with_groups_expanded(getattr(module, name)))
    return app


def _show_version(wanted: bool) -> None:
    if wanted:
        print(f"simlab {__version__}")
        raise typer.Exit


def _simlab(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    """Balance analysis for tabletop game designers."""
