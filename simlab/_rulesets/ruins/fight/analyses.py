"""The `duel` and `skirmish` analyses."""

from functools import partial

from simlab._protocol.model import Clock, Mean, Measure, Metric, Model, Rate, Shortcut
from simlab._protocol.record import Record
from simlab._protocol.stages import Column, State
from simlab._rulesets.ruins.fight import setup
from simlab._rulesets.ruins.fight.narration import narrate
from simlab._rulesets.ruins.fight.settings import DUELLISTS, SQUADS
from simlab._rulesets.ruins.fight.setup import Fight
from simlab._rulesets.ruins.fight.stalemate import is_stalemate
from simlab._rulesets.ruins.fight.turn import living, turn
from simlab._rulesets.ruins.fight.view import View, how_many


def duel(scene: Record) -> Model:
    return _model(setup.duel(scene, DUELLISTS))


def skirmish(scene: Record) -> Model:
    return _model(Fight(scene, SQUADS, [scene[side] for side in SQUADS]))


def _wins(fight: Fight, side: int, state: State) -> Column:
    standing = View(fight, state).standing
    return standing[side] & ~standing[1 - side]


def _model(fight: Fight) -> Model:
    def is_over(state: State) -> Column:
        first, second = View(fight, state).standing
        return ~(first & second)

    def both_dead(state: State) -> Column:
        first, second = View(fight, state).standing
        return ~(first | second)

    def deaths(side: slice) -> Measure:
        return lambda state: how_many(~View(fight, state).alive[side])

    metrics: list[Metric] = [
        Rate(f"{name}_wins", partial(_wins, fight, n)) for n, name in enumerate(fight.side_names)
    ]
    metrics += [Rate("both_dead", both_dead), Clock.FIGHT]
    distributions = {}
    if not fight.is_duel:
        for name, side in zip(fight.side_names, fight.sides, strict=True):
            distributions[f"{name}_deaths"] = deaths(side)
            bounds = partial(lambda most, start: (0, most), side.stop - side.start)
            metrics.append(Mean(f"{name}_deaths", deaths(side), bounds=bounds))
    stages = turn(fight)
    return Model(
        stages(fight.count),
        metrics + (_details(fight) if fight.scene.detail else []),
        fight.start(),
        until=is_over,
        stuck=partial(is_stalemate, fight),
        distributions=distributions,
        goal=None if fight.optimiser is None else partial(_wins, fight, fight.optimiser),
        dtype=fight.dtype,
        shortcut=Shortcut(partial(living, fight), stages) if fight.count > 2 else None,
        sampled_only=fight.count > 2,
        narrate=partial(narrate, fight),
    )


def _details(fight: Fight) -> list[Metric]:
    def dies(number: int, state: State) -> Column:
        return ~View(fight, state).alive[number]

    def dies_before_acting(number: int, state: State) -> Column:
        return dies(number, state) & ~state["acted"][number]

    def hurt_first(side: int, state: State) -> Column:
        return state["first_hurt"] == side + 1

    metrics: list[Metric] = [
        Rate(f"{name}_wins_after_first_wound", partial(_wins, fight, side), given=partial(hurt_first, side))
        for side, name in enumerate(fight.side_names)
    ]
    for number, fighter in enumerate(fight.fighters):
        owner = (
            f"{fighter.name}_"
            if fight.is_duel
            else f"{fight.side_names[fight.side_of[number]]}.{fighter.name}."
        )
        metrics.append(Rate(f"{owner}dies", partial(dies, number)))
        metrics.append(Rate(f"{owner}dies_before_acting", partial(dies_before_acting, number)))
    return metrics
