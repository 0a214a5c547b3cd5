"""The analyses that play turns: `ttk`, `duel`, `skirmish` and `scenes`."""

from collections.abc import Callable, Iterator, Sequence
from itertools import count
from math import factorial, prod
from typing import Any

import numpy as np

from simlab._combat.acting import options_of
from simlab._combat.compiler import Compiler
from simlab._combat.fight import Fight
from simlab._combat.findings import OPENING, TURN_NUMBER, column_of, is_shared, name_in
from simlab._combat.following import Following
from simlab._combat.game import ATTACK, ENEMY, LIFE_LONG, PLAYER_LONG, TURN_LONG
from simlab._combat.layout import ACTED, Kept, last_turn
from simlab._combat.phased_fight import PhasedFight, PhasedFollowing
from simlab._combat.running import FIRST_HURT, for_everyone, perform, tell, tell_news
from simlab._combat.scope import Scope
from simlab._combat.single import WOUNDS
from simlab._combat.tactics import optimiser
from simlab._protocol.model import (
    DEFAULT_FIGHT_TURNS,
    Clock,
    Flag,
    Mean,
    Metric,
    Model,
    Rate,
    Shortcut,
    narrowest,
)
from simlab._protocol.stages import CASE, Routine, Stage, State, Step
from simlab._rules.context import Frame
from simlab._rules.graph import Value
from simlab._rules.syntax import names_set_in

_MOST_SOLVED_FIGHTERS = 6
_MOST_STATES_TRIED = 200_000
_WON, _TURNS, _REPLACED = "scenes won", "turns played", "replaced"


def _model(
    compiler: Compiler, fight: Fight, metrics: Sequence[Metric], after: Sequence[Step] = (), **settings: Any
) -> Model:
    numbers, word, teller = (
        count(1),
        fight.lineup.game.turn_in(fight.lineup.analysis).capitalize(),
        compiler.teller,
    )

    def head(state: State) -> State:
        assert teller
        teller.say(0, f"{word} {state[_TURNS].item() + 1 if _TURNS in state else next(numbers)}")
        return {}

    def steps(length: int) -> Sequence[Step]:
        return [*([Stage("", head)] if teller else []), *fight.steps(length), *after]

    is_ttk, ends = fight.lineup.analysis == "ttk", fight.value("has ended")
    has_phases = fight.lineup.has_phases
    cannot_end = ends.known or ends.constant is not None
    return Model(
        steps(fight.longest),
        metrics,
        until=fight.measure("has ended"),
        stuck=(lambda _: np.ones(1, bool)) if cannot_end else None,
        shortcut=Shortcut(fight.measure("length"), steps)
        if fight.lineup.count > 2 and not has_phases
        else None,
        begin=fight.begin,
        plays_together=not is_ttk and not has_phases,
        depends_on_other_cases=fight.depends_on_other_cases,
        dtype=narrowest(compiler.largest_face),
        **settings,
    )


def _deaths(scope: Scope, side: int) -> Value:
    return scope.ranks.total(scope.graph.not_(scope.is_in(scope.all)), 0, scope.ranks.sides[side])


def _up_to(most: int) -> Callable[[State], tuple[int, int]]:
    return lambda _: (0, most)


def ttk(compiler: Compiler) -> Model:
    def measures(scope: Scope) -> dict[str, Value]:
        red, blue = map(scope.graph.not_, scope.standing())
        return {"has ended": blue, "lost": red}

    def is_usable(scope: Scope) -> Value:
        options = options_of(scope, scope.at(0), scope.graph.constant(1), in_order=False)
        return next((option.can for option in options if option.name == ATTACK), scope.graph.constant(0))

    flag = compiler.compiled(lambda scope: {"usable": is_usable(scope)}, is_told=False)
    fight = Fight(Following(compiler, measures))
    flags = [Flag("usable", lambda state: flag({name: state[name] for name in flag.reads})["usable"])]
    never_repeats = fight.turns_told_apart == last_turn(fight.lineup)
    return _model(
        compiler,
        fight,
        [*(flags if ATTACK in fight.lineup.game.actions else []), Clock.TIME_TO_KILL],
        lost=fight.measure("lost"),
        sampled_only=never_repeats and "the rules count turns without end; write min(turn, 20) or the like",
    )


def to_the_end(compiler: Compiler) -> Model:
    """A duel or a skirmish."""
    lineup = compiler.lineup
    assert lineup.game.fight
    counts = lineup.game.fight.counts if lineup.analysis == "skirmish" else {}
    owners = [
        f"{side}_" if lineup.analysis == "duel" else f"{side}.{member.name}."
        for side, members in zip(lineup.sides, lineup.members, strict=True)
        for member in members
    ]

    def measures(scope: Scope) -> dict[str, Value]:
        graph, standing = scope.graph, scope.standing()
        found = {"has ended": graph.not_(scope.goes_on()), "both_dead": graph.not_(graph.either(*standing))}
        for at, side in enumerate(lineup.sides):
            found |= {
                f"{side}_wins": graph.less(standing[1 - at], standing[at]),
                f"{side}_deaths": _deaths(scope, at),
            }
            for noun, test in counts.items():
                holds = scope.holds(test, scope.all, no_dice="counts")
                found[f"{side}_{noun}"] = scope.ranks.total(holds, 0, scope.ranks.sides[at])
            if FIRST_HURT in scope.columns:
                found[f"{side} is hurt first"] = graph.equal(
                    scope.columns[FIRST_HURT], graph.constant(at + 1)
                )
        for number, owner in enumerate(owners if ACTED in scope.columns else ()):
            found[f"{owner}dies"] = dies = graph.not_(scope.is_in(scope.at(number)))
            found[f"{owner}dies_before_acting"] = graph.less(scope.own(scope.at(number), ACTED), dies)
        return found

    fight = (
        PhasedFight(PhasedFollowing(compiler, measures))
        if lineup.has_phases
        else Fight(Following(compiler, measures))
    )
    metrics = [
        Rate(name, fight.measure(name)) for name in (*(f"{it}_wins" for it in lineup.sides), "both_dead")
    ]
    sides = list(zip(lineup.sides, lineup.members, strict=True)) if lineup.analysis == "skirmish" else []
    deaths = [
        Mean(f"{side}_{noun}", fight.measure(f"{side}_{noun}"), bounds=_up_to(len(own)))
        for noun in ("deaths", *counts)
        for side, own in sides
    ]
    best = optimiser(lineup)
    results = {f"{side}_wins": f"{side} wins" for side in lineup.sides} | {"both_dead": "Both sides are out"}
    turns = count(1)

    def tell_result(state: State) -> State:
        assert compiler.teller
        number = next(turns)
        for metric in metrics:
            if metric.value(state).item():
                compiler.teller.say(0, f"{results[metric.name]} in {lineup.game.turn} {number}.")
        return {}

    too_many = f"the exact engine takes up to {_MOST_SOLVED_FIGHTERS} fighters; use fewer"
    return _model(
        compiler,
        fight,
        [*metrics, Clock.FIGHT, *deaths, *(_details(fight, owners) if lineup.options.get("detail") else ())],
        [Stage("", tell_result)] if compiler.teller else [],
        distributions={metric.name: metric.value for metric in deaths},
        goal=None if best is None else fight.measure(f"{lineup.sides[best]}_wins"),
        sampled_only=lineup.has_phases or (lineup.count > _MOST_SOLVED_FIGHTERS and too_many),
        likely_too_big=lineup.count > 2 and _states_in(fight) > _MOST_STATES_TRIED,
    )


def _states_in(fight: Fight) -> int:
    """A rough count, from the ranges of the columns. Simultaneous actions hold much of the state twice."""
    fighters, spans = fight.lineup.count, fight.findings.spans
    sizes = {column: high - low + 1 for column, (low, high) in spans.items() if column in fight.live}
    states = prod(size if is_shared(column) else size**fighters for column, size in sizes.items())
    return factorial(fighters) * fight.turns_told_apart * states ** (2 if fight.layout.is_together else 1)


def _details(fight: Fight, owners: Sequence[str]) -> Iterator[Metric]:
    game = fight.lineup.game
    assert game.fight
    rules = (action.before + action.rule.body for action in game.actions.values() if action.on == ENEMY)
    if game.fight.hurt or any(WOUNDS in names_set_in(rule) for rule in rules):
        for side in fight.lineup.sides:
            wins, is_hurt = fight.measure(f"{side}_wins"), fight.measure(f"{side} is hurt first")
            yield Rate(f"{side}_wins_after_first_wound", wins, given=is_hurt)
    for name in (f"{owner}{fate}" for owner in owners for fate in ("dies", "dies_before_acting")):
        yield Rate(name, fight.measure(name))


def scenes(compiler: Compiler) -> Model:
    """Red meets one fresh blue squad after another."""
    options, reds = compiler.lineup.options, len(compiler.lineup.members[0])
    turn_limit = options.max_turns or DEFAULT_FIGHT_TURNS
    most_deaths = reds * (options.scenes if options.replace_dead else 1)
    ends = {_WON: options.scenes, _TURNS: turn_limit, _REPLACED: most_deaths}

    def measures(scope: Scope) -> dict[str, Value]:
        graph, columns, (red, blue) = scope.graph, scope.columns, scope.standing()
        has_lasted = graph.equal(columns[_WON], graph.constant(options.scenes))
        is_decided = graph.either(has_lasted, graph.not_(red))
        return {
            "is won": graph.less(graph.either(blue, has_lasted), red),
            "has ended": graph.either(is_decided, graph.equal(columns[_TURNS], graph.constant(turn_limit))),
            "scenes_won": columns[_WON],
            "survives_all": has_lasted,
            "unfinished": graph.not_(is_decided),
            "red_deaths": graph.add(columns[_REPLACED], _deaths(scope, 0)),
        }

    def count_turn(state: State) -> State:
        return {_TURNS: state[_TURNS].astype(narrowest(turn_limit + 1)) + 1}

    counts = {name: Kept((0, most), 0, False) for name, most in ends.items()}
    fight = Fight(Following(compiler, measures, _between_scenes, counts))
    held = [*fight.lasting, CASE]
    between = [Stage("", lambda _: {}, begins="between"), *fight.programs["between"].steps]
    won, deaths = fight.measure("scenes_won"), fight.measure("red_deaths")
    return _model(
        compiler,
        fight,
        [
            Mean("scenes_won", won, bounds=_up_to(options.scenes)),
            *(Rate(name, fight.measure(name)) for name in ("survives_all", "unfinished")),
            Mean("red_deaths", deaths, bounds=_up_to(most_deaths)),
        ],
        [
            Stage("", count_turn),
            Routine("between scenes", held, between, held, repeat_while=fight.measure("is won")),
        ],
        max_turns=options.scenes * turn_limit,
        distributions={"scenes_won": won, "red_deaths": deaths},
        sampled_only=True,
    )


def _between_scenes(scope: Scope) -> None:
    graph, ranks, game, options, one = (
        scope.graph,
        scope.ranks,
        scope.game,
        scope.lineup.options,
        scope.graph.constant(1),
    )
    assert game.fight
    won = graph.smaller(graph.add(scope.columns[_WON], one), graph.constant(options.scenes))
    goes_on = graph.less(won, graph.constant(options.scenes))
    tell(scope, lambda _, number: f"Red has won scene {number}.", won, indent=0)
    for number in ranks.sides[0] if game.fight.rest else ():
        with scope.context.within(Frame(f"rest of {number}")):
            perform(
                scope,
                graph.both(goes_on, scope.is_in(scope.at(number))),
                game.fight.rest,
                scope.at(number),
                "rest",
            )
    for_everyone(scope, goes_on, "between_scenes", ranks.sides[0])
    columns, is_in, is_red = scope.columns, scope.is_in(scope.all), graph.not_(ranks.is_blue(ranks.everyone))
    is_replaced = (
        graph.both(graph.less(is_in, is_red), goes_on) if options.replace_dead else graph.constant(0)
    )
    stays = graph.less(is_replaced, is_red)
    has_ended = graph.either(graph.not_(goes_on), graph.not_(is_in))
    scope.uses.all |= scope.findings.starts.keys()
    for column in scope.findings.spans:
        name, fresh = name_in(column), graph.table(scope.findings.starts[column], ranks.everyone)
        if name in game.state and game.state[name].lasts == TURN_LONG:
            continue
        if is_shared(column):
            kept = graph.not_(goes_on)
        elif name in game.conditions:
            kept, fresh = graph.both(stays, has_ended), graph.multiply(fresh, graph.not_(stays))
            if scope.findings.spans[column_of(name)][0]:
                scope.findings.note_change(column, graph.constant(0), None, (0, 0))
        else:
            kept = {LIFE_LONG: stays, PLAYER_LONG: is_red}.get(
                game.state[name].lasts, graph.both(stays, has_ended)
            )
        columns[column] = graph.select(kept, columns[column], fresh)
    replaced = graph.add(columns[_REPLACED], ranks.total(is_replaced))
    columns[_REPLACED] = graph.known_within(replaced, 0, columns[_REPLACED].high)
    columns |= {_WON: won, _TURNS: graph.constant(0), OPENING: one, TURN_NUMBER: one}
    if teller := scope.teller:
        tell(scope, lambda _: teller.standing.clear())
        tell_news(scope)
    for_everyone(scope, goes_on, "after_action")
