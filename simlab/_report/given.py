"""The settings that a section's figures rest on, in a sentence."""

from collections import defaultdict

from simlab._document.model import Paragraph
from simlab._output.cells import cell_text, is_number
from simlab._output.distances import format_distance
from simlab._output.prose import capital, listed
from simlab._protocol.fields import OneOf, Squad
from simlab._report.declared import is_distance, reads
from simlab._report.words import Words
from simlab._study.rows import Rows
from simlab._study.spec import Spec

_MOST_SETTINGS = 16


def given(spec: Spec, words: Words) -> list[Paragraph]:
    """Each scenario key that the rules read, and that has one value in every row."""
    rows, swept = Rows(spec), {key.setting for key in spec.swept_keys}
    owners: dict[str, list[str]] = defaultdict(list)
    for name, setting in spec.analysis.scenario.items():
        is_swept = not swept.isdisjoint((name, setting.preset, setting.follows))
        if is_swept or isinstance(setting, Squad) or not reads(spec, name):
            continue
        value: object = rows.shown(spec.schema.key(name)).flat[0]
        if value is None or value is False or (isinstance(setting, OneOf) and value == "neither"):
            continue
        text = cell_text(value)
        if is_number(value) and is_distance(spec, name, setting):
            text = format_distance(text, words.unit)
        owners[name.rpartition(".")[0]].append(f"{words.lower(name)} {text}")
    if "attacker" in owners and owners["attacker"] == owners.get("defender"):
        owners["each fighter"] = owners.pop("attacker")
        del owners["defender"]
    told = [f"{capital(owner or 'scene')}: {listed(own, _MOST_SETTINGS)}." for owner, own in owners.items()]
    return [Paragraph(" ".join(told))] if told else []
