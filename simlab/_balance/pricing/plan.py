"""What to price, and the fights to price it by: the study's [price] table and its [audit] situations."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

from simlab import _limits as limits
from simlab._analysis.sweeps import known_to
from simlab._balance.skirmishes import BLUE, RED, fighter_fields, names_a_side, plain_fighter, skirmish_of
from simlab._combat.game import PROFILES
from simlab._errors import StudyError, located, quoted, unknown
from simlab._protocol.fields import Entry, Number, Text, Whole
from simlab._protocol.names import folded
from simlab._study.audit_plan import SIDES, Changes, plan_of
from simlab._study.catalog import Catalog
from simlab._study.spec import Spec

_KEYS = ("table", "names", "anchor", "bearer", "size")


@dataclass(frozen=True)
class Ground:
    """A situation, as a fight in which both sides stand alike."""

    name: str
    weight: float
    scene: Changes
    fighter: Mapping[str, Any]


@dataclass(frozen=True)
class PricePlan:
    spec: Spec
    table: str
    key: str
    """The fighter's key that names an entry."""
    names: list[str]
    anchor: tuple[str, float] | None
    bearer: float | None
    """The points of whoever carries an entry. If they are not given, its price includes them."""
    size: int
    grounds: list[Ground]

    @property
    def is_carried(self) -> bool:
        return self.table != PROFILES


def price_plan(study: Spec, anchor: Any, table: Any) -> PricePlan:
    """`anchor` and `table` win over the study's own."""
    spec, audit = skirmish_of(study, ("red_wins", "blue_wins")), plan_of(study)
    spec = replace(
        spec,
        values={
            name: value
            for name, value in spec.values.items()
            if name not in (RED, BLUE) and not names_a_side(spec.schema.settings[name])
        },
    )
    written = dict(study.tool_tables.get("price", {}))
    for name in written.keys() - set(_KEYS):
        raise unknown("key of [price]", name, _KEYS)
    own_table, key = _table(spec, written.get("table"))
    if table is not None and (asked := _table(spec, table))[0] != own_table:
        written, (own_table, key) = {"size": written["size"]} if "size" in written else {}, asked
    catalog, is_weapon = spec.catalogs[own_table], key == _stat(spec, "weapon")
    with located("price.names"):
        names = written.get("names", (is_weapon and audit.weapons) or catalog.names)
        if not isinstance(names, list | tuple):
            raise StudyError(f"{quoted(names)} is not a list; put it in square brackets")
        names = list(dict.fromkeys(catalog.name_of(Text().parse(name)) for name in names))
    with located("anchor"):
        anchor = _anchor(catalog, written.get("anchor") if anchor is None else anchor)
    names += [anchor[0]] if anchor and anchor[0] not in names else []
    limits.PRICED_ENTRIES.check(len(names))
    if len(names) < 2:
        raise StudyError(f"a price is set against others, so give at least two {own_table}")
    with located("price.bearer"):
        bearer = Number().parse(written["bearer"]) if "bearer" in written else None
        if bearer is not None and own_table == PROFILES:
            raise StudyError("nobody carries a profile; remove this key")
    with located("price.size"):
        size = Whole(low=2, high=limits.FIGHTERS.most // 2).parse(written.get("size", 4))
    # A profile brings its own stats and weapon.
    carrier = {} if own_table == PROFILES else study.values
    own = {key, _stat(spec, "weapon")} if own_table == PROFILES else {key}
    grounds = []
    for part in audit.situations:
        given = {it.setting: value for it, value in part.changes.items() if not it.part}
        fighter = plain_fighter(spec) | _fighter(spec, carrier) | _fighter(spec, given)
        fighter = {stat: value for stat, value in fighter.items() if stat not in own}
        grounds.append(Ground(part.name, part.weight, known_to(spec, part.changes), fighter))
    return PricePlan(spec, own_table, key, names, anchor, bearer, size, grounds)


def _stat(spec: Spec, role: str) -> str:
    return spec.ruleset.roles.get(role, "").rpartition(".")[2]


def _table(spec: Spec, written: Any) -> tuple[str, str]:
    """A table, and the fighter's key that names an entry of it. By default, that of the weapon."""
    held = {key: it.table for key, it in fighter_fields(spec).items() if isinstance(it, Entry)}
    keys = sorted(held, key=lambda key: key != _stat(spec, "weapon"))
    if not keys:
        raise StudyError(f"{spec.ruleset.name} has nothing to price; add some [weapons] or [profiles]")
    with located("table"):
        wanted = folded(held[keys[0]] if written is None else Text().parse(written))
    for key in keys:
        if folded(held[key]) == wanted:
            return held[key], key
    raise unknown("table", written, dict.fromkeys(held.values()))


def _anchor(catalog: Catalog, written: Any) -> tuple[str, float] | None:
    if written is None:
        return None
    name: Any
    points: Any
    if isinstance(written, Mapping) and len(written) == 1:
        ((name, points),) = written.items()
    elif isinstance(written, list | tuple) and len(written) == 2:
        name, points = written
    else:
        name, _, text = written.rpartition("=") if isinstance(written, str) else ("", "", "")
        try:
            points = float(text if name.strip() else "")
        except ValueError:
            raise StudyError(f"{quoted(written)} is not one name and its points, as in NAME=10") from None
    if not (points := Number().parse(points)):
        raise StudyError("give it more than 0 points")
    return catalog.name_of(Text().parse(name).strip()), points


def _fighter(spec: Spec, values: Mapping[str, Any]) -> dict[str, Any]:
    """Everyone both attacks and defends. Where the two differ, the attacker's stands, but for cover."""
    attacker, defender = (
        {stat: values[f"{side}.{stat}"] for stat in fighter_fields(spec) if f"{side}.{stat}" in values}
        for side in SIDES
    )
    return defender | attacker | {stat: it for stat, it in defender.items() if stat == _stat(spec, "cover")}
