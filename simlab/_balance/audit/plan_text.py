"""A ruleset's [audit] table, for a designer to start from."""

from simlab._study.audit_plan import AuditPlan, default_file
from simlab._study.spec import Spec
from simlab._study.text_files import read_toml
from simlab._study.writing import toml_text


def default_plan_text(spec: Spec) -> str:
    if path := default_file(spec.ruleset):
        return read_toml(path)[1].replace("\r\n", "\n")
    plan = AuditPlan()
    defaults = {
        "dice": [die.name for die in plan.dice],
        "kill_band": list(plan.kill_band),
        "long_fight": plan.long_fight,
        "situations": [{"name": part.name, "weight": part.weight} for part in plan.situations],
    }
    heading = "# This ruleset has no audit.toml. Add situations, each with any of its scenario keys.\n\n"
    return heading + toml_text({"audit": defaults})
