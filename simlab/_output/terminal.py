"""Tables for a terminal or a pipe.

Rich's own Table cuts values short when space runs out and needs many seconds for a large sweep, so rows are
padded here, and rich measures the text and styles the heading.
"""

import sys
from collections.abc import Sequence

from rich.cells import cell_len
from rich.console import Console
from rich.text import Text

from simlab._output.cells import printable
from simlab._output.columns import TextColumn

_GAP = "  "


def print_table(columns: Sequence[TextColumn]) -> None:
    """Print to standard output. In a terminal, a table too wide for it continues in blocks below."""
    console = Console(highlight=False, force_jupyter=False)
    encoding = sys.stdout.encoding or "utf-8"
    for number, lines in enumerate(_blocks(columns, console.width if sys.stdout.isatty() else None)):
        heading, *rest = (_encodable(line, encoding) for line in lines)
        console.print(Text("\n" * bool(number) + heading, style="bold"), soft_wrap=True)
        sys.stdout.write("\n".join(rest) + "\n")


def terminal_text(columns: Sequence[TextColumn], width: int | None = None) -> str:
    """What `print_table` shows in a terminal `width` wide, without styling."""
    return "\n".join("\n".join(lines) + "\n" for lines in _blocks(columns, width))


def _blocks(columns: Sequence[TextColumn], width: int | None) -> list[list[str]]:
    padded = [_padded(column) for column in columns]
    sizes = [len(cells[1]) + len(_GAP) for cells in padded]
    groups = [list(range(len(columns)))] if columns else []
    if width is not None and sum(sizes) - len(_GAP) > width:
        keys = key_count(columns)
        while keys and sum(sizes[:keys]) > 2 * width // 3:
            keys -= 1
        groups = split_columns(sizes, keys, width + len(_GAP))
    return [
        [_GAP.join(row).rstrip() for row in zip(*(padded[index] for index in group), strict=True)]
        for group in groups
    ]


def key_count(columns: Sequence[TextColumn]) -> int:
    """How many leading columns it takes to tell the rows apart: those to repeat when a table is split."""
    for count in range(1, len(columns)):
        if len(set(zip(*(column.cells for column in columns[:count]), strict=True))) == len(columns[0].cells):
            return count
    return 1


def split_columns(sizes: Sequence[float], keys: int, room: float) -> list[list[int]]:
    """Groups of column numbers that each fit in `room` and start with the first `keys` columns."""
    groups = [list(range(keys))]
    for index in range(keys, len(sizes)):
        if len(groups[-1]) > keys and sum(sizes[other] for other in groups[-1]) + sizes[index] > room:
            groups.append(list(range(keys)))
        groups[-1].append(index)
    return groups


def _padded(column: TextColumn) -> list[str]:
    name = printable(column.name)
    lengths = {cell: cell_len(cell) for cell in {name, *column.cells}}
    width = max(lengths.values())
    padded = {
        cell: " " * (width - length) + cell if column.numeric else cell + " " * (width - length)
        for cell, length in lengths.items()
    }
    return [padded[name], "-" * width, *(padded[cell] for cell in column.cells)]


def _encodable(line: str, encoding: str) -> str:
    """A legacy Windows code page has no true minus sign, and may lack the letters of a name."""
    if encoding.lower().startswith("utf"):
        return line
    return line.replace("−", "-").encode(encoding, "backslashreplace").decode(encoding)
