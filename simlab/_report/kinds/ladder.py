"""The target numbers to print: one for each difficulty, whoever rolls."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from simlab._advice.ladder.characters import book_table
from simlab._advice.ladder.fixed import fixed_table
from simlab._balance.ladder import ladder_results, several
from simlab._balance.ladder_check import CHECK, check_key, check_of, ladder_key, ladder_lack
from simlab._balance.ladder_tables import middle_of, parse_rungs
from simlab._document.model import Block, Finding, Findings, Note, Paragraph, Table
from simlab._errors import StudyError
from simlab._output.numbers import format_rate, format_signed
from simlab._output.prose import capital, listed, lowered
from simlab._protocol.fields import Boolean, Dice, Number, Whole
from simlab._report.editions import own_die
from simlab._report.section import Advance, Anything, Content, Job, Kind, Request, Weight, advised
from simlab._report.words import distinct
from simlab._study.rows import Rows
from simlab._study.spec import Spec

_ABOVE = "Roll higher than the TN."
_WHO = ("bonus", "character")


def _read(request: Request) -> Job:
    spec, options, die = request.spec, request.options, own_die(request.spec)
    if lack := ladder_lack(spec.ruleset):
        if "dice" not in options and (die is None or spec.ruleset.file):
            raise StudyError(f'{lack}; or name some bare dice, as in dice = ["d6", "d20"]')
        return _of_bare_dice(options, die, f"These are for the bare die, since {lack}.")
    if not isinstance(getattr(ladder_key(spec.ruleset), "field", None), Whole | Number) and "dice" in options:
        return _of_bare_dice(options, die, "These are for the bare die, since the game's check has no TN.")
    swept, notes = _swept(spec, options)
    check = check_of(spec, **swept)
    parse_rungs(options.get("ladder"))  # a slip shows before any section is worked out
    dice = list(map(str, several(swept["die"], "die"))) if "die" in swept and die else []
    is_ported = options.get("ported") and dice

    def build(_: Advance) -> Content:
        checks, caution = [check], ""
        numbers = f"Only the die changes: the other numbers are those written for {die}."
        if is_ported:
            editions, caution = request.editions.on_each(spec, dice)
            checks = [check_of(own, **swept | {"die": [name]}) for name, own in editions.items()]
            numbers = f"Each die has its own numbers, ported from {die}."
        characters = options.get("characters", False)
        found = [fixed_table(each, options.get("ladder"), characters=characters) for each in checks]
        frame = pd.concat([each.results.frame() for each in found]).drop_duplicates()
        told = [numbers] if dice and set(frame["die"]) != {die} else []
        told += [note for each in found for note in each.results.notes if note not in each.warnings]
        how = (
            str(book_table(spec).get("check", ""))
            or f"{meaning_of_tn(spec) * found[0].has_tns} {found[0].way}".strip()
        )
        content = (_of_tns if found[0].has_tns else _of_levels)(frame, die, how, distinct([*notes, *told]))
        content.blocks += [Note(caution, warning=True)] if caution else []
        return content

    return Job(build, 1 + (20 * len(dice) if is_ported else 0))


def meaning_of_tn(spec: Spec) -> str:
    """What the game says of its TN, if that makes a sentence."""
    key = ladder_key(spec.ruleset)
    about = lowered(key.field.about).rstrip(".") if key else ""
    return f"The target number (TN) is {about}." if about.startswith("the ") else ""


def _swept(spec: Spec, options: Mapping[str, Any]) -> tuple[dict[str, Any], list[str]]:
    """The dice and bonuses to show. They are by default the study's."""
    swept, notes = dict[str, Any](), []
    for name, option in {"die": "dice", "bonus": "bonus"}.items():
        key = check_key(spec.ruleset, name)
        if key and option in options:
            swept[name] = options[option]
        elif option in options:
            notes.append(f"The check reads no key named {name}, so the plan's {option} was not used.")
        elif key and isinstance(key.field, Dice | Whole) and (name == "die" or not options.get("characters")):
            swept[name] = Rows(spec.asking(CHECK)).shown(key).item(0)
    return swept, notes


def _of_bare_dice(options: Mapping[str, Any], die: str | None, note: str) -> Job:
    found = ladder_results(
        options.get("dice", die), options.get("bonus", 0), options.get("ladder"), fixed=True
    )
    content = _of_tns(found.frame().drop_duplicates(), die, _ABOVE, [note])
    return Job(lambda _: content, 1)


def _of_levels(frame: pd.DataFrame, die: str | None, how: str, notes: list[str]) -> Content:
    rows, whom = _middle(frame, die)
    chances = [
        f"{format_rate(chance)} at {name}" for name, chance in rows[["difficulty", "chance"]].to_numpy()
    ]
    text = f"The check has levels of difficulty, and no TN. The chances of {whom} are {listed(chances, 12)}."
    table = _chances(frame, f"The chance of success at each difficulty. {how}".strip())
    action = "Print each chance beside its difficulty, so that a game master knows what they are asking for."
    finding = advised("Difficulties.", text, action, Weight.GUIDANCE)
    return Content([Paragraph(" ".join([text, *notes])), table], [finding])


def _of_tns(frame: pd.DataFrame, die: str | None, how: str, notes: list[str]) -> Content:
    """`how` says how the roll succeeds. There may be no column for the die, or for who rolls."""
    rows, whom = _middle(frame, die)
    rungs = listed([f"{row.tn} for {row.difficulty}" for row in rows.itertuples()], 12)
    on = f"On {rows['die'].iloc[0]}, print" if "die" in rows else "Print"
    action = f"{on} {rungs}. They are chosen for {whom}, and stay the same whoever rolls."
    dice = dict(list(frame.groupby("die", sort=False))) if "die" in frame else {"": frame}
    blurred = [str(name) for name, own in dice.items() if _middle(own, None)[0]["tn"].duplicated().any()]
    if blurred:
        action += f" On {listed(blurred)}, some" if "die" in frame else " Some"
        action += " difficulties have to share a TN."
    caption = f"The TN for each difficulty and the chance wanted of it, with the chance that it gives. {how}"
    blocks: list[Block] = [Findings([Finding("", each) for each in (action, " ".join(notes)) if each])]
    steps = distinct(
        f"{format_rate(chance, decimals=0)} at TN {tn}"
        for chance, tn in zip(rows["chance"], rows["tn"], strict=True)
    )
    text = f"{how} The chance for {whom} is {listed(steps, 12)}.".strip()
    finding = advised("Target numbers.", text, action, Weight.GUIDANCE)
    return Content([*blocks, _chances(frame, caption)], [finding])


def _middle(frame: pd.DataFrame, die: str | None) -> tuple[pd.DataFrame, str]:
    """The rows of the character whom the TNs suit, on the game's die if it is there; and who that is."""
    if "die" in frame:
        frame = frame[frame["die"] == (die if die in set(frame["die"]) else frame["die"].iloc[0])]
    who = next((name for name in _WHO if name in frame), None)
    if who is None:
        return frame, "the usual character"
    people = list(dict.fromkeys(frame[who].tolist()))
    chosen = next((each for each in people if str(each).startswith("Average")), people[middle_of(people)])
    name, _, stats = _shown(chosen).partition(" (")
    whom = f"a character with {name}" if who == "bonus" else f"the {name.lower()} character ({stats}"
    return frame[frame[who] == chosen], whom.removesuffix(" (")


def _shown(value: Any) -> str:
    return format_signed(value) if isinstance(value, int) else str(value)


def _chances(frame: pd.DataFrame, caption: str) -> Table:
    """A row for each die and character. The caption names whichever is the same in all."""
    present = [name for name in ("die", *_WHO) if name in frame]
    keys = [name for name in present if frame[name].nunique() > 1] or present[-1:]
    for name in (name for name in present if name not in keys):
        caption += f" {capital(name)}: {_shown(frame[name].tolist()[0])}."
    first = frame[frame["difficulty"] == frame["difficulty"].iloc[0]]
    columns = {key: list(map(_shown, first[key].tolist())) for key in keys}
    labels, spans, chances = dict[str, str](), dict[str, str](), []
    for level, rows in frame.groupby("difficulty", sort=False):
        name = str(level)
        tn, chance = f"{name} tn", f"{name} chance"
        labels[chance] = capital(name)
        if "tn" in rows:
            columns[tn] = rows["tn"].tolist()
            wanted = format_rate(rows["wanted"].iloc[0], decimals=0)
            spans |= dict.fromkeys((tn, chance), f"{labels[chance]} {wanted}")
            labels |= {tn: "TN", chance: "gives"}
        columns[chance] = rows["chance"].tolist()
        chances.append(chance)
    formats: dict[str, Any] = dict.fromkeys(chances, "percent")
    return Table(pd.DataFrame(columns), caption, "target numbers", formats, labels, spans=spans)


_OPTIONS = {
    **dict.fromkeys(("dice", "bonus", "ladder"), Anything()),
    **dict.fromkeys(("characters", "ported"), Boolean()),
}
KIND = Kind(_OPTIONS, _read, "Target numbers")
