"""Running what a user asks for, and showing a refusal beside the control that met it."""

from collections.abc import Callable
from typing import Any

from simlab._errors import StudyError
from simlab._lab import markup
from simlab._lab.inputs import html


class Act:
    """Runs an action through `around`, which then brings the page up to date."""

    def __init__(self, around: Callable[[Callable[[], None]], None]) -> None:
        self._around = around
        self.message: Any = None
        """The widget with the last action's message, which the next action wipes."""

    def __call__(self, action: Callable[[], None]) -> None:
        if self.message:
            self.message.value, self.message = "", None
        self._around(action)


class Attempts:
    """Actions whose refusal, or whose word of success, shows in one place."""

    def __init__(self, act: Act) -> None:
        self._act, self.widget = act, html("message")

    def __call__(self, action: Callable[..., str | None], *arguments: Any) -> None:
        def attempt() -> None:
            self._act.message = self.widget
            try:
                self.widget.value = markup.notes(filter(None, [action(*arguments)]))
            except StudyError as error:
                self.widget.value = markup.problem(str(error))

        self._act(attempt)
