"""Running the `simlab` command inside the test's own process."""

import io
import json
from contextlib import redirect_stderr, redirect_stdout
from typing import NamedTuple

from simlab._cli.main import main


class Outcome(NamedTuple):
    status: int
    out: str
    err: str


def simlab(*arguments):
    out, err = io.StringIO(), io.StringIO()
    with redirect_stdout(out), redirect_stderr(err):
        status = main([str(argument) for argument in arguments])
    return Outcome(status, out.getvalue(), err.getvalue())


def rows(*arguments):
    """The table of a command that must succeed."""
    outcome = simlab(*arguments, "--format", "json")
    assert outcome.status == 0, outcome.err
    return json.loads(outcome.out)


def refusal(*arguments):
    """The one line of a command that must refuse its input."""
    outcome = simlab(*arguments)
    assert (outcome.status, outcome.out) == (2, ""), outcome
    (line,) = outcome.err.splitlines()
    assert line.startswith("simlab: error: ")
    return line
