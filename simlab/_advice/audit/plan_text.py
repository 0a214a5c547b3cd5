"""A ruleset's [audit] table, for a designer to start from."""

from typing import Any

from simlab._balance.audit.derived import context_of
from simlab._study.audit_plan import ATTACK, FIGHT, Situation, default_file
from simlab._study.parts import EVERY
from simlab._study.spec import Spec
from simlab._study.text_files import read_toml
from simlab._study.writing import to_document, toml_text, written_value


def default_plan_text(spec: Spec) -> str:
    if path := default_file(spec.ruleset):
        return read_toml(path)[1].replace("\r\n", "\n")
    context = context_of(spec)
    plan, analyses = context.plan, spec.ruleset.analyses
    table: dict[str, Any] = {
        "dice": [die.name for die in plan.dice],
        "kill_band": list(plan.kill_band[EVERY]),
        "long_fight": plan.long_fight,
    }
    if ATTACK in analyses:
        table["situations"] = [_written(part, weight=part.weight) for part in plan.situations]
        table["states"] = to_document(context.asking(ATTACK).with_axes(plan.states)).get("sweep", {})
    if FIGHT in analyses:
        table["fights"] = [_written(part, weight=part.weight) for part in plan.fights]
        table["standoffs"] = [_written(part) for part in plan.standoffs]
        table["squads"] = [_written(part) for part in plan.squads]
    heading = (
        "# Worked out from what the game declares. Copy any of these keys into a study, and edit it.\n\n"
    )
    return heading + "[audit]\n" + toml_text({"sweep": table}).partition("\n")[2]


def _written(part: Situation, **more: Any) -> dict[str, Any]:
    changes = {key.written: written_value(key.field, value) for key, value in part.changes.items()}
    return {"name": part.name, **more, **changes}
