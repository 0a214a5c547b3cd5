"""A study's trials as the plain-Python table plays them, written down turn by turn."""

from typing import NamedTuple

from tests.rulesets.ruins.table import Table

OF_ANYONE = ("wounds", "edge", "acted")
OF_THE_LIVING = (
    *("empty", "owes", "set_up", "throws", "drawn", "burning", "burn", "stunned", "stun"),
    *("shot_at", "guarding", "aided"),
)


class Trial(NamedTuple):
    turns: list
    """After each turn, a dict for each fighter."""
    metrics: dict
    """`turns` is among them. One that has no value in this trial is None."""


def sides_of(scene):
    if "attacker" in scene:
        return {name: [{**scene[name], "name": name}] for name in ("attacker", "defender")}
    return {name: scene[name] for name in ("red", "blue")}


def _seen(table):
    def seen(f):
        if not table.is_alive(f):
            return {key: getattr(f, key) for key in OF_ANYONE}
        placed = {"cover": table.rules.cover_penalties[f.cover], "metres": table.metres}
        return {key: getattr(f, key) for key in OF_ANYONE + OF_THE_LIVING} | placed

    return [seen(f) for f in table.fighters]


def _fight(table, max_turns, turns):
    """The turn in which the fight ends, or None."""
    for turn in range(1, max_turns + 1):
        table.turn = len(turns) + 1
        table.play_turn(opening=turn == 1)
        turns.append(_seen(table))
        if not (table.living(0) and table.living(1)):
            return turn
    return None


def _one_fight(table, max_turns):
    turns = []
    metrics = {"turns": _fight(table, max_turns, turns), "both_dead": not table.living()}
    for side, name in enumerate(table.names):
        metrics[f"{name}_wins"] = won = bool(table.living(side)) and not table.living(1 - side)
        metrics[f"{name}_deaths"] = sum(f.side == side and not table.is_alive(f) for f in table.fighters)
        metrics[f"{name}_wins_after_first_wound"] = won if table.first_hurt == side else None
    for f in table.fighters:
        owner = f"{f.name}_" if "attacker" in table.scene else f"{table.names[f.side]}.{f.name}."
        metrics[f"{owner}dies"] = dead = not table.is_alive(f)
        metrics[f"{owner}dies_before_acting"] = dead and not f.acted
    return Trial(turns, metrics)


def _scenes(table, max_turns):
    scene, turns, won, replaced = table.scene, [], 0, 0
    while won < scene.scenes and _fight(table, max_turns, turns) and table.living(0):
        won += 1
        if scene.first_aid and won < scene.scenes:
            table.rest()
        carried, earned = {}, scene.rules.edge_per_scene if won < scene.scenes else 0
        for f in table.fighters[: len(scene.red)]:
            carried[f.number] = {"wounds": f.wounds, "edge": f.edge + earned}
            if scene.replace_dead and won < scene.scenes and not table.is_alive(f):
                del carried[f.number]["wounds"]
                replaced += 1
        table.set_out(carried)
        turns[-1] = _seen(table)
        if won == scene.scenes:  # nothing is made ready for a scene that will not come
            turns[-1] = [{key: seen[key] for key in OF_ANYONE} for seen in turns[-1]]
    metrics = {
        "scenes_won": won,
        "survives_all": won == scene.scenes,
        "unfinished": won < scene.scenes and bool(table.living(0)),
        "red_deaths": replaced + len(scene.red) - len(table.living(0)),
    }
    return Trial(turns, metrics)


def at_the_table(scene, max_turns, luck):
    sides, play = sides_of(scene), _scenes if "scenes" in scene else _one_fight
    return [play(Table(scene, list(sides), sides.values(), luck, n), max_turns) for n in range(luck.trials)]
