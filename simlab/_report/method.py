"""The last section: how the figures were made, and from what."""

import hashlib
import json
from collections.abc import Iterator

from simlab._balance.rulings_in_force import Choice, choices_in_force
from simlab._document.model import Block, Heading, Paragraph, Section
from simlab._output.cells import cell_text
from simlab._output.prose import listed
from simlab._protocol.ruleset import Ruleset
from simlab._report.plan import Plan
from simlab._report.standings import ASSUMED, BASE, RULING, has_base, is_replaced, standing_name
from simlab._report.tables import text_table
from simlab._report.words import distinct
from simlab._rulesets.registry import is_built_in
from simlab._study.games import load_game
from simlab._study.spec import Spec
from simlab._study.text_files import read_toml
from simlab._study.writing import to_document, written_value
from simlab._version import __version__

METHOD = "Method"
_HOW = (
    "An exact figure weighs every way that the dice can fall, so it has no error. Where that is too much "
    "work, simlab plays the situation many times with random dice, under the same rules. Such a sampled "
    "figure comes with a margin (±, or shading on a plot) that holds the true value about 19 times in 20, "
    "and it shows no more digits than that margin supports. The rows of one sampled table share their random "
    "dice, so their errors tend to lean the same way.",
    "Only what is certain is printed as 100% or 0%; what is merely close reads like >99% or <1%. A gap "
    "between two chances is given in percentage points (pts). A dash marks a weapon that cannot be used "
    "there, or a figure that does not exist.",
)
_CAPTIONS = {
    RULING: "Rulings in force, where the rules are silent or read two ways.",
    BASE: "Base system: figures of the parent game, not checked against its printed book.",
    ASSUMED: "Assumed: simlab's own stand-ins for numbers that the rules do not give.",
}
_DESIGNERS_CAPTIONS = _CAPTIONS | {
    BASE: "Base system: figures of the parent game.",
    ASSUMED: "Assumed: stand-ins for numbers that are not settled.",
}


def method_section(plan: Plan) -> Section:
    seeds = distinct(str(spec.method.seed) for spec in plan.specs)
    facts = {
        "Game" if plan.shared.ruleset.file else "Ruleset": plan.shared.ruleset.name,
        "simlab version": __version__,
        "Random seed": listed(seeds),
        "Hash of the inputs (SHA-256)": inputs_hash(plan),
    }
    blocks: list[Block] = [*map(Paragraph, _HOW), *_house_rules(plan), *_in_force(plan), Heading("This run")]
    caption = "The same inputs, seed and versions give the same report."
    blocks.append(
        text_table({"item": list(facts), "value": list(facts.values())}, caption, plan.words, name="run")
    )
    return Section(METHOD, blocks)


def inputs_hash(plan: Plan) -> str:
    """Over what the files mean, so that comments, folders and line endings do not move it."""
    inputs: list[object] = [plan.title, plan.words.labels, [part.inputs for part in plan.parts]]
    inputs += [*map(_meaning, plan.specs), *_game_files(plan.shared.ruleset)]
    return hashlib.sha256(json.dumps(inputs, default=str).encode()).hexdigest()


def _game_files(game: Ruleset) -> Iterator[object]:
    """What a game file says, with the files that it extends. Its tables hold what its sheets say."""
    if game.file:
        document = dict(read_toml(game.file)[0])
        parent = document.pop("extends", None)
        yield [document, {name: table.entries for name, table in game.tables.items()}]
        if parent is not None:
            yield from _game_files(load_game(parent, game.file.parent))


def _meaning(spec: Spec) -> str:
    document = {key: value for key, value in to_document(spec).items() if key != "game"}
    # The order of the sweep's keys is that of the rows.
    return json.dumps([document, list(document.get("sweep", ()))], sort_keys=True, default=str)


def _house_rules(plan: Plan) -> Iterator[Block]:
    spec = plan.shared
    given = {name: written_value(spec.schema.settings[name], value) for name, value in spec.values.items()}
    cells = {name: _text(value) for name, value in given.items()}
    document = to_document(spec)
    for table in spec.catalogs:
        cells |= {f"{table}.{name}": _text(entry) for name, entry in document.get(table, {}).items()}
    if cells:
        yield Heading("Your settings")
        caption = "Settings and house rules that this report was given."
        yield text_table(
            {"key": list(cells), "value": list(cells.values())}, caption, plan.words, name="settings"
        )


def _text(value: object) -> str:
    if isinstance(value, dict):
        return ", ".join(f"{key} {_text(item)}" for key, item in value.items() if item != "")
    if isinstance(value, list):
        return ("; " if value and isinstance(value[0], dict) else ", ").join(map(_text, value)) or "none"
    return str(value).lower() if isinstance(value, bool) else cell_text(value)


def _in_force(plan: Plan) -> Iterator[Block]:
    ruleset = plan.shared.ruleset
    uses: dict[str, list[Choice]] = {}
    for spec in plan.specs:
        for choice in choices_in_force(spec):
            uses.setdefault(choice.key.written, []).append(choice)
    if not uses:
        return
    yield Heading("Rulings and assumptions")
    if has_base(ruleset):
        yield Paragraph(
            "The settings below are not the house sheet's, and all others are. Some procedures that have no "
            "setting also come from the base system, or are assumed."
        )
    for standing in sorted(
        distinct(own[0].standing for own in uses.values()), key=lambda name: name != RULING
    ):
        own = [choices for choices in uses.values() if choices[0].standing == standing]
        if rules := [choices for choices in own if len(choices[0].key.part) < 2]:
            columns = {
                "key": [choices[0].key.written.removeprefix("rules.") for choices in rules],
                "in_force": list(map(_values, rules)),
                "meaning": [choices[0].key.field.about for choices in rules],
            }
            captions = _CAPTIONS if is_built_in(ruleset) else _DESIGNERS_CAPTIONS
            caption = captions.get(standing, standing_name(ruleset, standing))
            yield text_table(columns, caption, plan.words, name=f"{standing} in force")
        entries: dict[str, list[str]] = {}
        for choices in (choices for choices in own if len(choices[0].key.part) >= 2):
            entry, _, name = choices[0].key.written.partition(".")[2].rpartition(".")
            entries.setdefault(entry, []).append(f"{name.replace('_', ' ')} {_values(choices)}")
        if entries:
            columns = {"name": list(entries), "figures": [", ".join(each) for each in entries.values()]}
            caption = f"Figures in the game's tables that are marked “{standing_name(ruleset, standing)}”."
            yield text_table(columns, caption, plan.words, name=f"{standing} equipment")


def _values(choices: list[Choice]) -> str:
    usual, *others = distinct(choice.text(value) for choice in choices for value in choice.values)
    text = usual + " (yours)" * is_replaced(choices[0])
    return f"{text} (also {listed(others, 4)} where shown)" if others else text
