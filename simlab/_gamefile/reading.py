"""From a game file's tables to a game."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from simlab import _limits as limits
from simlab._combat import game as declared_as
from simlab._combat.game import (
    ANALYSES,
    PROFILE,
    PROFILES,
    TARGETING,
    TARGETS,
    Action,
    Condition,
    FightRules,
    Game,
    Refusal,
    Rule,
    Tracked,
)
from simlab._combat.lineup import DUELLISTS, SQUADS
from simlab._errors import StudyError, unknown
from simlab._gamefile.extending import LATER_TABLES, PLAIN_KEYS, TABLES, Tables, laid_over
from simlab._gamefile.fields import check_names, read_fields
from simlab._gamefile.questions import check_phases, read_question
from simlab._gamefile.tables import LIKE, read_tables
from simlab._gamefile.tactics import read_spending, read_targeting
from simlab._gamefile.written import Document, Written
from simlab._protocol.fields import Boolean, Dice, Field, Number, OneOf, Text, Whole
from simlab._rules.function import Function
from simlab._rules.functions import BUILT_IN
from simlab._rules.parsing import parse_formula
from simlab._rules.syntax import Formula, Node
from simlab._rules.tokens import is_name

_FIGHTER_KEYS = ("name", "count", "group", PROFILE, LIKE, "actor", "target", "rules")
_SCENE_KEYS = ("rules", "max_turns", "actor", "target", PROFILES, *DUELLISTS, *SQUADS)
_LONGEST_STATE, _MOST_PHASES = 20, 20
_OF_SQUADS = ("skirmish", "scenes")
_STUDY_KEYS = (
    "title",
    "ruleset",
    "game",
    "include",
    "headers",
    "analysis",
    "sweep",
    "run",
    "goals",
    "tune",
    "audit",
)


def read_game(documents: Sequence[Document], name: str, functions: Mapping[str, Function]) -> Game:
    """`name` serves if the last document gives none."""
    written = laid_over(documents)
    top = Written({}, (), documents[-1])

    def part(*path: str) -> dict[str, Written]:
        is_own_table = path and path[0] in LATER_TABLES and path[0] in written.get(("columns",), {})
        return {} if is_own_table else written.get(path, {})

    def word(key: str, default: str) -> str:
        given = part().get(key, top.standing_in(key, default))
        with given.blamed():
            return Text().parse(given.value)

    table_names = list(part("columns"))
    check_names(part("columns"), (*PLAIN_KEYS, *TABLES, *_STUDY_KEYS, *_SCENE_KEYS))
    check_names(part("rules"), in_parts=True)
    check_names(part("scenario"), (*_SCENE_KEYS, *table_names))
    check_names(part("fighter"), _FIGHTER_KEYS)
    check_names(
        part("state"), (*_FIGHTER_KEYS, *(key for key in part("fighter") if key not in part("state")))
    )
    check_names(part("conditions"), (*_FIGHTER_KEYS, *part("fighter"), *part("state")))
    plain_stats = read_fields(part("fighter"), table_names, list(part("fighter")))
    addable = [stat for stat, setting in plain_stats.items() if isinstance(setting, Whole | Dice)]
    stats, scenario = (
        read_fields(part("fighter"), table_names, addable),
        read_fields(part("scenario"), table_names),
    )
    listed = {key: items for key, given in part("state").items() if (items := _items(given, stats))}
    state = {
        it.path[-1]: _tracked(it, stats.get(key), scenario)
        for key, given in part("state").items()
        for it in listed.get(key, [given])
    }
    check_names(part("analyses"))
    questions = {key: read_question(given, scenario) for key, given in part("analyses").items()}
    for key, tracked in state.items():  # a bestiary's HP is the max_hp that hp starts from
        if key not in stats and (setting := stats.get(tracked.start.text)):
            stats[tracked.start.text] = replace(setting, headers=(*setting.headers, key))
    spending, policies = read_spending(part("spending"), state)
    aiming = _only(part(TARGETING), ("tactics", "sees", "synonyms", "about"))
    targeting, tactics = read_targeting(top.standing_in(TARGETING, {}), aiming)
    check_names(part("fighter") | part("state"), (*policies, *tactics))
    stats |= policies | tactics
    rules = read_fields(part("rules"), table_names)
    _check_follows(written, rules)
    texts = tuple(document.text for document in documents)
    game = Game(
        name=word("name", name),
        about=part()["about"].words() if "about" in part() else "",
        unit=word("unit", "metres"),
        turn=word("turn", "turn"),
        rules=rules,
        scenario=scenario,
        assignable=tuple(
            key for key, given in part("scenario").items() if _is_assignable(given, scenario[key])
        ),
        stats=stats,
        only=_offering(written, scenario, stats, [*ANALYSES, *questions])
        | {f"fighter.{key}": _OF_SQUADS for key in tactics},
        otherwise=dict(_otherwise(written)),
        state=state,
        lists={key: len(items) for key, items in listed.items()},
        questions=questions,
        conditions={key: _condition(given, stats) for key, given in part("conditions").items()},
        tables={},
        formulas={**functions, **_formulas(part("terms") | part("formulas"), functions)},
        check=_rule(top.standing_in("check", {}), _only(part("check"), ("rule", "show", "keys", "about")))
        if part("check")
        else None,
        actions={key: _action(given) for key, given in part("actions").items()},
        fight=_fight(top.standing_in("fight", {}), part("fight"), state) if part("fight") else None,
        everyone={key: given.rule() for key, given in _only(part("everyone"), declared_as.MOMENTS).items()},
        spending=spending,
        targeting=targeting,
        refusals=tuple(map(_refusal, part("refusals").values())),
        source=None if functions or not all(texts) else texts,
    )
    check_phases(game, written)
    if (
        not game.check
        and not any(it.metrics for it in questions.values())
        and "attack" not in game.actions
        and not (game.fight and game.actions)
    ):
        raise StudyError(
            f"{top.place()}: it has nothing to work out; add a [check] or an [actions.attack], with a rule"
        )
    return replace(game, tables=read_tables(game, written, addable))


def _only(keys: Mapping[str, Written], known: Sequence[str]) -> Mapping[str, Written]:
    for key, written in keys.items():
        if key not in known:
            raise written.error(unknown("key", key, known))
    return keys


def _is_assignable(written: Written, setting: Field) -> bool:
    return (
        isinstance(setting, Whole)
        and isinstance(written.value, Mapping)
        and {"from", "to"} <= written.value.keys()
    )


def _about(keys: Mapping[str, Written]) -> str:
    return keys["about"].words() if "about" in keys else ""


def _offering(
    written: Tables, scenario: Mapping[str, Field], stats: Mapping[str, Field], analyses: Sequence[str]
) -> dict[str, tuple[str, ...]]:
    """The analyses that offer each field, where that is not all of them."""
    found = {}
    for table in ("scenario", "fighter"):
        for name, given in written.get((table,), {}).items():
            if only := given.get("only"):
                found[f"{table}.{name}"] = only.names(analyses, "analysis")
    if keys := written.get(("check",), {}).get("keys"):
        own = [*stats, PROFILE, *written.get(("state",), {}), *written.get(("conditions",), {})]
        offered = keys.names([*scenario, *own], "key")
        for table, name in (*(("scenario", name) for name in scenario), *(("fighter", name) for name in own)):
            if name not in offered or (table == "fighter" and name in scenario):
                path = f"{table}.{name}"
                found[path] = tuple(each for each in found.get(path, analyses) if each != "check")
    return found


def _all_fields(written: Tables) -> Iterator[tuple[str, Written]]:
    for path, declared in written.items():
        if path in (("rules",), ("scenario",), ("fighter",)) or (len(path) == 2 and path[0] == "columns"):
            yield from ((f"{path[-1]}.{name}", given) for name, given in declared.items())


def _otherwise(written: Tables) -> Iterator[tuple[str, Node]]:
    for path, given in _all_fields(written):
        if (otherwise := given.get("otherwise")) and not given.get("default"):
            yield path, otherwise.expression()


def _check_follows(written: Tables, rules: Mapping[str, Field]) -> None:
    known = {f"rules.{name}": setting for name, setting in rules.items() if setting.default is not None}
    lists = {key: it.default for key, it in known.items() if isinstance(it.default, tuple)}
    known |= {f"{key}.{at}": Whole() for key, numbers in lists.items() for at in range(len(numbers))}
    for path, given in _all_fields(written):
        if follows := given.get("follows"):
            if path.partition(".")[0] not in ("scenario", "fighter") or given.get("default"):
                raise follows.error(
                    "only a stat or a key of the scenario follows a rule, in place of a default"
                )
            if given.value["type"] != "whole" or not isinstance(
                known[follows.names(known, "rule")[0]], Whole
            ):
                raise follows.error("only a whole number follows another; for the rest, write otherwise")


def _items(written: Written, stats: Mapping[str, Field]) -> list[Written]:
    """State that starts as a list, as one piece of state for each item. Its bounds may be lists too."""
    start, name = written.get("start"), written.path[-1]
    if not (start and isinstance(start.value, list)):
        return []
    lists = {key: value for key, value in written.value.items() if isinstance(value, list)}
    if not 0 < len(start.value) <= _LONGEST_STATE or {len(it) for it in lists.values()} != {len(start.value)}:
        raise written.error(
            f"a list has 1 to {_LONGEST_STATE} items, and as many for start as for from and to"
        )
    if name in stats or "shared" in written.value:
        raise written.error("a list is each fighter's own, with a name that no stat has")
    own = (
        {**written.value, "key": False} | dict(zip(lists, it, strict=True))
        for it in zip(*lists.values(), strict=True)
    )
    return [
        replace(written, value=it, path=(*written.path[:-1], f"{name}[{at}]")) for at, it in enumerate(own)
    ]


def _tracked(written: Written, stat: Field | None, scenario: Mapping[str, Field]) -> Tracked:
    """State that has a stat's name starts as that stat."""
    name, known = written.path[-1], ("start", "from", "to", "about", "lasts", "shared", "at_once", "key")
    keys = written.items(known) if isinstance(written.value, Mapping) else {"start": written}
    if stat and ("start" in keys or not isinstance(stat, Whole | Boolean)):
        raise written.error(
            f"the name {name} is taken; choose another, or leave out start to begin as that stat"
        )
    if not stat and "start" not in keys:
        raise written.error('it has no start; write it like { start = "max_hp", from = 0, to = "max_hp" }')
    start = keys.get("start", written.standing_in("start", name))
    is_truth, most = isinstance(start.value, bool) or isinstance(stat, Boolean), limits.NUMBER.most
    defaults = {
        "from": 0 if is_truth else -most,
        "to": 1 if is_truth else most,
        "lasts": declared_as.LIFE_LONG,
    }
    low, high, lasts = (keys.get(key, written.standing_in(key, default)) for key, default in defaults.items())
    if type(low.value) is type(high.value) is int and low.value > high.value:
        raise written.error(f"from is above to; write from = {high.value}, to = {low.value}")
    is_shared, at_once = (key in keys and keys[key].truth() for key in ("shared", "at_once"))
    if is_shared and (stat or name in (*scenario, *_SCENE_KEYS)):
        raise written.error(f"the name {name} is taken; choose another")
    lifetime = lasts.names(declared_as.LIFETIMES, "time to last")[0]
    has_key = keys["key"].truth() if "key" in keys else lifetime != declared_as.TURN_LONG
    ends = start.expression(), low.expression(), high.expression()
    return Tracked(
        *ends, is_truth, _about(keys), lifetime, is_shared, at_once, has_key and not (stat or is_shared)
    )


def _refusal(written: Written) -> Refusal:
    keys = written.items(("when", "say"))
    if len(keys) < 2:
        raise written.error('write it like { when = "hp < 1", say = "{name} has {hp} hp; give them some" }')
    return Refusal(keys["when"].expression(), _message(keys["say"]))


def _message(written: Written) -> declared_as.Message:
    parts = enumerate(re.split(r"\{(.*?)\}", written.words()))
    return tuple(replace(written, value=part).expression() if at % 2 else part for at, part in parts if part)


def _condition(written: Written, stats: Mapping[str, Field]) -> Condition:
    keys = written.items(("skips", "each_turn", "changes", "about"))
    changeable = [name for name, setting in stats.items() if isinstance(setting, Whole | Number | Dice)]
    changes = keys["changes"].items() if "changes" in keys else {}
    for name, change in changes.items():
        if name not in changeable:
            raise change.error(
                f"changes are added to numbers or dice of [fighter]: {unknown('stat', name, changeable)}"
            )
    return Condition(
        "skips" in keys and keys["skips"].truth(),
        keys["each_turn"].rule() if "each_turn" in keys else (),
        {name: change.expression() for name, change in changes.items()},
        _about(keys),
    )


def _formulas(declared: Mapping[str, Written], functions: Mapping[str, Function]) -> dict[str, Formula]:
    found = {}
    for key, written in declared.items():
        heading = re.fullmatch(r"\s*(\w+)\s*\((.*)\)\s*", key)
        names = [name.strip() for name in heading[2].split(",")] if heading and heading[2].strip() else []
        if not heading or not all(map(is_name, [heading[1], *names])) or len(set(names)) < len(names):
            raise written.error(
                'write a formula\'s name with its arguments, in quotes, as in "half(n)" or "edge()"'
            )
        if heading[1] in BUILT_IN or heading[1] in found or heading[1] in functions:
            raise written.error(f"there is already a function named {heading[1]}; choose another name")
        passage = replace(written.passage(), key=f"formulas.{heading[1]}")
        found[heading[1]] = Formula(tuple(names), parse_formula(passage), is_told=written.path[0] != "terms")
    return found


def _rule(table: Written, keys: Mapping[str, Written]) -> Rule:
    if "rule" not in keys:
        raise table.error("it has no rule; write rule = ''' and then its lines, ending with '''")
    shown = keys.get("show", table.standing_in("show", []))
    names = [shown.value] if isinstance(shown.value, str) else shown.value
    if not isinstance(names, list | tuple) or not all(isinstance(name, str) for name in names):
        raise shown.error('this is a list of the rule\'s names, like ["critical"]')
    return Rule(keys["rule"].rule(), dict.fromkeys(names, shown.line()), keys["rule"].line())


def _action(written: Written) -> Action:
    defaults = {"on": TARGETS[0], "when": True, "targets": 1, "before": "", "splash": "", "interrupts": False}
    keys = {key: written.standing_in(key, value) for key, value in defaults.items()}
    keys |= written.items((*defaults, "prefer", "rule", "show", "about"))
    with keys["on"].blamed():
        side = OneOf(options=TARGETS).parse(keys["on"].value)
    return Action(
        _rule(written, keys),
        side,
        keys["when"].expression(),
        keys["prefer"].expression() if "prefer" in keys else None,
        keys["targets"].expression(),
        keys["before"].rule(),
        keys["splash"].rule(),
        keys["interrupts"].truth(),
        _about(keys),
    )


def _fight(table: Written, declared: Mapping[str, Written], state: Mapping[str, Tracked]) -> FightRules:
    formulas = {
        "initiative": 0,
        "initiative_ties": '"by lot"',
        "lots": True,
        "actions": 1,
        "extra_action": False,
        "target": 0,
    }
    truths = dict.fromkeys(("initiative_once", "declared", "finish_turn"), False)
    rules = dict.fromkeys(("start_of_fight", "each_action", "end_of_turn", "rest"), "")
    keys = {key: table.standing_in(key, value) for key, value in {**formulas, **truths, **rules}.items()}
    keys |= _only(declared, ("out", "hurt", "intro", "phases", "counts", *keys))
    if "out" not in keys:
        raise table.error('it does not say when a fighter is out; add a line such as out = "hp == 0"')
    if (ties := keys["initiative_ties"]).value in declared_as.TIES:
        keys["initiative_ties"] = replace(ties, value=f'"{ties.value}"')
    parts: dict[str, Any] = {key: keys[key].expression() for key in ("out", *formulas)}
    parts |= {key: keys[key].truth() for key in truths} | {key: keys[key].rule() for key in rules}
    parts["intro"] = _message(keys["intro"]) if "intro" in keys else ()
    counts = keys["counts"].items() if "counts" in keys else {}
    check_names(counts, ("deaths", "wins"))
    parts |= {"counts": {name: test.expression() for name, test in counts.items()}, "phases": 0}
    if "phases" in keys:
        with keys["phases"].blamed():
            parts["phases"] = Whole(None, 1, _MOST_PHASES).parse(keys["phases"].value)
    return FightRules(**parts, hurt=keys["hurt"].names(state, "state")[0] if "hurt" in keys else "")
