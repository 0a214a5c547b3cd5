"""The characters that a ladder is shown for: those of the game's [book] table, or else the usual three."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from simlab import _limits as limits
from simlab._balance.ladder_check import check_key
from simlab._balance.ladder_fixed import Character, FixedLadder, fixed_ladder, usual_characters
from simlab._errors import StudyError, located
from simlab._output.cells import cell_text, is_number
from simlab._output.numbers import format_signed, label
from simlab._output.prose import capital, lowered
from simlab._protocol.fields import Text, Whole
from simlab._study.rows import Rows
from simlab._study.schema import Key, as_table, leaves, parse_value
from simlab._study.spec import Spec
from simlab._study.text_files import read_toml

BOOK_FILE = "book.toml"


def book_table(spec: Spec, name: str = "book") -> dict[str, Any]:
    """The study's [book] or [theme], over the one that the game keeps in its folder."""
    path = spec.ruleset.folder / BOOK_FILE if spec.ruleset.folder else None
    with located(path):
        own = as_table(read_toml(path)[0].get(name, {}), name) if path and path.is_file() else {}
    return {**own, **spec.tool_tables.get(name, {})}


def game_ladder(check: Spec, rungs: Mapping[str, float] | None = None) -> FixedLadder:
    """For the game's own characters. The TNs suit the one named average, or else the middle one."""
    book = book_table(check)
    with located("book: characters"):
        characters = _read(check, book["characters"]) if "characters" in book else usual_characters(check)
    names = [each.name.lower() for each in characters]
    middle = names.index("average") if "average" in names else (len(names) - 1) // 2
    return fixed_ladder(check, characters, middle, book.get("ladder") if rungs is None else rungs)


def _read(check: Spec, written: Any) -> list[Character]:
    table = as_table(written, "this")
    limits.CHARACTERS.check(len(table))
    if not table:
        raise StudyError("name at least one, as in characters.average = { bonus = 3 }")
    characters = []
    for name, stats in table.items():
        with located(Text().parse(name)):
            given = {_stat(check, ".".join(path)): value for path, value in leaves(as_table(stats, "this"))}
            characters.append(Character(name, {key: _value(check, key, own) for key, own in given.items()}))
    return characters


def _stat(check: Spec, written: str) -> Key:
    return check_key(check.ruleset, written) or check.schema.key(written)


def _value(check: Spec, key: Key, written: Any) -> Any:
    """A value that names a rule follows that rule, and so each die's numbers."""
    if isinstance(written, str) and written.startswith("rules."):
        written = Rows(check).shown(check.schema.key(written)).item(0)
    return parse_value(key, written, check.folder)


def _term(key: str) -> str:
    return lowered(label(key))


def described(character: Character, among: Sequence[Character], term: Callable[[str], str] = _term) -> str:
    """Such as "Weak (+1)" or "Expert (skill 7)", with the stats that tell the characters apart."""
    stats = [
        _stat_text(key, value, lowered(term(key.setting)))
        for key, value in character.values.items()
        if len(among) == 1 or any(other.values.get(key) != value for other in among)
    ]
    if not character.name:
        return capital(", ".join(stats))
    return f"{capital(character.name)} ({', '.join(stats)})" if stats else capital(character.name)


def _stat_text(key: Key, value: Any, name: str) -> str:
    if not is_number(value):
        return f"{name} {cell_text(key.field.plain(value))}"
    if name == "bonus":
        return format_signed(value)
    return f"{name} {format_signed(value) if is_modifier(key.field) else cell_text(value)}"


def is_modifier(setting: object) -> bool:
    """A number whose stated bounds let it be negative is added to something, and is printed with its sign."""
    return isinstance(setting, Whole) and Whole.low < setting.low < 0
