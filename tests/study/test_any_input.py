"""Any study gives a result or a StudyError, and nothing else."""

import datetime

from hypothesis import given, settings
from hypothesis import strategies as st

import simlab
from simlab._rulesets.registry import BUILT_IN, find_ruleset
from simlab._study.schema import Schema
from tests.study.helpers import FORMAT_1, saved

WORDS = ["", "*", ".", "d6", "2d4", "d3!", "pistol", "grenade", "long", "none", "small arms", "\0", "\ud800"]
KEYS = ["from", "to", "step", "like", "name", "count", "damage", "cover", "die", "metric", "between", "where"]
TOP = ["format", "title", "ruleset", "analysis", "include", "weapons_file", "weapons", "scenario", "rules"]
TOP += ["sweep", "run", "goals", "tune"]
EXTREMES = [10**6, -(10**6), 2**63, 10**400, 0.5, 1e308, float("nan"), float("inf"), None, b"a"]
SCALARS = (
    st.integers(-2, 7)
    | st.booleans()
    | st.sampled_from(WORDS)
    | st.integers(0, len(EXTREMES) - 1).map(EXTREMES.__getitem__)
    | st.just(datetime.date(2000, 1, 1))
)
VALUES = st.recursive(
    SCALARS,
    lambda inner: (
        st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from([*KEYS, *WORDS, 1]), inner, max_size=3)
    ),
    max_leaves=5,
)


def answers_or_refuses(study, **options):
    try:
        frame = simlab.run(study, jobs=1, **options)
    except simlab.StudyError as error:
        assert str(error)
    else:
        rates = frame[frame.attrs["rates"]]
        assert len(frame) and not ((rates < 0) | (rates > 1 + 1e-9)).any(axis=None)


@settings(max_examples=200)
@given(st.dictionaries(st.sampled_from(TOP), VALUES, max_size=2) | VALUES)
def test_any_document(study):
    answers_or_refuses(study)


@st.composite
def studies_with_real_keys(draw):
    ruleset = find_ruleset(draw(st.sampled_from(BUILT_IN)))
    schema = Schema(ruleset, draw(st.sampled_from(list(ruleset.analyses))))
    keys = list(schema.settings)
    for name, table in ruleset.tables.items():
        keys += [
            f"{name}.{entry}.{key}" for entry in list(table.entries)[:1] for key in schema.table_fields(name)
        ]
    study = {"ruleset": ruleset.name, "analysis": schema.analysis, "run": {"max_turns": 3}}
    study["scenario"] = {name: [{}] for name in schema.squads}
    for key in draw(st.lists(st.sampled_from(keys), min_size=1, max_size=2)):
        study.setdefault(draw(st.sampled_from(["scenario", "sweep"])), {})[key] = draw(SCALARS | VALUES)
    return study


@settings(max_examples=200)
@given(studies_with_real_keys(), st.sampled_from(["auto", "montecarlo"]))
def test_any_value_for_a_real_key(study, engine):
    answers_or_refuses(study, engine=engine, trials=8)


TEXT = (FORMAT_1 / "study.toml").read_bytes()


@settings(max_examples=100)
@given(
    st.integers(0, len(TEXT)),
    st.integers(0, 12),
    st.binary(max_size=3) | st.sampled_from(TEXT.splitlines(True)),
)
def test_any_edit_to_a_file(tmp_path_factory, at, cut, inserted):
    folder = tmp_path_factory.getbasetemp() / "edits"
    for name in ("house.toml", "armoury.csv"):
        saved(folder, name, (FORMAT_1 / name).read_bytes())
    answers_or_refuses(saved(folder, "study.toml", TEXT[:at] + inserted + TEXT[at + cut :]))
