"""What a change of rules does: every open ruling in turn, or one change of the designer's."""

from dataclasses import replace
from pathlib import Path

from simlab import plot
from simlab._advice import rulings
from simlab._advice.compare import words as compare_words
from simlab._advice.compare.notes import notes_on
from simlab._advice.rulings import words as rulings_words
from simlab._balance.compare import comparison_of
from simlab._balance.compare_changes import Move, chosen_metrics
from simlab._balance.compare_rows import match_rows
from simlab._balance.compare_sides import laid_over
from simlab._balance.rulings import rulings_of
from simlab._balance.rulings_in_force import Choice
from simlab._balance.rulings_result import Flip
from simlab._document.model import Block, Figure, Finding, Findings, Note, Paragraph
from simlab._errors import StudyError, located
from simlab._output.cells import cell_text
from simlab._output.prose import capital, counted, lowered
from simlab._protocol.fields import Whole
from simlab._report.section import (
    Advance,
    Anything,
    Content,
    Job,
    Kind,
    Names,
    Request,
    Weighed,
    Weight,
    advised,
)
from simlab._report.standings import YOURS, is_replaced, standing_name
from simlab._report.sweep import Sweep
from simlab._report.tables import text_table
from simlab._report.words import Words
from simlab._rulesets.registry import is_built_in
from simlab._study.layers import STUDY_KEYS
from simlab._study.rows import Rows
from simlab._study.schema import as_table, beside
from simlab._study.spec import Spec
from simlab._study.text_files import read_toml

_LISTED = 15
_TOLD = 3
_TELLING_SHIFT = 0.05
"""Five points of a chance, or about a tenth of an average."""
_QUESTIONS = ("whether ", "who ", "what ", "when ", "which ", "how ")
_OPTIONS = {"metric": Names(), "most": Whole(low=1)}


def _metrics(request: Request) -> list[str] | None:
    named = request.options.get("metric")
    return None if named is None else chosen_metrics(named, list(Sweep(request.spec, request.words).kinds))


def _moved(move: Move, words: Words) -> str:
    old, new = (compare_words.figure_text(move.kind, each) for each in (move.old, move.new))
    return f"{words.lower(move.metric)} from {old} to {new}{words.aside(move.row)}"


def _move_columns(moves: list[Move], words: Words) -> dict[str, list[str]]:
    columns = {
        "figure": [words.lower(move.metric) for move in moves],
        "case": [words.row(move.row) for move in moves],
        "before": [compare_words.figure_text(move.kind, move.old) for move in moves],
        "after": [compare_words.figure_text(move.kind, move.new) for move in moves],
        "difference": list(map(compare_words.difference_text, moves)),
    }
    return {name: cells for name, cells in columns.items() if any(cells)}


def _quoted(choice: Choice, value: object) -> str:
    if isinstance(value, bool):
        return f"“{cell_text(value)}”"
    return f"“{choice.text(value)}”" if isinstance(value, str) else choice.text(value)


def _plain(key: str, spec: Spec) -> str:
    """Such as "pistol class", for weapons.pistol.class."""
    table, _, rest = key.partition(".")
    return " ".join(rest.rsplit(".", 1)) if table in spec.catalogs else key


def _is_telling(flip: Flip) -> bool:
    return flip.largest is not None and abs(flip.largest.shift) >= _TELLING_SHIFT


def _read_rulings(request: Request) -> Job:
    spec, words, metrics = request.spec, request.words, _metrics(request)

    def told(flip: Flip) -> str:
        assert flip.largest
        choice = flip.choice
        now, other = (_quoted(choice, value) for value in (choice.values[0], flip.value))
        standing = YOURS if is_replaced(choice) else standing_name(spec.ruleset, choice.standing)
        text = f"This report uses {now} ({standing}). Using {other} takes the {_moved(flip.largest, words)}."
        if flip.largest.difference.low < flip.largest.difference.high:
            text += f" That change was sampled: {compare_words.difference_text(flip.largest)}."
        return text

    def open_point(flip: Flip) -> str:
        key = flip.choice.key
        about = lowered(key.field.about.rstrip("."))
        asks = about.startswith(_QUESTIONS) and key.written not in words.labels
        if not asks and not is_built_in(spec.ruleset):  # a designer's name for a rule need not be a noun
            return f"The rules leave open “{words.setting(key)}”{about and f': {about}'}."
        return f"The rules leave open {about if asks else f'the {words.setting(key)}'}."

    def to_settle(flip: Flip, weight: Weight) -> Finding:
        key = flip.choice.key
        action = f"Decide which you mean, write it into the rulebook, and set {key.written} to match."
        text, name = f"{open_point(flip)} {told(flip)}", key.written.removeprefix("rules.")
        return advised(f"To settle: {words.setting(key)}.", text, action, weight, name)

    def explained(flip: Flip) -> Finding:
        key = flip.choice.key
        about = key.field.about.rstrip(".")
        return Finding(f"{capital(words.setting(key))}.", f"{about}. {told(flip)}" if about else told(flip))

    def build(_: Advance) -> Content:
        found = rulings_of(spec, metrics)
        skipped = {_plain(key, spec): why for key, why in found.skipped.items()}
        notes = list(map(Note, rulings_words.notes_on(replace(found, skipped=skipped))))
        moving = rulings_words.moving(found)
        leaders = list({flip.choice.key.written: flip for flip in reversed(moving)}.values())
        leaders.sort(key=moving.index)
        blocks: list[Block] = [Paragraph(rulings_words.summary(found))]
        if not moving:
            text = rulings_words.summary(found)
            if found.flips:
                text += f" That is in the {counted(found.rows.size, 'case')} tried; others may differ."
            return Content([Paragraph(text), *notes], [Weighed("", text, weight=Weight.NO_EFFECT)])
        shown = leaders[: request.options.get("most", _LISTED)]
        names = [
            f"{words.setting(f.choice.key)} ({standing_name(spec.ruleset, f.choice.standing)})" for f in shown
        ]
        frame = rulings.frame_of(replace(found, flips=shown)).assign(key=names)
        caption = f"The {len(shown)} open choices that move the results most, each at its largest effect."
        columns = {
            "choice": [
                f"{name}: {rulings_words.change_text(flip)}" for name, flip in zip(names, shown, strict=True)
            ]
        }
        columns |= _move_columns([flip.largest for flip in shown if flip.largest], words)
        blocks.append(Findings([explained(flip) for flip in leaders[:_TOLD]], numbered=True))
        if len(shown) > 1:  # one bar compares nothing
            described = f"Bar chart. The longest bar: {names[0]}. {told(shown[0])}"
            blocks.append(Figure(plot.tornado(words.drawn(frame)), caption, described, name="rulings"))
        blocks += [
            text_table(
                columns,
                "Where each choice matters most.",
                words,
                name="rulings",
                data_only=len(shown) <= _TOLD,
            ),
            text_table(rulings.columns(found), "Every flip", words, data_only=True),
            *notes,
        ]
        first = to_settle(leaders[0], Weight.RULING if _is_telling(leaders[0]) else Weight.SLIGHT_RULING)
        further = (to_settle(flip, Weight.FURTHER_RULING) for flip in leaders[1:] if _is_telling(flip))
        return Content(blocks, [first, *further])

    return Job(build, 30)


def _new_side(request: Request) -> Spec:
    """A whole study follows the plan's rules. House rules are laid over the section's study."""
    old, new = request.spec, request.options["new"]
    path: Path | None = beside(request.folder, new) if isinstance(new, str) else None
    with located(path):
        document = read_toml(path)[0] if path else as_table(new, "this")
    if any(key in document for key in STUDY_KEYS):
        spec = request.study_in(new)
        if spec.schema.analysis != old.schema.analysis:
            raise StudyError(f"this asks for {spec.schema.analysis}; give both sides the same analysis")
        return spec
    return laid_over(old, document, path, request.folder)


def _read_compare(request: Request) -> Job:
    if "new" not in request.options:
        raise StudyError("new is missing; name a file of house rules, or write new.rules.KEY = VALUE")
    words, metrics = request.words, _metrics(request)
    with located("new"):
        new = _new_side(request)
        match_rows(Rows(request.spec), Rows(new))

    def build(_: Advance) -> Content:
        found = comparison_of(request.spec, new, metrics)
        moves = found.moves(request.options.get("most", _LISTED))
        text = compare_words.summary(found)
        text += f" The largest change takes the {_moved(moves[0], words)}." if moves else ""
        blocks: list[Block] = [Paragraph(text)]
        if moves:
            blocks.append(text_table(_move_columns(moves, words), "The largest changes.", words))
        blocks.append(text_table(found.columns(), "Every figure, before and after", words, data_only=True))
        return Content(blocks + list(map(Note, notes_on(found))), [Finding("", text)])

    return Job(build, specs=[new])


RULINGS = Kind(_OPTIONS, _read_rulings, "Rulings to settle")
COMPARE = Kind(_OPTIONS | {"new": Anything()}, _read_compare, "What a change would do")
