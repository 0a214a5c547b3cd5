"""A game file's [spending] and [targeting], and the fighter's keys that they bring."""

from collections.abc import Mapping

from simlab._combat.game import ANALYSES, OPTIMAL, TARGETING, Spending, Targeting, Tracked, policy_key
from simlab._combat.tactics import Policy, Tactic
from simlab._errors import unknown
from simlab._gamefile.fields import check_names
from simlab._gamefile.written import Written
from simlab._protocol.fields import Field
from simlab._rules.syntax import Node


def _formulas(table: Written | None, known: tuple[str, ...] | None = None) -> dict[str, Node]:
    return {name: given.expression() for name, given in table.items(known).items()} if table else {}


def _sees(keys: Mapping[str, Written]) -> dict[str, Node]:
    check_names(keys["sees"].items() if "sees" in keys else {})
    return _formulas(keys.get("sees"))


def _about(keys: Mapping[str, Written], usual: str) -> str:
    return keys["about"].words() if "about" in keys else usual


def read_spending(
    declared: Mapping[str, Written], state: Mapping[str, Tracked]
) -> tuple[dict[str, Spending], dict[str, Field]]:
    found: dict[str, Spending] = {}
    stats: dict[str, Field] = {}
    for name, written in declared.items():
        own = [key for key, tracked in state.items() if not tracked.is_shared]
        if name not in own:
            raise written.error(f"what is spent is a fighter's [state]: {unknown('state', name, own)}")
        keys = written.items(("uses", "policies", "sees", "listed_by", "only", "about"))
        if "uses" not in keys:
            raise written.error('it has no uses; name them, like uses = ["reroll"]')
        uses, sees = keys["uses"].names(), _sees(keys)
        if taken := [use for use in uses for other in found.values() if use in other.uses]:
            raise keys["uses"].error(f"{taken[0]} is a use of something else too; rename one")
        given = keys["policies"].items() if "policies" in keys else {}
        if OPTIMAL in given:
            raise given[OPTIMAL].error("optimal is best play, which simlab works out; choose another name")
        policies = {policy: _formulas(table, uses) for policy, table in given.items()} or {"never": {}}
        listed_by = keys["listed_by"].names(sees, "key of sees") if "listed_by" in keys else ()
        only = keys["only"].names(ANALYSES, "analysis") if "only" in keys else ANALYSES
        found[name] = Spending(uses, sees, listed_by, policies, only)
        about = _about(keys, f"When to spend {name}")
        stats[policy_key(name)] = Policy(next(iter(policies)), (*policies, OPTIMAL), uses, about=about)
    return found, stats


def read_targeting(table: Written, keys: Mapping[str, Written]) -> tuple[Targeting | None, dict[str, Field]]:
    if not keys:
        return None, {}
    if not (tactics := _formulas(keys.get("tactics"))):
        raise table.error('it has no tactics; write them like tactics = { weakest = "-target.hp" }')
    aliases = keys["synonyms"].items() if "synonyms" in keys else {}
    synonyms = {word: given.names(tactics, "tactic")[0] for word, given in aliases.items()}
    tactic = Tactic(
        next(iter(tactics)), tuple(tactics), synonyms=synonyms, about=_about(keys, "Whom to attack")
    )
    return Targeting(_sees(keys), tactics), {TARGETING: tactic}
