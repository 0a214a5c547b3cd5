from dataclasses import replace
from pathlib import Path

import pytest

from simlab import StudyError
from simlab._protocol.fields import Squad
from simlab._protocol.ruleset import Analysis
from simlab._rulesets.registry import find_ruleset
from simlab._study.loading import load
from simlab._study.rows import Rows

FORMAT_1 = Path(__file__).with_name("format1")
RULESET = find_ruleset("ruins")
_SKIRMISH = RULESET.analyses["skirmish"].scenario
DIE, SQUAD = _SKIRMISH["die"], Squad(members=_SKIRMISH["red"].members)
# Squads without a fight: these tests are about reading them.
_MUSTER = Analysis({"die": DIE, "red": SQUAD}, model=lambda _: None)
MUSTER = {
    "ruleset": replace(RULESET, analyses={**RULESET.analyses, "muster": _MUSTER}),
    "analysis": "muster",
}


def saved(folder, name, content):
    path = folder / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def column(study, key):
    """What a key comes to on each row."""
    rows = Rows(load(study))
    return rows.flat(rows.shown(rows.spec.schema.key(key))).tolist()


def bodies(study):
    """The red squad on each row."""
    rows = Rows(load(study))
    return rows.flat(rows["red"]).tolist()


def refusal(function, *arguments):
    with pytest.raises(StudyError) as caught:
        function(*arguments)
    return str(caught.value)


def assert_says(message, *parts):
    assert [part for part in parts if part not in message] == [], message
