"""A game file's [analyses], and what a fight in phases cannot have."""

from collections.abc import Iterator, Mapping

from simlab._combat.game import ANALYSES, ENEMY, FIGHTS, SELF, Game, Question
from simlab._gamefile.extending import Tables
from simlab._gamefile.fields import check_names
from simlab._gamefile.written import Written
from simlab._protocol.fields import Field
from simlab._rules.syntax import Node

_OF_ANY = ("about", "turn", "defaults", "sampled")
_OF_ITS_OWN = ("fighters", "when", "rule", "metrics", "distributions")
_WITH_PHASES = {
    "fight": (
        "out",
        "phases",
        "initiative",
        "lots",
        "actions",
        "target",
        "counts",
        "start_of_fight",
        "each_action",
    ),
    "everyone": ("start_of_turn", "start_of_phase", "after_action", "end_of_turn"),
    **dict.fromkeys(("conditions", "spending", "targeting"), ()),
}


def read_question(written: Written, scenario: Mapping[str, Field]) -> Question:
    name = written.path[-1]
    keys = written.items(_OF_ANY if name in FIGHTS else (*_OF_ANY, *_OF_ITS_OWN))
    if (name not in ANALYSES or keys.keys() & _OF_ITS_OWN) and not (
        keys.get("rule") and written.value.get("metrics")
    ):
        raise written.error('it needs a rule, and metrics such as metrics = { hit_rate = "hit" }')

    def table(key: str, known: Mapping[str, object] | None = None) -> dict[str, Written]:
        return keys[key].items(known) if key in keys else {}

    check_names(table("metrics"), ("usable", "engine", "trials", *scenario))
    check_names(table("distributions"))
    for key, default in table("defaults", scenario).items():
        with default.blamed():
            scenario[key].parse(default.value)
    sampled = table("sampled", {"when": 0, "say": 0})
    if "sampled" in keys and len(sampled) < 2:
        raise keys["sampled"].error(
            'write it like { when = "target.player", say = "why, and what to change" }'
        )
    return Question(
        about=keys["about"].words() if "about" in keys else "",
        turn=keys["turn"].words() if "turn" in keys else "",
        has_fighters="fighters" not in keys or keys["fighters"].truth(),
        defaults={key: default.value for key, default in table("defaults").items()},
        when=keys.get("when", written.standing_in("when", True)).expression(),
        has_when="when" in keys,
        rule=keys["rule"].rule() if "rule" in keys else (),
        metrics={key: _metric(given) for key, given in table("metrics").items()},
        distributions={key: given.expression() for key, given in table("distributions").items()},
        sampled=sampled["when"].expression() if sampled else None,
        why_sampled=sampled["say"].words() if sampled else "",
    )


def _metric(written: Written) -> tuple[Node, Node | None]:
    if not isinstance(written.value, Mapping):
        return written.expression(), None
    if len(keys := written.items(("of", "given"))) < 2:
        raise written.error('write a formula, or a table like { of = "wounds", given = "hit" }')
    return keys["of"].expression(), keys["given"].expression()


def check_phases(game: Game, written: Tables) -> None:
    if game.fight and game.fight.phases:
        for unwanted in _not_with_phases(game, written):
            raise unwanted.error("a fight with phases cannot have this; remove it, or phases under [fight]")
    for table, key in (("fight", "target"), ("everyone", "start_of_phase")):
        given = None if table in written.get(("columns",), {}) else written.get((table,), {}).get(key)
        if given and not (game.fight and game.fight.phases):
            raise given.error(
                "only a fight with phases has this; add a line such as phases = 6 under [fight]"
            )


def _not_with_phases(game: Game, written: Tables) -> Iterator[Written]:
    for table, allowed in _WITH_PHASES.items():
        yield from (given for key, given in written.get((table,), {}).items() if key not in allowed)
    for name, action in game.actions.items():
        own = written["actions",][name]
        yield from filter(
            None, map(own.get, ("prefer", "interrupts", *(["on"] if action.on not in (ENEMY, SELF) else [])))
        )
