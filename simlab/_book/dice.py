"""The dice that a book is for, each with the one set of numbers that every page uses."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from simlab import _limits as limits
from simlab._balance.ladder import several
from simlab._balance.porting.families import with_default_fighter
from simlab._book.plan import BookPlan
from simlab._dice.notation import parse_die
from simlab._errors import StudyError, located
from simlab._output.prose import listed
from simlab._report.editions import Editions, own_die, rules_only
from simlab._study.layers import Layers
from simlab._study.rows import Rows
from simlab._study.schema import Key
from simlab._study.spec import Spec


@dataclass(frozen=True)
class Edition:
    die: str
    """Empty in a game that has no one die."""
    spec: Spec
    source: str = ""
    """Where its numbers come from, if they are not the study's own."""
    worked_out: Callable[[], Mapping[str, int]] = dict
    """The rules that have no value until the die is known."""

    def value(self, key: Key, *, or_worked_out: bool = True) -> Any:
        value = Rows(self.spec).value_of(key).item(0)
        return self.worked_out().get(key.written) if value is None and or_worked_out else value


def editions_of(study: Spec, plan: BookPlan, dice: Any, ports: Editions) -> list[Edition]:
    analyses = study.ruleset.analyses
    game = rules_only(study).asking("exchange" if "exchange" in analyses else next(iter(analyses)))
    game = replace(game, tool_tables=study.tool_tables)
    for table in (table for table in game.catalogs if plan.has(table)):
        limits.BOOK_ENTRIES.check(len(game.entry_names(table)))
    own = own_die(game)
    with located("die" if dice is not None else "book: dice"):
        asked = plan.dice if dice is None else dice
        # The game's own list is for a study that leaves the choice of die open.
        is_listed = dice is None and "dice" not in study.tool_tables.get("book", {})
        if is_listed and game.ruleset.roles.get("die") in game.values:
            asked = None
        if own is None and (asked is not None or plan.numbers):
            raise StudyError(f"{game.ruleset.name} has no one die to change; leave this out")
        if own is None:
            return [Edition("", with_default_fighter(game))]
        limits.BOOK_DICE.check(len(named := several(own if asked is None else asked, "die")))
        names = list(dict.fromkeys(parse_die(die).name for die in named))
    with located("book: numbers"):
        files = {parse_die(die).name: file for die, file in plan.numbers.items()}
    found = [_edition(game, die, own, files.get(die), ports, is_ported=plan.port) for die in names]
    return [replace(each, spec=with_default_fighter(each.spec)) for each in found]


def _edition(
    game: Spec, die: str, own: str, file: str | None, ports: Editions, *, is_ported: bool
) -> Edition:
    source = ""
    if file:
        with located(f"book: numbers: {die}"):
            game, source = Layers([]).add(game, {"include": file}, game.folder), f"in {file}"
    elif is_ported and die != own:
        with located(f"the numbers for {die} (or ask for {own} alone, with --die)"):
            game, source = ports.on(game, die), f"ported from {own}"
    spec = game if own_die(game) == die else game.with_values({game.ruleset.roles["die"]: die})
    return Edition(die, spec, source, lambda: ports.numbers(spec))


def in_force(editions: Sequence[Edition]) -> str:
    """For the book's reader."""
    dice = [each.die for each in editions]
    if len(dice) == 1:
        scaled = ", and is scaled to that die" if editions[0].source else ""
        return dice[0] and f"Every number in these pages is for play with {dice[0]}{scaled}."
    choice = f"Choose one die for the whole game: {listed(dice, last=' or ')}."
    if any(each.source for each in editions):
        return (
            f"{choice} Each die has numbers of its own, and every chance shown for a die is with its numbers."
        )
    return f"{choice} The TNs depend on the die, and the other numbers are the same for all."


def sources(editions: Sequence[Edition]) -> Iterator[str]:
    """For the designer."""
    for source in dict.fromkeys(each.source for each in editions if each.source):
        dice = listed([each.die for each in editions if each.source == source])
        check = " To see how close they come, use simlab port." if source.startswith("ported") else ""
        yield f"For {dice}, the book uses the numbers {source}.{check}"
