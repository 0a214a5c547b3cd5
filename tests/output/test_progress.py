import io
import sys
from types import SimpleNamespace

import pytest

from simlab._output import progress as module
from simlab._output.progress import progress


class Terminal(io.StringIO):
    def isatty(self):
        return True


@pytest.fixture
def clock(monkeypatch):
    clock = SimpleNamespace(seconds=0.0)
    monkeypatch.setattr(module, "monotonic", lambda: clock.seconds)
    return clock


def watch(monkeypatch, kind=Terminal):
    monkeypatch.setattr(sys, "stderr", kind())
    return sys.stderr


def test_the_bar_waits_a_second_then_shows_the_time_left_and_is_wiped(monkeypatch, clock):
    screen = watch(monkeypatch)
    line = "Rolling [############............] 50%, 1:30 left"
    with progress("Rolling", 4) as advance:
        clock.seconds = 0.9
        advance(1)
        assert screen.getvalue() == ""
        clock.seconds = 90
        advance(1)
    assert screen.getvalue() == f"\r{line}\r{' ' * len(line)}\r"


def test_a_pipe_gets_nothing(monkeypatch, clock):
    pipe = watch(monkeypatch, io.StringIO)
    with progress("Rolling", 2) as advance:
        clock.seconds = 5
        advance(1)
    assert pipe.getvalue() == ""


def test_only_the_outermost_bar_shows(monkeypatch, clock):
    screen = watch(monkeypatch)
    with progress("Outer", 2) as outer, progress("Inner", 2) as inner:
        clock.seconds = 5
        inner(1)
        outer(1)
    assert "Outer" in screen.getvalue()
    assert "Inner" not in screen.getvalue()


def test_an_interruption_wipes_the_bar_and_lets_the_next_one_show(monkeypatch, clock):
    screen = watch(monkeypatch)
    for name in ("First", "Second"):
        with pytest.raises(KeyboardInterrupt), progress(name, 0) as advance:
            clock.seconds += 5
            advance(1)
            raise KeyboardInterrupt
        assert name in screen.getvalue()
        assert screen.getvalue().endswith(" \r")


def test_the_bar_keeps_to_one_line_of_a_narrow_terminal(monkeypatch, clock):
    screen = watch(monkeypatch)
    monkeypatch.setenv("COLUMNS", "60")
    with progress("A very long title " * 9, 2) as advance:
        clock.seconds = 5
        advance(1)
    assert max(map(len, screen.getvalue().split("\r"))) < 60
    assert "50%" in screen.getvalue()
