"""What a report says, apart from how any format shows it. Every string is plain text, never markup."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, TypeAlias

from simlab._output.columns import NumberFormat
from simlab._output.numbers import MISSING
from simlab._output.prose import listed, lowered

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes


@dataclass(frozen=True)
class Heading:
    """A heading within a section."""

    text: str


@dataclass(frozen=True)
class Paragraph:
    text: str


@dataclass(frozen=True)
class Finding:
    """An item of a list. `lead` is set in bold, and `text` runs on from it. Either may be empty.

    `details` follow in small print, each on a line of its own. `see` is the number of a section to link to.
    """

    lead: str
    text: str = ""
    details: Sequence[Finding] = ()
    see: int = 0

    @property
    def reference(self) -> str:
        return f"See section {self.see}." if self.see else ""


@dataclass(frozen=True)
class Findings:
    items: Sequence[Finding]
    numbered: bool = False


@dataclass(frozen=True)
class Note:
    text: str
    warning: bool = False


@dataclass(frozen=True)
class Code:
    """Preformatted text."""

    text: str


@dataclass(frozen=True)
class PageBreak:
    pass


@dataclass(frozen=True, eq=False)
class Table:
    """A DataFrame's columns; the index is not shown. NAME_low and NAME_high are folded into NAME.

    `name` names the CSV file and the worksheet, and defaults to the caption. `formats` and `labels` override,
    by column, what the column's name suggests. The `heat` columns are shaded on one shared scale. With
    `intervals` off, an interval still limits the digits but is not printed. A `data_only` table goes to CSV,
    XLSX and a collapsed block of the HTML, but not to print.

    `spans` gives columns an upper heading, which neighbours with the same one share: a range band over its
    levels of cover, say. `missing` is shown for a number that is NaN.
    """

    frame: pd.DataFrame
    caption: str
    name: str = ""
    formats: Mapping[str, NumberFormat] = field(default_factory=dict)
    labels: Mapping[str, str] = field(default_factory=dict)
    heat: Sequence[str] = ()
    intervals: bool = True
    data_only: bool = False
    spans: Mapping[str, str] = field(default_factory=dict)
    missing: str = MISSING


@dataclass(frozen=True, eq=False)
class Figure:
    """The whole figure that `ax` is in. `name` names its files, and defaults to the caption."""

    ax: Axes
    caption: str
    alt: str
    name: str = ""


@dataclass(frozen=True)
class Sheet:
    """A rulebook insert of a few tables, on one page of its own."""

    title: str
    tables: Sequence[Table]
    subtitle: str = ""
    footnote: str = ""


@dataclass(frozen=True)
class Card:
    """A stat card: (label, value) pairs over a small figure, drawn on `simlab.plot._style.card_axes()`."""

    title: str
    stats: Sequence[tuple[str, str]]
    figure: Figure | None = None
    subtitle: str = ""
    footnote: str = ""


@dataclass(frozen=True)
class Cards:
    """Stat cards, several to a page."""

    cards: Sequence[Card]


@dataclass(frozen=True)
class Choice:
    label: str
    options: Sequence[str]
    start: int = 0


@dataclass(frozen=True, eq=False)
class Lookup:
    """Pick an option of each choice, and see that row. Only HTML can; the rest have its `table`, as data.

    The rows run through the options, the last choice fastest. One with no figures cannot happen. A curve
    holds the chance of at least 1 wound, and then of each `stride` more.
    """

    text: str
    choices: Sequence[Choice]
    labels: Sequence[str]
    rows: Sequence[Sequence[str]]
    curves: Sequence[Sequence[float]]
    stride: int
    table: Table

    @property
    def elsewhere(self) -> Paragraph:
        """What stands in its place in print."""
        keys = listed([lowered(choice.label) for choice in self.choices])
        return Paragraph(f"The HTML report has a look-up here, for any {keys}.")


Block: TypeAlias = (
    Heading | Paragraph | Findings | Note | Code | PageBreak | Table | Figure | Sheet | Cards | Lookup
)


@dataclass(frozen=True)
class Section:
    title: str
    blocks: Sequence[Block]


@dataclass(frozen=True)
class Document:
    """The first section shares the title's page, and the contents follow it."""

    title: str
    subtitle: str
    sections: Sequence[Section]
    spell: Callable[[str], str] = str
    """Turns the text in a table's frame, and its headings, into what a reader sees."""

    def exhibits(self) -> Iterator[Table | Figure]:
        """Every table and figure in order, those on sheets and cards included."""
        for section in self.sections:
            for block in section.blocks:
                if isinstance(block, Table | Figure):
                    yield block
                elif isinstance(block, Lookup):
                    yield block.table
                elif isinstance(block, Sheet):
                    yield from block.tables
                elif isinstance(block, Cards):
                    yield from (card.figure for card in block.cards if card.figure)
