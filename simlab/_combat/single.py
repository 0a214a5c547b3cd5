"""The analyses of one use of one rule: `check` and `exchange`."""

from collections.abc import Callable, Mapping
from dataclasses import replace

from simlab._combat.compiler import Compiler
from simlab._combat.game import ATTACK, SELF, Rule
from simlab._combat.roles import ACTOR, TARGET
from simlab._combat.running import cast
from simlab._combat.scope import Scope
from simlab._combat.tactics import optimiser
from simlab._errors import unknown
from simlab._protocol.model import Flag, Mean, Metric, Model, Rate, narrowest
from simlab._protocol.stages import CASE, Column, Stage, State
from simlab._rules import numbers
from simlab._rules.graph import Value
from simlab._rules.meanings import Meaning, Number, Pool, Unset
from simlab._rules.merging import branched
from simlab._rules.program import Program
from simlab._rules.syntax import Body, Node, assignments_in, names_set_in

HIT, WOUNDS, SUCCESS = "hit", "wounds", "success"
_OUTCOMES = {
    "is usable": ("attacker: attack on defender", "The attack cannot be made: its `when` does not hold."),
    "can be made": ("", "It cannot be made: its `when` does not hold."),
    "succeeds": ("The check succeeds.", "The check fails."),
    "is out": ("defender is out.", ""),
}
_LARGEST_USEFUL_BOUND = 100_000


def passed_on(scope: Scope, body: Body, left: Mapping[str, Meaning], following: Rule) -> dict[str, Number]:
    """Of the names that some lines have `left`, those that a following rule starts with."""
    if not body:
        return {}
    wanted = {HIT, WOUNDS, *following.shown}.union(*(statement.names_used for statement in following.body))
    found = {}
    for each in assignments_in(body):
        if (name := each.target.text) in left and name in wanted:
            if not isinstance(meaning := left[name], Number | Unset):
                raise each.line.error(
                    f"{name} is {meaning.kind}, which cannot pass from before to rule, or on to splash; "
                    "set it to a number or a test"
                )
            found[name] = meaning if isinstance(meaning, Number) else Number(scope.graph.constant(0))
    return found


def outcomes(
    scope: Scope, rule: Rule, left: Mapping[str, Meaning], wanted: tuple[str, ...]
) -> dict[str, Number]:
    """Of the names that a rule has `left`, those that it shows and the `wanted` ones that it sets."""
    found = {}
    for name in dict.fromkeys([*(name for name in wanted if name in left), *rule.shown]):
        line = rule.shown.get(name, rule.line)
        if name not in left:
            raise line.error(unknown("name", name, left))
        meaning = left[name]
        if not isinstance(meaning, Number | Pool | Unset):
            line = next(each.line for each in assignments_in(rule.body) if each.target.text == name)
            raise line.error(
                f"{name} is {meaning.kind}, so it has no rate or mean; set it to a number or a test"
            )
        amount = numbers.amount(scope.context, Node(line, 0, 0), meaning)
        assert isinstance(amount, Number)
        found[name] = amount
    return found


def _entered(scope: Scope, rule: Rule) -> None:
    optimiser(scope.lineup)
    scope.named = {ACTOR: scope.at(0), TARGET: scope.at(1, TARGET)}
    cast(scope, list(scope.named.values()))
    if rule.shown:  # whether a name has a rate or a mean must not depend on the study
        scope.context.prunes = False


def check(compiler: Compiler) -> Model:
    rule, truths = compiler.lineup.game.check, set[str]()
    assert rule

    def build(scope: Scope) -> Mapping[str, Value]:
        _entered(scope, rule)
        found = outcomes(scope, rule, scope.rules.run(rule.body), (SUCCESS,))
        if SUCCESS not in found:
            raise rule.line.error(
                "a check must set success, in lower case; add a line such as success = die >= tn"
            )
        truths.update(name for name, number in found.items() if number.is_truth)
        return {name: number.value for name, number in found.items()} | {
            "succeeds": scope.graph.truth(found[SUCCESS].value)
        }

    program = compiler.compiled(build)
    metrics = [Rate("success_rate", column("succeeds")), *_shown(rule, program, truths, SUCCESS)]
    return model_from(compiler, program, metrics, [name for name in rule.shown if name not in truths])


def exchange(compiler: Compiler) -> Model:
    game, truths = compiler.lineup.game, set[str]()
    action = game.actions[ATTACK]

    def is_usable(scope: Scope) -> Value:
        _entered(scope, action.rule)
        scope.named[TARGET] = scope.named[ACTOR if action.on == SELF else TARGET]
        return scope.holds(action.when, no_dice="when")

    def build(scope: Scope) -> Mapping[str, Value]:
        usable, names = is_usable(scope), list[str]()

        def attack() -> Meaning:
            with scope.naming(**{ACTOR: scope.named[ACTOR]}):
                given = passed_on(scope, action.before, scope.rules.run(action.before), action.rule)
            found = outcomes(scope, action.rule, scope.rules.run(action.rule.body, given), (HIT, WOUNDS))
            scope.context.names |= {f"shown {name}": number for name, number in found.items()}
            names[:] = found
            truths.update(name for name, number in found.items() if number.is_truth)
            return Unset()

        branched(scope.context, usable, attack, Unset)
        names += [name for name in (HIT, WOUNDS) if name in names_set_in(action.before + action.rule.body)]
        shown = {name: scope.context.names.get(f"shown {name}") for name in names}
        results = {
            name: it.value if isinstance(it, Number) else scope.graph.constant(0)
            for name, it in shown.items()
        }
        if HIT in results:
            results["has hit"] = scope.graph.truth(results[HIT])
        return results | ({"is out": scope.is_out(scope.cast[1])} if game.fight else {})

    usable = compiler.compiled(lambda scope: {"is usable": is_usable(scope)})
    program = compiler.compiled(build)
    metrics: list[Metric] = [Flag("usable", column("is usable"))]
    if HIT in program.results:
        metrics.append(Rate("hit_rate", column("has hit")))
    if WOUNDS in program.results:
        metrics.append(mean("expected_wounds", WOUNDS, program))
        if HIT in program.results:
            metrics.append(replace(mean("wounds_per_hit", WOUNDS, program), given=column("has hit")))
    if game.fight:
        metrics.append(Rate("kill_rate", column("is out")))
        if "kill" in action.rule.shown:
            raise action.rule.shown["kill"].error(
                "kill_rate is the chance that the target is out; rename kill"
            )
    metrics += _shown(action.rule, program, truths, HIT)
    counted = [WOUNDS] if WOUNDS in program.results else []
    return model_from(
        compiler, program, metrics, [*counted, *(n for n in action.rule.shown if n not in truths)], usable
    )


def column(name: str) -> Callable[[State], Column]:
    return lambda state: state[name]


def mean(metric: str, name: str, program: Program) -> Mean:
    value = program.results[name]
    is_known = max(-value.low, value.high) <= _LARGEST_USEFUL_BOUND
    return Mean(metric, column(name), bounds=(lambda _: (value.low, value.high)) if is_known else None)


def _shown(rule: Rule, program: Program, truths: set[str], taken: str) -> list[Metric]:
    """The name `taken` has a rate already."""
    return [
        Rate(f"{name}_rate", column(name)) if name in truths else mean(f"{name}_mean", name, program)
        for name in rule.shown
        if not (name in truths and name == taken)
    ]


def model_from(
    compiler: Compiler,
    program: Program,
    metrics: list[Metric],
    distributions: list[str],
    flags: Program | None = None,
) -> Model:
    def begin(cases: State) -> State:
        own = {CASE: cases[CASE]} if CASE in program.reads else {}
        return {**own, **(flags(cases) if flags else {})}

    def tell(state: State) -> State:
        if teller := compiler.teller:
            teller.lines += [
                outcomes[0 if state[name].item() else 1]
                for name, outcomes in _OUTCOMES.items()
                if name in state
            ]
            teller.lines[:] = filter(None, teller.lines)
        return {}

    return Model(
        [Stage("", tell, forget=list(flags.results) if flags else ()), *program.steps, Stage("", tell)],
        metrics,
        distributions={name: column(name) for name in distributions},
        dtype=narrowest(program.largest_face),
        begin=begin,
        depends_on_other_cases=compiler.keeps_pools,
    )
