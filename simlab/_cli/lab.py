"""`simlab lab`."""

import threading
import webbrowser
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from simlab._cli.messages import tell
from simlab._cli.options import Plugins, RulesetName
from simlab._errors import StudyError


def lab(
    study: Annotated[
        Path | None,
        Argument(metavar="[DIR|STUDY]", help="A project's folder to work in, or a study to start from."),
    ] = None,
    *,
    port: Annotated[
        int, Option(metavar="N", min=0, max=65535, show_default=False, help="By default, any free port.")
    ] = 0,
    no_browser: Annotated[bool, Option("--no-browser", help="Only print the address.")] = False,
    ruleset: RulesetName = None,
    plugins: Plugins,
) -> None:
    """Open the workbench in a browser.

    Work is saved as you go: in DIR, or else in your data folder. A STUDY is never changed. It serves this
    machine only, and runs until Ctrl-C.
    """
    from simlab._lab.opening import Opening
    from simlab._lab.server import serve
    from simlab._lab.workbench import Workbench

    if study and ruleset:
        raise StudyError("a study names its own ruleset; leave out --ruleset")
    named = None if study and not plugins.game else plugins.ruleset(ruleset)
    opening = Opening(study or ({"ruleset": named} if isinstance(named, str) else None), plugins.game)

    def ready(address: str) -> None:
        print(address, flush=True)
        tell("the workbench is at that address. Press Ctrl-C to stop it.")
        if not no_browser:  # some browsers do not return until they are closed
            threading.Thread(target=webbrowser.open, args=(address,), daemon=True).start()

    serve(Workbench(opening), port, ready)
