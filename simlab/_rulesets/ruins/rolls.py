"""Modifiers that every kind of roll shares. Numbers, and the `rules`, may be single values or arrays."""

from collections.abc import Iterable
from fractions import Fraction
from functools import lru_cache, reduce
from operator import add
from typing import Any

import numpy as np

from simlab._dice.die import Die
from simlab._dice.targets import closest_tn
from simlab._errors import StudyError
from simlab._protocol.columns import greater, lesser, never, not_, when
from simlab._protocol.stages import Column


def divided(size: Column, divisor: Column, rules: Any) -> Column:
    """A share of something that is not negative, rounded as the rules say."""
    extra = (divisor - 1) * (rules.rounding == "up")
    return (size if never(extra) else size + extra) // divisor


def wound_penalty(wounds: Column, rules: Any) -> Column:
    return when(rules.wound_penalties, divided(wounds, rules.wound_divisor, rules))


def distraction(causes: Iterable[Column], rules: Any) -> Column:
    return lesser(total(causes), rules.max_distraction)


def total(terms: Iterable[Column]) -> Column:
    return reduce(add, [term for term in terms if not never(term)] or [0])


def edge_gain(terms: Iterable[Column], rules: Any) -> Column:
    """What a point of Edge adds to a roll with these terms: it doubles the bonus, or halves the penalty."""
    terms = [term for term in terms if not never(term)]
    net = total(terms)
    apart = when(rules.edge_scope == "best", total(greater(term, 0) for term in terms))
    bonus = greater(apart, net, 0)
    penalty = bonus - net
    return greater(bonus, penalty - divided(penalty, 2, rules))


def modifier(terms: Iterable[Column], boosted: Column, rules: Any) -> Column:
    terms = list(terms)
    return total(terms if never(boosted) else [*terms, when(boosted, edge_gain(terms, rules))])


def is_glitch(face: Column, die: Die) -> Column:
    """The lowest natural result, whatever the total comes to."""
    return face == die.lowest


@lru_cache(maxsize=1024)
def flat_tn(die: Die, percent: int, *given: int | None) -> int:
    """The first TN that is `given`, or else the one that a bare roll beats about `percent` of the time."""
    return next((tn for tn in given if tn is not None), closest_tn(die, Fraction(percent, 100)))


def mark(specialty: str, specialties: tuple[str, ...], ineptitudes: tuple[str, ...]) -> int:
    """1 for a specialty, -1 for an ineptitude, else 0."""
    return (specialty in specialties) - (specialty in ineptitudes)


def marked(level: Column, marks: Column, rules: Any) -> Column:
    """A skill with its specialty or ineptitude, which counts as one term."""
    return level + marks * rules.specialty_bonus


def skill(fighter: Any, name: str, specialty: str, rules: Any) -> int:
    """One fighter's skill, with any mark on this specialty."""
    return int(marked(fighter[name], mark(specialty, fighter.specialties, fighter.ineptitudes), rules))


def check_marks(name: str, specialties: tuple[str, ...], ineptitudes: tuple[str, ...]) -> None:
    for specialty in specialties:
        if specialty in ineptitudes:
            raise StudyError(f"{name}: {specialty} is both a specialty and an ineptitude; remove one")


def is_alive(wounds: Column, rules: Any) -> Column:
    return wounds <= rules.wound_levels


def is_dead(wounds: Column, rules: Any) -> Column:
    return not_(is_alive(wounds, rules))


def check_alive(name: str, wounds: Column, rules: Any) -> None:
    dead = np.asarray(is_dead(wounds, rules))
    if dead.any():
        taken, levels = (
            np.broadcast_to(value, dead.shape)[dead][0] for value in (wounds, rules.wound_levels)
        )
        raise StudyError(
            f"{name}.wounds: a fighter with {taken} wounds is already dead; use {levels} or fewer"
        )
