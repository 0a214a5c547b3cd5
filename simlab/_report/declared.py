"""What a game declares, and which of it one analysis reads."""

from simlab._analysis.asking import is_read
from simlab._protocol.fields import Entry, Field
from simlab._study.spec import Spec


def reads(spec: Spec, written: str) -> bool:
    return is_read(spec.schema, spec.schema.key(written))


def role_in(spec: Spec, role: str) -> str | None:
    """The setting behind a role, if the analysis has it and reads it."""
    name = spec.ruleset.roles.get(role, "")
    return name if name in spec.schema.settings and reads(spec, name) else None


def is_distance(spec: Spec, name: str, setting: Field) -> bool:
    return setting.distance or name == spec.ruleset.roles.get("range")


def entries_for(spec: Spec, name: str | None) -> list[str]:
    """The rows that a key such as attacker.profile may name, if the analysis reads it."""
    setting = spec.schema.settings.get(name or "")
    return spec.entry_names(setting.table) if isinstance(setting, Entry) and reads(spec, name or "") else []
