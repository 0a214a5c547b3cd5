"""A game as a ruleset: the analyses that its tables allow, and the keys of each."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, fields, replace
from functools import lru_cache, partial
from itertools import product
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from simlab._combat import fights, questions, single
from simlab._combat.batching import lineups
from simlab._combat.compiler import Compiler
from simlab._combat.game import ATTACK, PROFILE, PROFILES, Game, policy_key
from simlab._combat.haste import in_haste
from simlab._combat.lineup import DUELLISTS, SQUADS, Lineup
from simlab._combat.roles import ACTOR, OTHER, TARGET
from simlab._combat.starting import Refused
from simlab._protocol.fields import Boolean, Dice, Entry, Field, OneOf, Squad, Whole, under
from simlab._protocol.model import Model
from simlab._protocol.ruleset import Analysis, Batch, Columns, Resource, Ruleset
from simlab._protocol.stages import CASE, State
from simlab._rules.telling import Teller

ROLES = ("die", "tn", "range", "weapon", "cover")
_NEITHER = "neither"
_FEW_CASES = 1000
_ROLES = (ACTOR, TARGET, OTHER, "everyone")


class _Kind(NamedTuple):
    build: Callable[[Compiler], Model]
    about: str
    needs: str
    """What a game must have to offer it."""


_FIGHT = 'an action, and a [fight] that says when a fighter is out, such as out = "hp == 0"'
_NO_SCENES = {"scenes": "take phases out of [fight]"}
_KINDS = {
    "check": _Kind(single.check, "One roll", "a [check] whose rule sets success"),
    "exchange": _Kind(single.exchange, "One attack", "an [actions.attack] with a rule"),
    "ttk": _Kind(fights.ttk, "Turns to put out a target who takes no actions", _FIGHT),
    "duel": _Kind(fights.to_the_end, "Two fighters, until one is out", _FIGHT),
    "skirmish": _Kind(fights.to_the_end, "Two squads, until one is out", _FIGHT),
    "scenes": _Kind(fights.scenes, "How many fights a squad lasts", _FIGHT),
}


@dataclass(frozen=True)
class GameModel(Model):
    """It is copied to a worker, and fingerprinted, as what it was built from."""

    lineup: Lineup | None = None
    first_alike: NDArray[np.intp] | None = None

    def __reduce__(self) -> tuple[Any, ...]:
        return model_of, (self.lineup,)


def _builder(lineup: Lineup) -> Callable[[Compiler], Model]:
    question = lineup.game.questions.get(lineup.analysis)
    return questions.answered if question and question.metrics else _KINDS[lineup.analysis].build


def _where_sampled(lineup: Lineup) -> NDArray[np.bool_]:
    """The cases in which the game says not to try the exact engine."""
    question = lineup.game.questions.get(lineup.analysis)
    if not (question and question.sampled):
        return np.zeros(1, bool)
    compiler, test = Compiler(lineup), question.sampled
    program = compiler.compiled(lambda scope: {"": questions.holds_at_first(scope, test)})
    return np.broadcast_to(program({CASE: np.arange(lineup.cases)})[""], lineup.cases).astype(bool)


def model_of(lineup: Lineup) -> GameModel:
    """A long sweep's model is large, so few of those are kept."""
    return (_long_sweeps if lineup.cases > _FEW_CASES else _models)(lineup)


def _compiled(lineup: Lineup) -> GameModel:
    compiler = in_haste(partial(Compiler, lineup))
    model = in_haste(partial(_builder(lineup), compiler))
    own = {part.name: getattr(model, part.name) for part in fields(model)}
    own |= {"alone": partial(_alone, lineup), "told": partial(_told, lineup)}
    if not model.stuck and _where_sampled(lineup).all():
        own["sampled_only"] = lineup.game.questions[lineup.analysis].why_sampled
        own |= {"stuck": model.lost, "plays_together": model.plays_together or bool(model.lost)}
    return GameModel(**own, lineup=lineup, first_alike=compiler.first_alike())


_models, _long_sweeps = lru_cache(maxsize=64)(_compiled), lru_cache(maxsize=1)(_compiled)


def _alone(lineup: Lineup, case: State, in_bulk: bool) -> Model:
    return model_of(lineup.alone(int(case[CASE].item()), in_bulk))


def _told(lineup: Lineup, case: State) -> Model:
    teller = Teller(2 if lineup.is_fight else 1)
    model = in_haste(partial(_builder(lineup), Compiler(lineup.alone(int(case[CASE].item())), teller)))
    return replace(model, narrate=lambda _: teller.lines)


def _batch(game: Game, analysis: str, rows: Columns) -> Batch:
    shape, found = lineups(game, analysis, *_keys(game, analysis), rows)
    found = [part for lineup, places in found for part in _by_engine(lineup, places)]
    setup, case = np.empty(shape, object), np.empty(shape, np.intp)
    for lineup, places in found:
        built = _Built(lineup)
        setup.flat[places], case.flat[places] = built, built.model.first_alike
    return Batch(setup if len(found) > 1 else setup[(slice(1),) * len(shape)], {CASE: case})


def _by_engine(lineup: Lineup, places: NDArray[np.intp]) -> list[tuple[Lineup, NDArray[np.intp]]]:
    is_sampled = _where_sampled(lineup) if lineup.cases > 1 else np.zeros(1, bool)
    if is_sampled.all() or not is_sampled.any():
        return [(lineup, places)]
    return [(lineup.among(some), places[some]) for some in map(np.flatnonzero, (is_sampled, ~is_sampled))]


class _Built:
    """A lineup that holds on to its model, however many others a sweep has, and is quick to hash."""

    def __init__(self, lineup: Lineup) -> None:
        self.lineup, self.model, self._hash = lineup, model_of(lineup), hash(lineup)

    def __hash__(self) -> int:
        return self._hash

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _Built) and self.lineup == other.lineup

    def __reduce__(self) -> tuple[Any, ...]:
        return _Built, (self.lineup,)


def _model_in(built: _Built) -> Model:
    return built.model


def _offered(game: Game) -> Iterator[str]:
    own = [name for name, question in game.questions.items() if question.metrics]
    if game.check or "check" in own:
        yield "check"
    if ATTACK in game.actions or "exchange" in own:
        yield "exchange"
    if game.fight and game.actions:
        yield from ("ttk", "duel", "skirmish", *([] if game.fight.phases else ["scenes"]))
    yield from (name for name in own if name not in _KINDS)


def changing_fields(game: Game) -> dict[str, Field]:
    """Keys that start a fighter's state or conditions elsewhere."""
    found: dict[str, Field] = {}
    for name in game.startable:
        if tracked := game.state.get(name):
            about = tracked.about or f"Starts here in place of {tracked.start.text}"
            found[name] = Boolean(about=about) if tracked.is_truth else Whole(about=about)
    for name, condition in game.conditions.items():
        found[name] = Whole(None, 0, about=condition.about or f"The goes for which they start {name}")
    return found


def _fighter(game: Game, analysis: str, prefix: str) -> dict[str, Field]:
    own = {**game.stats, **changing_fields(game)}
    if PROFILES in game.tables:
        profile = Entry(None, PROFILES, about="A ready-made fighter, whose stats the other keys may change")
        own = {PROFILE: profile} | {
            name: replace(field, preset=prefix + PROFILE) for name, field in own.items()
        }
    return {name: field for name, field in own.items() if game.offers(analysis, "fighter", name)}


def _options(game: Game, analysis: str) -> dict[str, Field]:
    if analysis not in ("duel", "skirmish", "scenes") or (game.fight and game.fight.phases):
        return {}
    side = partial(
        OneOf,
        _NEITHER,
        (_NEITHER, *(DUELLISTS if analysis == "duel" else SQUADS)),
        synonyms={"none": _NEITHER},
    )
    found: dict[str, Field] = {
        "surprised": side(about="The side that takes no actions in the first turn"),
        "first": side(about="The side that wins the first roll of initiative"),
    }
    if analysis != "scenes":
        return found | {
            "detail": Boolean(False, about="Also measure each fighter's fate, and the first wound's effect")
        }
    return found | {
        "scenes": Whole(10, 1, 1000, about="How many fresh blue squads red must face"),
        "replace_dead": Boolean(False, about="Whether a new fighter takes the place of one who is out"),
    }


@lru_cache(maxsize=128)
def _keys(game: Game, analysis: str) -> tuple[dict[str, Field], list[str]]:
    """All that a study may set, and those of them that are the analysis's own and not the game's."""
    options = {key: setting for key, setting in _options(game, analysis).items() if key not in game.scenario}
    scenario = {
        key: it for key, it in game.scenario.items() if game.offers(analysis, "scenario", key)
    } | options
    for key, default in game.questions[analysis].defaults.items() if analysis in game.questions else ():
        scenario[key] = replace(scenario[key], default=default)
    if analysis in ("skirmish", "scenes"):
        members = _fighter(game, analysis, "")
        scenario |= {side: Squad([{"count": 4}], members, about=f"The {side} squad") for side in SQUADS}
    else:
        for side in DUELLISTS:
            scenario |= under(side, _fighter(game, analysis, f"{side}."))
    return scenario, list(options)


def _analysis(game: Game, name: str) -> Analysis:
    batch, question = partial(_batch, game, name), game.questions.get(name)
    about = (question and question.about) or (_KINDS[name].about if name in _KINDS else "")
    keys, screen = _keys(game, name)[0], partial(_screen, game, name)
    return Analysis(keys, _model_in, about=about, turn=game.turn_in(name), batch=batch, _screen=screen)


def _screen(game: Game, analysis: str, rows: Columns) -> NDArray[np.bool_]:
    shape, waiting = lineups(game, analysis, *_keys(game, analysis), rows)
    accepted = np.zeros(shape, bool)
    while waiting:
        lineup, places = waiting.pop()
        try:
            Compiler(lineup)
            accepted.flat[places] = True
        except Refused as refusal:
            others = np.flatnonzero(~np.broadcast_to(refusal.cases, lineup.cases))
            waiting += [(lineup.among(others), places[others])] if len(others) else []
    return accepted


def usual_lineup(game: Game, analysis: str, rows: Columns) -> Lineup:
    """For rows that have only the defaults."""
    return lineups(game, analysis, *_keys(game, analysis), rows)[1][0][0]


def _roles(game: Game) -> dict[str, str]:
    found = {}
    for role in ROLES:
        side = DUELLISTS[role == "cover"]
        homes = {role: game.scenario, f"{side}.{role}": game.stats, f"rules.{role}": game.rules}
        if key := next((key for key, home in homes.items() if role in home), None):
            found[role] = key
    return found


def ruleset_of(game: Game) -> Ruleset:
    analyses = {name: _analysis(game, name) for name in _offered(game)}
    return Ruleset(
        game.name,
        analyses,
        about=game.about,
        rules=game.rules,
        tables=game.tables,
        roles=_roles(game),
        unit=game.unit,
        resources={
            name: Resource(policy_key(name), (name, *it.listed_by)) for name, it in game.spending.items()
        },
        lacks={name: f"add {kind.needs}" for name, kind in _KINDS.items() if name not in analyses}
        | (_NO_SCENES if game.fight and game.fight.phases else {}),
    )


def followed(analysis: Analysis, lineup: Lineup, notes: Sequence[str]) -> Analysis:
    """Follow every rule of an analysis, to find their mistakes, their keys and notes on their dice."""
    compiler = Compiler(lineup, prunes=False)
    in_haste(partial(_builder(lineup), compiler))
    return replace(analysis, reads=_keys_read(compiler), notes=(*notes, *compiler.notes))


def _keys_read(compiler: Compiler) -> frozenset[str]:
    lineup = compiler.lineup
    sides: dict[str, tuple[str, ...]] = dict.fromkeys(_ROLES, lineup.sides)
    if not lineup.is_fight:
        sides |= {ACTOR: lineup.sides[:1], TARGET: lineup.sides[1:]}
    read = compiler.findings.read
    found = set(lineup.options) - {"max_turns"}
    for key in {*read, *_stats_in_dice(lineup.game, read)}:
        role, _, name = key.partition(".")
        found |= {f"{side}.{name}" for side in sides[role]} if role in sides else {key}
    if PROFILES in lineup.game.tables:
        found |= {
            f"{side}.{PROFILE}" for side in lineup.sides if any(key.startswith(f"{side}.") for key in found)
        }
    return frozenset(found)


def _stats_in_dice(game: Game, read: set[str]) -> Iterator[str]:
    """Those that any entry's dice name, as d4+Str does. The rules meet only the entries in hand."""
    for role, (stat, held) in product(_ROLES, game.stats.items()):
        if isinstance(held, Entry) and f"{role}.{stat}" in read:
            table = game.tables[held.table]
            for column, setting in table.fields.items():
                if isinstance(setting, Dice) and f"{held.table}.{column}" in read:
                    cells = [row.get(column, setting.default) for row in table.entries.values()]
                    yield from (
                        f"{role}.{name}"
                        for cell in filter(None, cells)
                        for name, _ in setting.parse(cell).stats
                    )
