"""One cell of a table as text that no terminal, spreadsheet or Markdown viewer will act on."""

import math
import re
from typing import Any

from simlab._output.numbers import format_number

_FORMULA_STARTS = ("=", "+", "-", "@", "'", "\t", "\r")
# Control characters, line separators, lone surrogates, and the marks that reverse the direction of text.
_CONTROLS = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")
_MARKUP = re.compile(
    r"[\\`*\[\]|$~#]|(?<!\w)_|_(?!\w)|_(?=_)|<(?!\d)|<(?=\S*@)|&(?=#?\w+;)|^>(?!\S*%)|:(?=//)"
)
_BLOCK_START = re.compile(r"^(\d+(?=[.)](?: |$))|(?=[-+=>]))")


def escape_cell(text: str) -> str:
    """Put an apostrophe before text that a spreadsheet would take for a formula."""
    return "'" + text if text.startswith(_FORMULA_STARTS) else text


def unescape_cell(text: str) -> str:
    """The inverse of `escape_cell`. Any other leading apostrophe is part of the text."""
    return text[1:] if text.startswith("'") and text[1:].startswith(_FORMULA_STARTS) else text


def printable(text: str) -> str:
    """`text` on one line, with each control character spelled out."""
    return _CONTROLS.sub(lambda found: found[0].encode("unicode_escape").decode(), text)


def markdown_inline(text: str) -> str:
    """`text` as plain text within a line of Markdown."""
    return _MARKUP.sub(r"\\\g<0>", printable(text))


def markdown_block(text: str) -> str:
    """`text` as plain text at the start of a line of Markdown, where it could open a list or a quote."""
    return _BLOCK_START.sub(r"\1\\", markdown_inline(text.strip()))


def native(value: Any) -> Any:
    """A cell as a built-in Python value, whether it came from NumPy, pandas or neither."""
    if value is None or type(value) in (str, float, int, bool):
        return value
    if hasattr(value, "tolist"):
        value = value.tolist()
    if isinstance(value, list | tuple):
        return tuple(native(item) for item in value)
    if isinstance(value, str | float | int):
        return value
    if type(value).__name__ == "NAType":
        return None
    return float(value) if hasattr(value, "__float__") else str(value)


def is_number(value: object) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool)


def is_missing(value: object) -> bool:
    return value is None or (isinstance(value, float) and math.isnan(value))


def cell_text(value: Any) -> str:
    """Any cell that is not a metric, for a reader."""
    value = native(value)
    if is_missing(value):
        return ""
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, tuple):
        return ", ".join(map(cell_text, value)) or "none"
    return format_number(value) if is_number(value) else printable(value)
