"""A port as tables and sentences."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict, fields

from simlab._analysis.tables import as_columns
from simlab._balance.porting.families import DEFAULT_FIGHTER
from simlab._balance.porting.ports import Error, Ported, Porting
from simlab._output.columns import Columns
from simlab._output.numbers import format_mean, label
from simlab._output.prose import counted, listed, lowered, verb

SIZES = ("mean_before", "mean_after", "worst_before", "worst_after")
_NAMED_FAMILIES = 20


def size_text(error: Error, name: str) -> str:
    """One of an error's `SIZES`."""
    shown = format_mean(100 * round(getattr(error, name), 12), decimals=1)
    return shown + ("%" if error.relative else " pts") if shown[-1].isdigit() else shown


def number_table(porting: Porting) -> Columns:
    by_die = {porting.die.name: porting.before} | {each.die.name: each.numbers for each in porting.ports}
    columns: Columns = {name: [own[key] for key in porting.before] for name, own in by_die.items()}
    return {"key": [key.written for key in porting.before]} | columns


def error_table(porting: Porting) -> Columns:
    rows = [{"die": each.die.name, **asdict(error)} for each in porting.ports for error in each.errors]
    return as_columns(rows, ("die", *(each.name for each in fields(Error))))


def readable_errors(porting: Porting) -> Columns:
    errors = [error for each in porting.ports for error in each.errors]
    words = {name: [size_text(error, name) for error in errors] for name in SIZES}
    return {name: cells for name, cells in error_table(porting).items() if name != "relative"} | words


def headline(ported: Ported) -> list[Error]:
    """The errors of the plan's first situation."""
    return [error for error in ported.errors if error.situation == ported.errors[0].situation]


def sentences(porting: Porting) -> list[str]:
    return [*(text for each in porting.ports for text in sentences_of(porting, each)), *notes_on(porting)]


def sentences_of(porting: Porting, ported: Ported) -> Iterator[str]:
    """The headline, and then the weakest point of all."""
    if not (own := headline(ported)):
        return
    gaps = [
        f"{it.metric} by {size_text(it, 'mean_after')} on average (at worst {size_text(it, 'worst_after')})"
        for it in own
    ]
    yield (
        f"On {ported.die.name}, over {counted(own[0].rows, 'row')} of {own[0].situation!r}, "
        f"these numbers miss {porting.die.name}'s {listed(gaps)}; "
        f"unchanged numbers miss by {listed(size_text(error, 'mean_before') for error in own)} on average."
    )
    weakest = max(ported.errors, key=lambda error: (not error.relative, error.mean_after))
    if weakest not in own:
        among = " in a rate" if any(error.mean_after > weakest.mean_after for error in ported.errors) else ""
        yield (
            f"The largest mean error left{among} on {ported.die.name} is "
            f"{size_text(weakest, 'mean_after')}, in {weakest.metric} of {weakest.situation!r}."
        )
    if ported.sampled:
        yield f"The errors of {listed(map(repr, ported.sampled))} are sampled, and so include noise."
    yield from notes_on_die(ported)


def notes_on_die(ported: Ported) -> Iterator[str]:
    if held := [
        f"{family} would be about {wanted}, but has {'to' if wanted > bound else 'from'} = {bound}"
        for family, wanted, bound in ported.held_back
    ]:
        those = verb(len(held), "that bound", "those bounds")
        yield f"On {ported.die.name}, {'; '.join(held)}. Widen {those} in the game, and port again."
    if told := [
        f"{family} {listed(f'{old} as {new}' for old, new in values.items())}"
        for family, values in ported.elsewhere.items()
    ]:
        yield f"Where a study gives other values, on {ported.die.name} read {'; '.join(told)}."


def notes_on(porting: Porting) -> Iterator[str]:
    yield from porting.spec.notes
    if porting.weighed:
        left = f" Left as they are: {listed(porting.left, _NAMED_FAMILIES)}." if porting.left else ""
        yield f"Found to be weighed against the die: {listed(porting.weighed, _NAMED_FAMILIES)}.{left}"
        yield (
            "Any number or die written into a rule itself stays as it is; "
            "to have it ported, give the number a name, or roll the game's die."
        )
    elif porting.left:
        yield f"A port leaves the scenario's own numbers alone, so look again at {listed(porting.left)}."
    if DEFAULT_FIGHTER in porting.ports[0].settings.values():
        yield (
            f"The profile {DEFAULT_FIGHTER!r} holds the defaults of [fighter], for anyone with no other. "
            "Stats that a study or a roster gives are not ported."
        )
    dice = (porting.die, *(each.die for each in porting.ports))
    yield from filter(None, dict.fromkeys(die.note for die in dice))


def outclassed(porting: Porting, ports: Sequence[Ported]) -> Iterator[str]:
    """A warning for each weapon that rounding has left with nothing to recommend it."""
    for ported in ports:
        for it in ported.outclassed:
            level = listed(
                f"{lowered(label(column))} {own} against {other} becomes {new} for both"
                for column, (own, other, new) in it.levelled.items()
            )
            state = "no different from" if it.is_twin else "dominated by"
            yield (
                f"On {ported.die.name}, rounding leaves {it.weapon} {state} {it.rival}: {level}. "
                f"In hits, wounds or kills, its attack is ahead in none of {counted(it.cases, 'case')} "
                f"tried; on {porting.die.name} it was in {it.led:,}. Give it another advantage."
            )
