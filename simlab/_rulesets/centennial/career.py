"""The `career` analysis: a character's contracts, year by year."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from operator import itemgetter
from typing import Any, TypeAlias

import numpy as np

from simlab._rulesets.centennial.careers import SCHOOL_LEAVING_AGE, SCHOOL_LEVELS
from simlab.plugin import Mean, Model, Stage, parse_die

Record: TypeAlias = Any
"""Settings, read as attributes."""
Column: TypeAlias = Any
State: TypeAlias = Mapping[str, Column]

RULES = frozenset({"gnome_roll", "service_pay", "service_bonus", "level_percent"})
_BINDING_YEARS = 3
_NO_CAREER = -1


def needs_roll(career: Record, is_first: Column, rules: Record) -> Column:
    if career.gnome:
        return rules.gnome_roll == "first contract too"
    return ~is_first


def contract_years(career: Record, is_new: Column, wanted: int) -> Column:
    return np.where(is_new & bool(career.basic_training), _BINDING_YEARS, wanted)


def year_pay(career: Record, unbroken: Column, attribute: int, rules: Record) -> Column:
    """`unbroken` counts the years of service just before this one."""
    years = unbroken if rules.service_pay == "rising" else np.minimum(unbroken, 1)
    return career.term_pay // 4 + years * (rules.service_bonus * attribute) if career.term_pay else 0


@dataclass(frozen=True)
class Life:
    """`levels` is [skill, trial]. Each skill gained goes to the lowest on its list, the first if several."""

    plan: Record

    @cached_property
    def careers(self) -> list[Record]:
        return list(dict.fromkeys(filter(None, (self.plan.career, self.plan.next_career))))

    @cached_property
    def skills(self) -> list[str]:
        lists = [names for career in self.careers for names in (career.skills, career.basic_training)]
        lists += [self.plan.school, self.plan.life, self.plan.hobbies]
        return list(dict.fromkeys(name for names in lists for name in names))

    def schooled(self) -> Column:
        levels = np.zeros((len(self.skills), 1), np.int16)
        if self.plan.start_age >= SCHOOL_LEAVING_AGE <= self.plan.age:
            levels[self._rows(self.plan.school), 0] = SCHOOL_LEVELS
        return levels

    def _rows(self, names: Sequence[str]) -> list[int]:
        return [self.skills.index(name) for name in dict.fromkeys(names)]

    def _raised(self, levels: Column, names: Sequence[str], gains: Column, only_new: bool = False) -> Column:
        if not names or not np.any(gains):
            return levels
        rows = self._rows(names)
        lowest = 0 if only_new else levels[rows].min(0)
        levels = np.broadcast_to(levels, np.broadcast_shapes(levels.shape, np.shape(gains))).copy()
        for row in rows:
            here = gains & (levels[row] == lowest)
            levels[row] += here
            gains = gains & ~here
        return levels

    def seek(self, age: int, state: State, face: Column) -> State:
        """Without a contract, try for one. A failure leaves the year empty, and breaks the service."""
        plan = self.plan
        wanted = len(self.careers) - 1 if age >= plan.change_at else 0
        career, staying = self.careers[wanted], state["career"] == wanted
        asset = max(plan.luck, plan.education)
        easy, average = (
            face <= min(max(asset * percent // 100, 1), 19) for percent in plan.rules.level_percent[:2]
        )
        passes = (staying & easy) | (~staying & average)
        rolls = (state["left"] == 0) & needs_roll(career, state["career"] == _NO_CAREER, plan.rules)
        fails = rolls & ~passes
        signs = (state["left"] == 0) & ~fails
        joins = signs & ~staying
        years = contract_years(career, joins, plan.contract)
        return {
            "career": np.where(signs, wanted, state["career"]),
            "years": np.where(signs, years, state["years"]),
            "left": np.where(signs, years, state["left"]),
            "unbroken": state["unbroken"] * ~(fails | joins),
            "lost": state["lost"] + fails,
            "rolls": rolls,
            "joins": joins,
        }

    def work(self, state: State) -> State:
        """A year's skills and pay. While contacts are wanted, they take the place of its last skills."""
        plan, works = self.plan, state["left"] > 0
        levels, money, swapped = state["levels"], state["money"], state["swapped"]
        wanted = plan.contacts_wanted - swapped
        for number, career in enumerate(self.careers):
            here = works & (state["career"] == number)
            trains = here & state["joins"] & bool(career.basic_training)
            training = [[name] for name in career.basic_training]
            usual = [career.skills, [*career.skills, *plan.life]]
            for gains, lists in ((trains, training), (here & ~trains, usual)):
                for rank, names in enumerate(lists):
                    swaps = gains & (wanted >= len(lists) - rank)
                    levels = self._raised(levels, names, gains & ~swaps)
                    swapped = swapped + swaps
            unbroken = np.asarray(state["unbroken"], np.int64)
            money = money + np.where(here, year_pay(career, unbroken, plan.attribute, plan.rules), 0)
        return {
            "levels": levels,
            "money": money,
            "swapped": swapped,
            "unbroken": state["unbroken"] + works,
            "left": state["left"] - works,
        }

    def complete(self, state: State) -> State:
        """A finished contract's hobby skills and contact."""
        years, levels = state["years"] * (state["left"] == 0), state["levels"]
        for length in (2, 3):
            levels = self._raised(levels, self.plan.hobbies, years >= length, only_new=True)
        return {
            "levels": levels,
            "earned": state["earned"] + (years == 3),
            "years": state["years"] - years,
        }

    def narrate(self, events: Sequence[Any]) -> Iterator[str]:
        for age, (seek, work, complete) in enumerate(
            zip(*[iter(events)] * 3, strict=True), self.plan.start_age
        ):
            rolled = f"rolls {seek.faces['face']} and " if seek.after["rolls"] else ""
            if not seek.after["left"]:
                yield f"Age {age}: {rolled}finds no contract."
                continue
            before, after = seek.before, complete.after
            job = self.careers[after["career"]].name
            signed = "works on" if before["left"] else f"signs for {_some(seek.after['years'], 'year')}"
            pairs = zip(self.skills, before["levels"], after["levels"], strict=True)
            gains = [f"{name} {new}" for name, old, new in pairs if new > old]
            contacts = _contacts(after) - _contacts(before)
            gains += [_some(contacts, "contact")] if contacts else []
            pay = work.after["money"] - before["money"]
            yield f"Age {age}: {rolled}{signed} as {job}; gains {', '.join(gains)}; earns ${pay:,}."


def _some(count: int, noun: str) -> str:
    return f"1 {noun}" if count == 1 else f"{count} {noun}s"


def _contacts(state: State) -> Column:
    return state["swapped"] + state["earned"]


def model(plan: Record) -> Model:
    life = Life(plan)
    ages = range(plan.start_age, plan.age)
    stages = [
        stage
        for age in ages
        for stage in (
            Stage(f"contract at {age}", partial(life.seek, age), {"face": parse_die("d20")}),
            Stage("work", life.work, forget=("rolls", "joins")),
            Stage("completion", life.complete),
        )
    ]
    measures: dict[str, Callable[[State], Column]] = {
        "skills": lambda state: state["levels"].sum(0),
        "skills_held": lambda state: (state["levels"] > 0).sum(0),
        "contacts": _contacts,
        "money": itemgetter("money"),
        "years_lost": itemgetter("lost"),
    }
    years, schooling = len(ages), int(life.schooled().sum())
    training = sum(len(career.basic_training) for career in life.careers)
    best_pay = max(int(year_pay(career, years, plan.attribute, plan.rules)) for career in life.careers)
    gains = training + 3 * years
    most = [schooling + gains, len(life.skills), gains, years * best_pay, years]
    return Model(
        stages,
        [
            Mean(f"{name}_mean", measure, bounds=partial(lambda high, _: (0, high), high))
            for (name, measure), high in zip(measures.items(), most, strict=True)
        ],
        {"levels": life.schooled(), "career": _NO_CAREER, "money": np.zeros((), np.int64)}
        | dict.fromkeys(("left", "years", "unbroken", "lost", "swapped", "earned"), 0),
        distributions=measures,
        dtype=np.int16,
        narrate=life.narrate,
    )
