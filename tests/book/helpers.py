"""Reading a book back."""

import re

import simlab


def tables_in(markdown):
    """By (chapter, title), the rows of a table's cells, headings first. A card's are under its name."""
    found, chapter, title = {}, "", ""
    for line in markdown.replace("\\", "").replace("**", "").splitlines():
        if heading := re.fullmatch("(##|###) (.*)", line):
            chapter, title = (heading[2], "") if heading[1] == "##" else (chapter, heading[2])
        elif line.startswith("| ") and not line.startswith(("| :--", "| --:")):
            found.setdefault((chapter, title), []).append([cell.strip() for cell in line[1:-1].split("|")])
    return found


def text_of(folder, study=None, **options):
    (page,) = simlab.book(study, folder, "md", extras=False, **options)
    return page.read_text(encoding="utf-8").replace("\\", "")


def agrees(cell, value):
    """Whether a printed chance or average is the figure, rounded."""
    if cell.endswith("%"):
        if cell in ("0%", "100%"):
            return value == int(cell[:-1]) / 100
        slack = 1 if cell[0] in "<>" else 0.5
        return abs(float(cell.strip("<>%")) - 100 * value) <= slack + 1e-9
    return abs(float(cell.strip("<")) - value) <= (0.1 if cell[0] == "<" else 0.05) + 1e-9
