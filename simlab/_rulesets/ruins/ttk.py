"""The `ttk` analysis: one attack a turn on a target that defends but never acts."""

from simlab._protocol.columns import all_of, not_, when
from simlab._protocol.model import Clock, Flag, Model
from simlab._protocol.record import Record
from simlab._protocol.ruleset import Batch, Columns, each
from simlab._protocol.stages import Routine, Stage, State
from simlab._rulesets.ruins import attack, effects, rolls
from simlab._rulesets.ruins.attack import AttackDice
from simlab._rulesets.ruins.sweeps import Under, matchup, numbers, some_rules
from simlab._rulesets.ruins.weapons import MELEE

_RULES = (
    *attack.TO_HIT_RULES,
    *("wound_levels", "wound_penalties", "wound_divisor", "edge_scope", "max_distraction", "under_fire"),
)
_DEFENCE = ("melee", "full", "survival", "violence", "melee_skill")


def batch(rows: Columns) -> Batch:
    defender, weapon, sides = Under(rows, "defender"), rows["attacker.weapon"], matchup(rows)
    columns = dict(sides.columns)
    start = {
        "usable": columns.pop("attacks"),
        "defends": columns.pop("dodged"),
        **columns,
        **sides.defender,
        "attack": sides.attack,
        "shoots": numbers(lambda held: held.skill != MELEE, weapon),
        "wounds": defender.wounds,
        "distraction": defender.distraction,
        "boost": defender.boost,
    }
    setup = each(lambda *parts: parts, sides.dice, some_rules(rows, _RULES), each(effects.Lasting.of, weapon))
    return Batch(setup, start)


def model(setup: tuple[AttackDice, Record, effects.Lasting]) -> Model:
    dice, rules, lasting = setup

    def aim(state: State) -> State:
        causes = [
            state["distraction"],
            when(state["stunned"] > 0, lasting.stun),
            when(state["shot_at"], rules.under_fire),
        ]
        terms = attack.defence_terms(
            **{name: state[name] for name in _DEFENCE},
            distraction=rolls.distraction(causes, rules),
            wound_penalty=rolls.wound_penalty(state["wounds"], rules),
        )
        attacks = all_of(state["usable"], not_(state["empty"]))
        defence = when(state["defends"], rolls.modifier(terms.values(), state["boost"], rules))
        return {
            "attacks": attacks,
            "dodged": state["defends"],
            "lead": when(attacks, state["attack"] - defence),
        }

    def end_turn(state: State) -> State:
        burning = effects.restarted(state["burning"], state["ignited"], lasting.burn_turns)
        stunned = effects.restarted(state["stunned"], state["hit"], lasting.stun_turns)
        wounds = effects.wounded(state["wounds"], state["dealt"], rules)
        wounds = effects.burnt(wounds, burning, lasting.burn_wounds, rules)
        alive = rolls.is_alive(wounds, rules)
        return {
            "wounds": wounds,
            "burning": when(alive, effects.counted_down(burning)),
            "stunned": when(alive, effects.counted_down(stunned)),
            "empty": all_of(alive, state["emptied"]),
            "shot_at": all_of(alive, rules.under_fire > 0, state["attacks"], state["shoots"]),
        }

    rolled = [
        attack.to_hit(dice, rules),
        attack.damage(dice, rules, most=rules.wound_levels + 1),
        effects.ignition(lasting.ignite_percent),
    ]
    results = ("hit", "dealt", "emptied", "ignited")
    reads = (*attack.TO_HIT_READS, "rolls_damage", "damage", "ignite_percent")
    return Model(
        [
            Stage("aim", aim),
            Routine("attack", reads, rolled, results, forget=("lead", "dodged")),
            Stage("end of turn", end_turn, forget=(*results, "attacks")),
        ],
        [Flag("usable", lambda start: start["usable"]), Clock.TIME_TO_KILL],
        {
            "empty": False,
            "burning": 0,
            "stunned": 0,
            "shot_at": False,
            "ignite_percent": lasting.ignite_percent,
        },
        until=lambda state: rolls.is_dead(state["wounds"], rules),
    )
