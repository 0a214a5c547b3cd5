"""Tactics for `ruins` fights: policies of your own, and what best play does. See docs/fights.md."""

from simlab._balance.edge import best_policy, edge_worth
from simlab._rulesets.ruins.fight.policies import EdgePolicy, Enemies, Situation

__all__ = ["EdgePolicy", "Enemies", "Situation", "best_policy", "edge_worth"]
