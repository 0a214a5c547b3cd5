"""The README and the pages of the manual, and the fenced blocks in them."""

import re
import textwrap
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
FENCE = re.compile(r"^ *(?P<mark>`{3,})(?P<info>[^`\n]*)\n(?P<body>.*?)^ *(?P=mark) *$", re.M | re.S)


class Block(NamedTuple):
    language: str
    title: str | None
    text: str
    line: int
    """The line of the opening fence."""


def blocks(page):
    text = page.read_text(encoding="utf-8")
    for fence in FENCE.finditer(text):
        title = re.search(r'title="(.+?)"', fence["info"])
        language, line = fence["info"].partition(" ")[0], text.count("\n", 0, fence.start()) + 1
        yield Block(language, title and title[1], textwrap.dedent(fence["body"]), line)
