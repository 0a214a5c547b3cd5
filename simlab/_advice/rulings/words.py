"""The ranking of rulings in words and in cells of text. Every sentence is made from its figures."""

from typing import Any

from simlab._advice.compare.notes import cap_notes, question_notes
from simlab._advice.compare.words import move_columns, move_text, points
from simlab._advice.rows import row_name
from simlab._analysis.asking import has_written_rules
from simlab._analysis.results import reading_notes
from simlab._balance.rulings_result import Flip, Ranking, Skipped
from simlab._output.numbers import format_difference, label
from simlab._output.prose import counted, listed, verb

_NAMED_KEYS = 30


def moving(rulings: Ranking) -> list[Flip]:
    return [flip for flip in rulings.flips if flip.largest]


def still_keys(rulings: Ranking, *, sampled: bool) -> list[str]:
    """The keys that move nothing at any value: for certain, or as far as a sample shows."""
    moved = {flip.choice.key.written for flip in moving(rulings)}
    unsure = {flip.choice.key.written for flip in rulings.flips if flip.shift.low < flip.shift.high}
    keys = dict.fromkeys(flip.choice.key.written for flip in rulings.flips)
    return [key for key in keys if key not in moved and (key in unsure) == sampled]


def change_text(flip: Flip) -> str:
    return f"{flip.choice.text(flip.choice.values[0])} to {flip.choice.text(flip.value)}"


def flip_sentence(rulings: Ranking, flip: Flip) -> str:
    assert flip.largest is not None
    text = f"If {flip.choice.key.written} goes from {change_text(flip)}, {move_text(flip.largest)}."
    if rulings.rows.size > 1:
        text += f" It moves {flip.rows:,} of {counted(rulings.rows.size, 'row')}."
    return text


def still_sentences(rulings: Ranking) -> list[str]:
    """What moves nothing."""
    found = []
    if keys := still_keys(rulings, sampled=False):
        found.append(f"No effect on this study: {listed(keys, _NAMED_KEYS)}.")
    if keys := still_keys(rulings, sampled=True):
        own = [flip for flip in rulings.flips if flip.choice.key.written in keys]
        room = max(max(-flip.shift.low, flip.shift.high) for flip in own)
        bound = points(room) if rulings.in_points else f"{room:.2g}"
        found.append(f"No effect beyond luck, with room for a shift of {bound}: {listed(keys, _NAMED_KEYS)}.")
    return found


def summary(rulings: Ranking) -> str:
    tried = {flip.choice.key.written for flip in rulings.flips}
    moved = {flip.choice.key.written for flip in moving(rulings)}
    if not tried:
        return "This study has no ruling or assumed figure to flip."
    moves = verb(len(moved), "moves", "move")
    return f"{len(moved):,} of {counted(len(tried), 'open choice')} {moves} the results."


def sentences(rulings: Ranking) -> list[str]:
    """The summary, the weightiest flip, and what moves nothing."""
    first = [flip_sentence(rulings, flip) for flip in moving(rulings)[:1]]
    return [summary(rulings), *first, *still_sentences(rulings)]


def reasons(rulings: Ranking) -> dict[str, str]:
    """Why each key or value was not tried."""
    words: dict[Skipped | str, str] = {
        Skipped.SQUAD_DIFFERS: "the squad's fighters differ in it",
        Skipped.SWEPT: "the study's sweep sets it",
        Skipped.NO_OTHER_VALUE: "it has no alternatives in the game file"
        if has_written_rules(rulings.rows.spec.ruleset)
        else "the ruleset offers no other value for it",
    }
    return {key: words.get(why, str(why)) for key, why in rulings.skipped.items()}


def notes_on(rulings: Ranking) -> list[str]:
    spec, skipped = rulings.rows.spec, reasons(rulings)
    notes = [*(question_notes(spec) if rulings.of_game else ()), *reading_notes(rulings.rows)]
    notes += cap_notes(rulings.capped)
    if rulings.stopped_at:
        notes.append(
            f"A flip that changed none of a row's first {rulings.stopped_at:,} trials was played no further "
            "there; set trials to play every flip in full."
        )
    for why in dict.fromkeys(skipped.values()):
        notes.append(f"Not tried ({why}): {listed(key for key in skipped if skipped[key] == why)}.")
    if has_written_rules(spec.ruleset) and not rulings.flips and not skipped:
        notes.append(
            "To have one tried, mark a field in the game file, as in tie = { default = true, "
            'standing = "ruling" } or pace = { default = 8, standing = "assumed", alternatives = [4, 16] }.'
        )
    return notes


def shift_label(rulings: Ranking) -> str:
    if len(rulings.kinds) == 1:
        return f"{label(next(iter(rulings.kinds)), turn=rulings.rows.spec.analysis.turn)}: largest shift"
    if all(flip.largest.kind in ("rate", "flag") for flip in rulings.flips if flip.largest):
        return "Largest shift in any rate"
    return "Largest shift (of a mean, as a share of old plus new)"


def readable_table(rulings: Ranking) -> dict[str, list[Any]]:
    """The flips that move something, with each cell worded by itself."""
    flips = moving(rulings)
    moves = [flip.largest for flip in flips if flip.largest]
    table: dict[str, list[Any]] = {
        "key": [flip.choice.key.written for flip in flips],
        "change": [change_text(flip) for flip in flips],
        "standing": [flip.choice.standing for flip in flips],
        **move_columns(moves),
    }
    if rulings.in_points and any(move.kind != "rate" for move in moves):
        table["shift"] = [format_difference(*flip.shift, rate=True) for flip in flips]
    if rulings.rows.size > 1:
        typical = (format_difference(flip.typical_shift, rate=rulings.in_points) for flip in flips)
        table["typical_shift"] = [text.removeprefix("+") for text in typical]
        table["rows"] = [flip.rows for flip in flips]
        table["where"] = [row_name(move.row) for move in moves]
    return table
