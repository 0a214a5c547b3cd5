"""How the book and the report spell a game's names: "light MG" for `light mg`."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import fields, is_dataclass, replace
from typing import Any

from simlab._advice.ladder.characters import book_table
from simlab._document.model import Code, Document
from simlab._errors import located
from simlab._output.cells import cell_text
from simlab._output.prose import capital
from simlab._protocol.fields import OneOf
from simlab._protocol.names import folded
from simlab._report.section import Prose
from simlab._study.schema import as_table, leaves
from simlab._study.spec import Spec

# A short word with no vowel is an abbreviation too, unless it is a unit or the like.
_ABBREVIATIONS = frozenset({"ac", "ap", "caw", "ecm", "emp", "ied", "npc", "sa", "uav"})
_NO_VOWEL = re.compile(r"[b-df-hj-np-tv-xz]{2,4}")
_NOT_ABBREVIATIONS = frozenset({"cm", "ft", "kg", "km", "lb", "lbs", "mk", "mm", "nth", "pts", "st", "vs"})
_WORD = re.compile(r"(?<![\w'’])[a-z]+(?![\w'’=])")
# Not within a word, nor within what the reader is to type: weapons.smg.damage, ["smg"] or tn = 10.
_IN_PROSE = r"""(?<![\w.'’"])(?:{})(?![\w"]|\.\w| =)"""
_NOT_PROSE = ("name", "formats", "heat", "rows", "curves")
"""These fields of a document hold the names of files and columns, or figures."""


def own_words(spec: Spec) -> dict[str, str]:
    """By folded name, the `words` of the [book] table."""
    texts = {}
    with located("book"):
        for path, text in leaves(as_table(book_table(spec).get("words", {}), "words")):
            with located(f"words: {'.'.join(path)}"):
                texts[folded(".".join(path))] = " ".join(Prose().parse(text).split())
    return texts


def spelled(name: str, own: Mapping[str, str]) -> str:
    """A name for the middle of a sentence."""
    return own.get(folded(name)) or _WORD.sub(_word, cell_text(name))


def _word(found: re.Match[str]) -> str:
    word = found[0]
    is_short = word in _ABBREVIATIONS or (_NO_VOWEL.fullmatch(word) and word not in _NOT_ABBREVIATIONS)
    return word.upper() if is_short else word


def speller(specs: Iterable[Spec]) -> Callable[[str], str]:
    """Spells these studies' names wherever they stand in a text.

    Only capitals change, so that a designer can still find each name in their files, and type it.
    """
    forms: dict[str, str] = {}
    for spec in specs:
        own = {name: text for name, text in own_words(spec).items() if folded(text) == name}
        for name in _names(spec):
            if (text := spelled(name, own)) != name:
                forms |= {capital(name): capital(text), name: text}
    if not forms:
        return str
    pattern = re.compile(_IN_PROSE.format("|".join(map(re.escape, sorted(forms, key=len, reverse=True)))))
    return lambda text: pattern.sub(lambda found: forms[found[0]], text)


def _names(spec: Spec) -> Iterator[str]:
    columns = (pair for catalog in spec.catalogs.values() for pair in catalog.table.fields.items())
    for key, setting in (*spec.schema.settings.items(), *columns):
        yield from re.split("[._]", key)
        yield from setting.options if isinstance(setting, OneOf) else ()
    for catalog in spec.catalogs.values():
        yield from catalog.names


def respelled(document: Document, spell: Callable[[str], str]) -> Document:
    """A table's frame stays as it is, for the data files. Its cells are spelled where they are shown."""

    def walked(part: Any) -> Any:
        if isinstance(part, str):
            return spell(part)
        if isinstance(part, list | tuple):
            return type(part)(map(walked, part))
        if not is_dataclass(part) or isinstance(part, Code | type):
            return part
        names = (each.name for each in fields(part) if each.name not in _NOT_PROSE)
        return replace(part, **{name: walked(getattr(part, name)) for name in names})

    return replace(document, sections=walked(document.sections), spell=spell)
