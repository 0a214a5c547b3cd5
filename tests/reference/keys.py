"""What `simlab keys` says of a game, with all its analyses on one page."""

import re
from collections import defaultdict

from simlab._study.loading import load
from tests.cli.helpers import rows
from tests.reference.markdown import table, text

_SIDE = re.compile(r"^(attacker|defender|red\.NAME|blue\.NAME)\.")
_COLUMNS = ("default", "standing", "meaning", "values")


def page(game):
    ruleset = load({"game": game}).ruleset
    takers = defaultdict(list)
    for analysis in ruleset.analyses:
        for row in rows("keys", "--game", game, "--analysis", analysis):
            key = _SIDE.sub("FIGHTER.", row["key"])
            takers[key, *(row[column] or "" for column in _COLUMNS)].append(analysis)

    sections = defaultdict(list)
    for (key, *cells), analyses in takers.items():
        head, named = key.split(".")[0], list(dict.fromkeys(analyses))
        if head in ("rules", *ruleset.tables):
            sections[head].append((f"`{key}`", *cells))
        else:
            where = "all" if len(named) == len(ruleset.analyses) else ", ".join(named)
            sections["scenario"].append((f"`{key}`", *cells, where))

    yield f"# The keys of {game}"
    yield text(ruleset.about)
    yield table(("Analysis", "Answers"), [(f"`{name}`", it.about) for name, it in ruleset.analyses.items()])
    yield "`FIGHTER` is `attacker`, `defender` or a member of a squad, such as `red.NAME`."
    headings = ("Key", *map(str.capitalize, _COLUMNS), "Analyses")
    for name, lines in sections.items():
        yield f"## {name.capitalize()}"
        yield table(headings[: len(lines[0])], lines)
