"""The models that a plug-in builds."""

import inspect
from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

from simlab._dice.die import Die
from simlab._errors import StudyError, located
from simlab._protocol.model import Clock, Flag, Mean, Model, Rate
from simlab._protocol.stages import Choice, DieFor, Routine, Several, Stage
from simlab._rulesets.checks.calls import Guarded, call, check_column, check_columns, must_be
from simlab._rulesets.checks.rehearsal import rehearse

_A_DIE = "a die, such as parse_die('d20') or the value of a Dice setting"


class CheckedModels:
    """Stands in for an analysis's `model` function."""

    def __init__(self, build: Callable[[Any], Model], place: str) -> None:
        self.__wrapped__ = build
        self._place = place
        self._rehearsed = False

    def __call__(self, settings: Any) -> Model:
        with located(self._place):
            model: Model = call(self.__wrapped__, settings)
            with located("what its model function returns"):
                must_be(model, Model)
            if isinstance(model.stages, list | tuple) and any(map(_is_internal, model.stages)):
                return model
            _check(model)
            guarded = _guarded(model, self._place)
            if not self._rehearsed:  # once, or it would slow a large sweep
                rehearse(guarded)
                self._rehearsed = True
        return guarded


def _is_internal(step: object) -> bool:
    """Such steps are not in `simlab.plugin`, so a model that has them is simlab's own."""
    return isinstance(step, Routine | Choice)


def _check(model: Model) -> None:
    with located("start"):
        check_columns(model.start)
    for name, items, kinds, wanted in (
        ("stages", model.stages, Stage, "a Stage"),
        ("metrics", model.metrics, Rate | Mean | Flag | Clock, "a Rate, Mean, Flag or Clock"),
    ):
        if not isinstance(items, list | tuple) or not items:
            raise StudyError(f"{name} must be a list of one or more")
        for number, item in enumerate(items, 1):
            with located(f"{name}: item {number}"):
                must_be(item, kinds, wanted)
    for stage in model.stages:
        assert isinstance(stage, Stage)
        with located(f"stage {stage.name!r}"):
            _check_stage(stage)
    names = ["engine", "trials"]
    for metric in model.metrics:
        for name in metric.value if isinstance(metric, Clock) else [metric.name]:
            if name in names:
                raise StudyError(f"two columns of the results would be called {name!r}; rename a metric")
            names.append(name)
    if model.clock and model.until is None:
        raise StudyError("a Clock counts turns; give the Model an until=, which says when they stop")
    if model.clock is Clock.TIME_TO_KILL and any(isinstance(each, Rate | Mean) for each in model.metrics):
        raise StudyError("Clock.TIME_TO_KILL takes no Rate or Mean beside it; use Clock.FIGHT with those")


def _check_stage(stage: Stage) -> None:
    with located("dice"):
        must_be(stage.dice, Mapping, "a dict of dice by name, like {'roll': die}")
    for name, roll in stage.dice.items():
        with located(f"die {name!r}"):
            must_be(roll.die if isinstance(roll, Several) else roll, Die | DieFor, _A_DIE)
    with located("forget"):
        must_be(stage.forget, list | tuple, "a list of column names")
    try:
        inspect.signature(stage.apply).bind(None, **stage.dice)
    except TypeError:
        arguments = ", ".join(["state", *stage.dice])
        raise StudyError(f"its function must take ({arguments}): the state, then each die by name") from None


def _guarded(model: Model, place: str) -> Model:
    def measure(function: Any, what: str) -> Any:
        if function is None:
            return None
        if not callable(function):
            raise StudyError(f"{what} needs a function of the state, like lambda state: state['hit']")
        return Guarded(function, f"{place}: {what}", check_column)

    def metric(old: Any) -> Any:
        if isinstance(old, Clock):
            return old
        parts = ("value",) if isinstance(old, Flag) else ("value", "given")
        return replace(old, **{part: measure(getattr(old, part), f"metric {old.name!r}") for part in parts})

    def stage(old: Any) -> Any:
        return replace(old, apply=Guarded(old.apply, f"{place}: stage {old.name!r}", check_columns))

    return replace(
        model,
        stages=[*map(stage, model.stages)],
        metrics=[*map(metric, model.metrics)],
        until=measure(model.until, "until"),
        stuck=measure(model.stuck, "stuck"),
        distributions={
            name: measure(of, f"distribution {name!r}") for name, of in model.distributions.items()
        },
    )
