"""The game as it is played on each die: one set of numbers for a die, whichever page shows it."""

import json
import tomllib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from simlab._advice.port.words import notes_on_die, outclassed
from simlab._balance.porting.ports import porting_of
from simlab._balance.tuning.rules_file import rules_text
from simlab._dice.notation import parse_die
from simlab._errors import StudyError
from simlab._study.layers import Layers
from simlab._study.rows import Rows
from simlab._study.spec import Spec
from simlab._study.writing import to_document


@dataclass(frozen=True)
class Port:
    rules: Mapping[str, Any]
    """The house rules that `simlab port --write` gives."""
    before: Mapping[str, int]
    """By key, the number on the game's own die, even where the game leaves it to be worked out."""
    notes: Sequence[str]
    """Where the port falls short."""


def own_die(spec: Spec) -> str | None:
    """The game's die, if it has one."""
    name = spec.ruleset.roles.get("die", "")
    return str(Rows(spec)[name].flat[0].name) if name in spec.schema.settings else None


class Editions:
    """Ports a game's numbers to other dice, once for each die and each set of house rules."""

    def __init__(self) -> None:
        self._ports: dict[str, dict[str, Port]] = {}

    def on(self, spec: Spec, die: str) -> Spec:
        """The study with that die, and with the numbers ported to it from its own."""
        if parse_die(die).name == own_die(spec.with_axes([])):
            return spec
        return Layers([]).add(spec, self._port(spec, die).rules, Path(), f"the numbers for {die}")

    def on_each(self, spec: Spec, dice: Sequence[str]) -> tuple[dict[str, Spec], str]:
        """Its own die is always among them. If it cannot be ported, that is all, and a sentence says why."""
        own = own_die(spec.with_axes([])) or ""
        names = [parse_die(die).name for die in dice]
        try:
            return {die: self.on(spec, die) for die in (names if own in names else [own, *names])}, ""
        except StudyError as error:
            return {own: spec}, f"Only {own} is shown, as its numbers could not be ported: {error}."

    def numbers(self, spec: Spec) -> Mapping[str, int]:
        """By key, what a port would move, on the study's own die."""
        known = next(iter(self._known(spec).values()), None)
        return (known or self._port(spec, own_die(spec) or "")).before

    @property
    def notes(self) -> list[str]:
        return [note for known in self._ports.values() for port in known.values() for note in port.notes]

    def _known(self, spec: Spec) -> dict[str, Port]:
        written = {
            key: own for key, own in to_document(rules_only(spec)).items() if key not in ("analysis", "run")
        }
        return self._ports.setdefault(json.dumps(written, sort_keys=True, default=str), {})

    def _port(self, spec: Spec, name: str) -> Port:
        known, die = self._known(spec), parse_die(name)
        if die.name not in known:
            porting = porting_of(rules_only(spec), [die])
            (own,) = porting.ports
            rules = tomllib.loads(rules_text(porting.spec, {**own.settings, **own.numbers}))
            before = {key.written: value for key, value in porting.before.items()}
            known[die.name] = Port(rules, before, [*notes_on_die(own), *outclassed(porting, [own])])
        return known[die.name]


def rules_only(spec: Spec) -> Spec:
    """The study's rules, tables, die and usual TN, without its question or the rest of its scenario."""
    kept = [spec.ruleset.roles.get(role) for role in ("die", "tn")]
    values = {name: v for name, v in spec.values.items() if name.startswith("rules.") or name in kept}
    bare = replace(spec.asking(spec.schema.analysis), values=values)
    return replace(bare, document={}, audit={}, tool_tables={}, title="")
