"""Plain text as Markdown."""

import re


def text(words):
    """On one line, with the marks outside backticks escaped."""
    pieces = " ".join(words.split()).split("`")
    pieces[::2] = [re.sub(r"([*<\[])", r"\\\1", piece) for piece in pieces[::2]]
    return "`".join(pieces)


def paragraphs(words):
    return [text(paragraph) for paragraph in (words or "").split("\n\n")]


def table(headings, rows):
    lines = [[text(cell).replace("|", "\\|") for cell in row] for row in (headings, *rows)]
    lines.insert(1, ["---"] * len(headings))
    return "\n".join(f"| {' | '.join(line)} |" for line in lines) if len(lines) > 2 else ""
