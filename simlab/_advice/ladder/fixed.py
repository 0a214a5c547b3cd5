"""A fixed ladder for each die of a check's sweep, as one table."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

from simlab._advice.ladder.characters import described, game_ladder
from simlab._advice.ladder.words import ToldLadder, told
from simlab._analysis.sweeps import crossed
from simlab._balance.ladder_check import check_key
from simlab._balance.ladder_fixed import Character, FixedLadder, fixed_ladder
from simlab._balance.ladder_tables import ladder_table, middle_of
from simlab._study.rows import shown_value
from simlab._study.spec import Spec


def fixed_table(check: Spec, rungs: Mapping[str, float] | None, *, characters: bool = True) -> ToldLadder:
    """The characters are the rows of the sweep, the die apart. With none, the game's own `characters`."""
    die = check_key(check.ruleset, "die")
    dice = next((axis.steps for axis in check.axes if die in axis.keys), ({},))
    rows, said, ladders = [], [], []
    for step in dice:
        on_die = [f"{value}" for value in step.values()]
        ladders.append(found := _ladder(check, step, rungs, characters))
        for who, chances in zip(_who(check, found), found.chances, strict=True):
            own = [found.column(name) for name in ("difficulty", "wanted", "tn") if found.column(name)]
            rows += [(*on_die, *who.values(), *cells) for cells in zip(*own, chances, strict=True)]
        said.append(told(found.ladder, "".join(on_die)))
    notes = [note for each in said for note in each.results.notes]
    keys = [*("die" for _ in dice[0]), *next(_who(check, ladders[0]))]
    table = ladder_table(keys, rows, notes, has_tns=ladders[0].ladder.has_tns)
    return replace(said[0], results=table, warnings=[note for each in said for note in each.warnings])


def _ladder(check: Spec, on_die: Mapping[Any, Any], rungs: Any, characters: bool) -> FixedLadder:
    alone = check.with_axes([]).with_changes(on_die)
    axes = [axis for axis in check.axes if on_die.keys().isdisjoint(axis.keys)]
    if characters and not axes:
        return game_ladder(alone, rungs)
    people = crossed(axes)
    middle = middle_of([next(iter(each.values()), None) for each in people])
    return fixed_ladder(alone, [Character("", each) for each in people], middle, rungs)


def _who(check: Spec, found: FixedLadder) -> Iterator[dict[str, Any]]:
    """The cells that name each character."""
    bonus = check_key(check.ruleset, "bonus")
    for each in found.characters:
        if each.name:
            yield {"character": described(each, found.characters)}
        else:
            stats = each.values.items()
            yield {"bonus" if key == bonus else key.written: shown_value(key.field, v) for key, v in stats}
