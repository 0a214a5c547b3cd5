"""Telling when nobody can be hurt any more, so that sampling need not play on to the last turn."""

import numpy as np

from simlab._protocol.columns import all_of, any_of, either, greater, not_, when
from simlab._protocol.stages import Column, State
from simlab._rulesets.ruins import attack, rolls
from simlab._rulesets.ruins.fight import codes
from simlab._rulesets.ruins.fight.actions import intended
from simlab._rulesets.ruins.fight.first_aid import sees_a_patient
from simlab._rulesets.ruins.fight.setup import Fight
from simlab._rulesets.ruins.fight.view import View, anyone, everyone


def is_stalemate(fight: Fight, state: State) -> Column:
    """True only where it is certain: all are settled in their ways, and the luckiest attack does no harm."""
    view = View(fight, state)
    action = intended(View(fight, {**state, "empty": False}))
    unsettled = any_of(
        (action != codes.ATTACK) & (action != codes.SERVE_GUN),
        sees_a_patient(view),
        view["burning"] > 0,
        view.armed(everyone)["thrown"],
        view["opening"],
    )
    settled = not_(anyone(all_of(view.alive, unsettled)))
    if not np.any(settled):
        return False
    return all_of(settled, *(not_(_could_harm(view, *pair)) for pair in (fight.sides, fight.sides[::-1])))


def _could_harm(view: View, own: slice, foes: slice) -> Column:
    """Every attacker against every enemy, as [attacker, enemy, trial]."""
    fight, rules, dice = view.fight, view.rules, view.fight.dice

    def actor(column: Column) -> Column:
        return column[own, None] if np.ndim(column) == 2 else column

    def target(column: Column) -> Column:
        return column[None, foes] if np.ndim(column) == 2 else column

    def could_boost(use: str) -> Column:
        return actor(all_of(np.array(fight.may_spend(use))[:, None], view["edge"] > 0))

    fresh = View(fight, {**view.state, "stun": 0, "shot_at": False})
    reeling = {"stun": fight.dtype(fight.arms.most("stun")), "shot_at": True}
    armed, penalty = fresh.armed(actor), fresh.wound_penalty(actor)
    own_modifier = rolls.modifier(
        fresh.attack_terms(actor, target, armed, penalty).values(), could_boost("boost_attack"), rules
    )
    full, plain = (
        rolls.total(
            View(fight, {**view.state, **reeling, "owed": owed}).defence_terms(target, armed).values()
        )
        for owed in (False, True)
    )
    dodged = view.dodges(target, armed)
    lead = own_modifier + when(dodged, greater(-full, -plain)) - when(not_(dodged), fight.tn)
    margin = attack.margin_of(
        {"lead": lead, "dodged": dodged}, dice.attack.highest, fight.dtype(dice.defence.lowest)
    )
    damage = rolls.modifier(
        attack.damage_terms(armed.shot, penalty, rules).values(), could_boost("boost_damage"), rules
    )
    damage = damage + attack.margin_share(when(armed["margin_counts"], greater(margin, 0)), rules)
    # A blast reaches others than its target, so it is taken to find the thinnest armour in the fight.
    armour = either(armed["blast"], np.min(view["armour"]), target(view["armour"]))
    wounds = attack.wounds_dealt(armed["rolls_damage"], dice.damage.highest, damage - armour)
    harms = any_of(wounds > 0, armed["burn_wounds"] > 0)
    hits = attack.is_enough(margin, dodged, armed["wins_ties"])
    possible = all_of(actor(view.alive), target(view.alive), hits, harms)
    return np.any(possible, axis=(0, 1)) if np.ndim(possible) else possible
