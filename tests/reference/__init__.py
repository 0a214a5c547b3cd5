"""Writes docs/reference/ from the games and the code: python -m tests.reference"""

from simlab._study.games import starter_names
from tests.pages import ROOT
from tests.reference import commands, keys, limits, python

FOLDER = ROOT / "docs" / "reference"
NOTICE = "<!-- Written by `python -m tests.reference`. Do not edit. -->"


def pages():
    """Each page's text, by its file name."""
    games = ["ruins", "centennial", *starter_names()]
    blocks = {
        "README": [
            "# Reference",
            "- [Commands](commands.md)\n- [Python](python.md)\n- [Limits](limits.md)\n- The keys of "
            + ", ".join(f"[`{game}`]({game}.md)" for game in games),
        ],
        "commands": commands.page(),
        "python": python.page(),
        "limits": limits.page(),
        **{game: keys.page(game) for game in games},
    }
    return {f"{name}.md": "\n\n".join([NOTICE, *filter(None, page)]) + "\n" for name, page in blocks.items()}
