"""The numbers that make other dice feel like the game's own."""

from collections.abc import Iterator

from simlab._advice.port.words import (
    SIZES,
    headline,
    notes_on,
    notes_on_die,
    number_table,
    outclassed,
    readable_errors,
    size_text,
)
from simlab._balance.porting.ports import Ported, Porting, dice_in, die_key_of, porting_of
from simlab._dice.notation import parse_die
from simlab._document.model import Block, Finding, Findings, Note
from simlab._errors import StudyError, located
from simlab._output.prose import capital, listed
from simlab._report.editions import own_die
from simlab._report.section import Advance, Content, Job, Kind, Names, Prose, Request
from simlab._report.tables import text_table
from simlab._report.words import Words
from simlab._study.schema import beside
from simlab._study.text_files import read_toml


def _read(request: Request) -> Job:
    options, words = request.options, request.words
    die_key_of(request.spec)
    with located("from"):
        old = parse_die(options.get("from", own_die(request.spec))).name
    with located("to"):
        dice = [name for name in (parse_die(die).name for die in options.get("to", ())) if name != old]
        if not dice:
            raise StudyError(f'name a die other than {old} to port to, as in to = ["d6", "d20"]')
    path = beside(request.folder, options["plan"]) if "plan" in options else None
    with located(path):
        plan = read_toml(path)[0] if path else None

    def build(_: Advance) -> Content:
        porting = porting_of(request.spec, dice_in(dice), old, path)
        told = [_sentence(porting, ported, words) for ported in porting.ports if ported.errors]
        errors = readable_errors(porting)
        errors["metric"] = [words.lower(metric) for metric in errors["metric"]]
        del errors["rows"]
        blocks: list[Block] = [
            Findings([Finding("", text) for text in (*told, *outclassed(porting, porting.ports))]),
            *_number_tables(porting, words),
            text_table(
                errors,
                f"How far each die stays from {old}: with the old numbers, and with the new.",
                words,
                {name: "old" if name.endswith("_before") else "new" for name in SIZES} | {"metric": "Figure"},
                spans={name: "Average gap" if name.startswith("mean") else "Worst gap" for name in SIZES},
            ),
            *(Note(note) for ported in porting.ports for note in notes_on_die(ported)),
            *map(Note, notes_on(porting)),
        ]
        if any(each.sampled for each in porting.ports):
            blocks.append(Note("Some of these gaps are sampled."))
        return Content(blocks, [Finding("Changing the die.", _summary(porting, words))] if told else [])

    return Job(build, 60 * len(dice), inputs=plan)


def _number_tables(porting: Porting, words: Words) -> Iterator[Block]:
    numbers = number_table(porting) | {"key": [capital(words.setting(key)) for key in porting.before]}
    owners = (
        "fighters and tables" if any(key.setting == "profiles" for key in porting.before) else "equipment"
    )
    for name, of_entries in (("rules", False), (owners, True)):
        if rows := [at for at, key in enumerate(porting.before) if (len(key.part) >= 2) == of_entries]:
            columns = {column: [cells[at] for at in rows] for column, cells in numbers.items()}
            caption = f"Numbers for the {name} on each die, to match {porting.die.name}."
            yield text_table(columns, caption, words, {"key": "Number"})


def _sentence(porting: Porting, ported: Ported, words: Words) -> str:
    own = headline(ported)
    gaps = [
        f"{size_text(error, 'mean_after')} in {words.lower(error.metric)} "
        f"({size_text(error, 'mean_before')} with the old numbers)"
        for error in own
    ]
    return (
        f"For {own[0].situation}, the new numbers leave {ported.die.name} off {porting.die.name} "
        f"by an average of {listed(gaps)}."
    )


def _summary(porting: Porting, words: Words) -> str:
    ports = [ported for ported in porting.ports if ported.errors]
    situation = ports[0].errors[0].situation
    own = [(ported, error) for ported in ports for error in ported.errors if error.situation == situation]
    metric = max(own, key=lambda pair: pair[1].mean_before)[1].metric
    own = [(ported, error) for ported, error in own if error.metric == metric]
    before = listed([f"{size_text(error, 'mean_before')} on {ported.die.name}" for ported, error in own])
    after = listed([size_text(error, "mean_after") for _, error in own])
    return (
        f"Keep the {porting.die.name} numbers on another die, and the {words.lower(metric)} "
        f"of {situation} is off by an average of {before}. This report's rescaled numbers make that {after}."
    )


KIND = Kind({"to": Names(), "from": Prose(), "plan": Prose()}, _read, "Porting to other dice")
