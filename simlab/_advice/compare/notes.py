"""What a reader should know of how a comparison was made."""

from collections.abc import Iterator
from typing import Any

from simlab._advice.compare.game_changes import change_notes
from simlab._advice.rows import row_name
from simlab._analysis.results import reading_notes
from simlab._balance.compare import Compared
from simlab._balance.compare_focus import changed_keys
from simlab._balance.compare_sides import swept_over
from simlab._balance.game_questions import MOST_ENTRIES
from simlab._balance.used_entries import used_entries
from simlab._engine.evaluation import Method
from simlab._output.prose import counted, listed, verb
from simlab._protocol.fields import Entry
from simlab._study.audit_plan import ATTACK
from simlab._study.spec import Spec

_NAMED_ROWS = 3


def notes_on(found: Compared) -> list[str]:
    old, new = found.old.spec, found.new.spec
    notes = change_notes(old.ruleset, new.ruleset)
    if found.overlaid:
        name = new.path or "the new side"
        notes.append(f"{name} names no analysis or sweep, so it was laid over {old.path or 'the old study'}.")
        notes += [
            f"The sweep sets {key.written}, and wins over its value in {name}."
            for key in swept_over(old, new)
        ]
    if found.of_games:
        notes += question_notes(new, of_changes=True)
    elif found.is_focused and (new.axes or found.still):
        notes.append(_focus_note(new))
    elif not found.is_focused:
        notes += _unused_notes(found)
    if found.unseen and found.changes.changed.any():
        unseen = (key.written for key in found.unseen)
        notes.append(
            f"No exchange that was tried shows the change to {listed(unseen)}; a study of fights may."
        )
    notes += dict.fromkeys(reading_notes(found.old) + reading_notes(found.new))
    notes += [*_left_out("old", found.matching.only_old), *_left_out("new", found.matching.only_new)]
    notes += cap_notes(found.changes.capped)
    if found.still:
        notes.append(f"No change was found in the {listed(found.still)}.")
    return notes


def _focus_note(spec: Spec) -> str:
    analysis, rows = spec.schema.analysis, ""
    if spec.axes:
        rows = ", with a row where each change shows" if analysis == ATTACK else " and each changed entry"
    return f"With no analysis or sweep named, this is the {analysis} on the defaults{rows}."


def _unused_notes(found: Compared) -> Iterator[str]:
    """Without this, a change that the study cannot see would pass for one that does nothing."""
    old, new = found.old.spec, found.new.spec
    changed = changed_keys(old, new)
    for table in (table for table in new.catalogs if any(key.setting == table for key in changed)):
        names = dict.fromkeys(
            new.catalogs[table].name_of(key.part[0]) for key in changed if key.setting == table
        )
        used = used_entries(found.new, table)
        if unused := [name for name in names if name not in used]:
            yield (
                f"No row uses {listed(unused)}, which also changed. Sweep {verb(len(unused), 'it', 'them')}, "
                "or compare the rules with no analysis or sweep."
            )


def question_notes(spec: Spec, *, of_changes: bool = False) -> Iterator[str]:
    """For a game with no study: what was asked, and what else could be."""
    entries = [key for key in spec.swept_keys if isinstance(key.field, Entry)]
    varied = " and ".join(dict.fromkeys(key.written.rpartition(".")[2] for key in entries))
    others = ", ".join(name for name in spec.ruleset.analyses if name != spec.schema.analysis)
    rows = f", and with each {varied} in turn" if varied else ""
    if len(entries) < len(spec.swept_keys):
        rows += ", and in scenes where a change shows"
    more = f", and --analysis also takes {others}" if others else ""
    yield (
        f"With no study, this is the {spec.schema.analysis} on the game's defaults{rows}. "
        f"A study can set other scenes{more}."
    )
    for table in dict.fromkeys(key.field.table for key in spec.swept_keys if isinstance(key.field, Entry)):
        if len(spec.entry_names(table)) > MOST_ENTRIES:
            changed = ", and any that changed" if of_changes else ""
            yield f"Only the first {MOST_ENTRIES} {table} were tried{changed}; a study can sweep more."


def cap_notes(capped: Method | None) -> Iterator[str]:
    if capped:
        yield (
            f"Some differences reached the cap of {capped.most_trials:,} trials before the precision of "
            f"{capped.precision}; their intervals show what they did reach. Raise trials to go further."
        )


def _left_out(side: str, rows: list[dict[str, Any]]) -> list[str]:
    if not rows:
        return []
    more = [f"and {len(rows) - _NAMED_ROWS:,} more"] if len(rows) > _NAMED_ROWS else []
    named = "; ".join([*map(row_name, rows[:_NAMED_ROWS]), *more])
    count = f"{counted(len(rows), 'row')} {verb(len(rows), 'is', 'are')}"
    return [f"{count} only in the {side} study, and left out: {named}."]
