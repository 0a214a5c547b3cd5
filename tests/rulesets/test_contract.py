"""What every analysis of every ruleset promises: the built-in ones, and the tutorial's."""

from functools import cache
from math import isfinite, sqrt

import numpy as np
import pandas as pd
import pytest
from scipy.stats import binomtest

import simlab
from simlab._analysis.cases import prepare
from simlab._analysis.results import results_of
from simlab._protocol.fields import Boolean, Dice, Entry, OneOf, SomeOf, Squad, Whole, default_of
from simlab._rulesets.checks.declarations import checked
from simlab._rulesets.registry import BUILT_IN, find_ruleset
from simlab._study.loading import load
from simlab._study.writing import written_value
from tests.plugins import TUTORIAL

TRIALS = 4000
# A few hundred comparisons are made, each wrong by chance less than once in 100,000 times.
SIGMAS, UNLIKELY = 4.5, 1e-5


def tutorial():
    namespace = {}
    exec(TUTORIAL, namespace)
    return checked(namespace["RULESET"])


RULESETS = {name: find_ruleset(name) for name in BUILT_IN} | {"d20": tutorial()}
each_ruleset = pytest.mark.parametrize("game", RULESETS)
each_analysis = pytest.mark.parametrize(
    ("game", "analysis"), [(game, analysis) for game in RULESETS for analysis in RULESETS[game].analyses]
)


# With the default single rifle shot, these have nothing to roll.
SCENARIOS = {
    ("centennial", "danger_zone"): {"attacker.bursts": 1, "bystander": 1},
    ("centennial", "grenade"): {"attacker.weapon": "grenade"},
}


def study(game, analysis, **tables):
    scenario, run = SCENARIOS.get((game, analysis), {}), {"trials": TRIALS}
    return {"ruleset": RULESETS[game], "analysis": analysis, "scenario": scenario, "run": run, **tables}


@cache
def answer(game, analysis, engine):
    return results_of(load(study(game, analysis)).with_options(engine=engine))


def model_of(game, analysis):
    return prepare(load(study(game, analysis))).groups[0].model


def engines(game, analysis):
    return ["montecarlo", *(["exact"] if answer(game, analysis, "auto").columns["trials"][0] == 0 else [])]


@each_analysis
def test_defaults_run_and_figures_lie_in_their_intervals(game, analysis):
    if (game, analysis) in SCENARIOS:
        assert len(simlab.run(study(game, analysis, scenario={}))) == 1
    for engine in ("auto", "montecarlo"):
        results = answer(game, analysis, engine)
        row = results.frame().iloc[0]
        assert list(row.index[-2:]) == ["engine", "trials"]
        assert (row.engine, row.trials) in [("montecarlo", TRIALS), ("exact", 0)]
        assert results.kinds
        for name, kind in results.kinds.items():
            if kind in ("rate", "mean") and not np.isnan(row[name]):
                low, value, high = row[[f"{name}_low", name, f"{name}_high"]]
                assert low <= value <= high, name
                assert kind == "mean" or 0 <= low <= high <= 1, name
                assert row.engine != "exact" or low == high, name
                assert row.engine == "exact" or kind == "mean" or low < high, name


@each_analysis
def test_the_engines_agree(game, analysis):
    if "exact" not in engines(game, analysis):
        pytest.skip("only sampled")
    exact, sampled = (answer(game, analysis, engine).frame().iloc[0] for engine in ("auto", "montecarlo"))
    conditional = {
        metric.name for metric in model_of(game, analysis).metrics if getattr(metric, "given", None)
    }
    for name, kind in answer(game, analysis, "auto").kinds.items():
        if kind == "flag":
            assert sampled[name] == exact[name]
        elif kind == "rate" and name not in conditional:
            assert binomtest(round(sampled[name] * TRIALS), TRIALS, exact[name]).pvalue > UNLIKELY, name
        elif kind != "quantile" and isfinite(sampled[name]):
            error = (sampled[f"{name}_high"] - sampled[f"{name}_low"]) / (2 * 1.96)
            assert abs(sampled[name] - exact[name]) <= SIGMAS * error + 1e-12, name


@each_analysis
def test_distributions_sum_to_one_and_agree(game, analysis):
    model = model_of(game, analysis)
    names = [*model.distributions, *(["turns"] if model.until else [])]
    if not names:
        pytest.skip("it has none")
    for name in names:
        cumulative = []
        for engine in engines(game, analysis):
            chances = simlab.distribution(study(game, analysis), name, engine).set_index("value").probability
            assert chances.index.is_unique
            assert (chances > 0).all()
            assert chances.sum() == pytest.approx(1, abs=1e-9)
            cumulative.append(chances)
        steps = pd.concat(cumulative, axis=1).fillna(0).sort_index().cumsum()
        # The Dvoretzky-Kiefer-Wolfowitz bound on a sample's cumulative shares.
        assert (steps.max(axis=1) - steps.min(axis=1)).max() <= sqrt(np.log(2 / UNLIKELY) / (2 * TRIALS))


def variations(game, analysis):
    """Keys of each kind, with a second value to try."""
    ruleset = RULESETS[game]
    for key, setting in load(study(game, analysis)).schema.settings.items():
        if isinstance(setting, Dice) and setting.default:
            yield key, [setting.default, "d6"]
        elif isinstance(setting, Entry) and setting.default:
            others = [name for name in ruleset.tables[setting.table].entries if name != setting.default]
            yield key, [setting.default, others[0]]
        elif isinstance(setting, Whole) and setting.default and setting.default < setting.high:
            yield key, [setting.default, setting.default + 1]


@each_analysis
def test_a_row_is_the_same_alone_or_in_a_sweep(game, analysis):
    for key, values in list(variations(game, analysis))[:2]:
        for engine in engines(game, analysis):
            swept = simlab.run(study(game, analysis, sweep={key: values[::-1]}), engine)
            alone = answer(game, analysis, "auto" if engine == "exact" else engine).frame()
            last = swept.drop(columns=key).tail(1).reset_index(drop=True)
            pd.testing.assert_frame_equal(last, alone, check_exact=engine != "exact", rtol=1e-12, atol=1e-15)
    assert key


@each_analysis
def test_the_seed_alone_decides_the_sample(game, analysis):
    first = answer(game, analysis, "montecarlo").frame()
    assert simlab.run(study(game, analysis), "montecarlo", seed=0).equals(first)
    assert any(not simlab.run(study(game, analysis), "montecarlo", seed=n).equals(first) for n in (1, 2, 3))


@each_analysis
def test_replays_tell_something_and_repeat(game, analysis):
    told = [simlab.replay(study(game, analysis), seed) for seed in range(6)]
    assert simlab.replay(study(game, analysis), 0) == told[0]
    assert len({text.partition("\n")[2] for text in told}) > 1


def every_field(ruleset):
    groups = [ruleset.rules, *(table.fields for table in ruleset.tables.values())]
    groups += [analysis.scenario for analysis in ruleset.analyses.values()]
    groups += [each.members for group in groups for each in group.values() if isinstance(each, Squad)]
    return [(key, setting) for group in groups for key, setting in group.items()]


@each_ruleset
def test_defaults_and_alternatives_parse_and_can_be_written_back(game):
    for key, setting in every_field(RULESETS[game]):
        values = [*setting.alternatives, *([] if setting.default is None else [setting.default])]
        if isinstance(setting, OneOf):
            values += [[name] if isinstance(setting, SomeOf) else name for name in setting.options]
        for parsed in map(setting.parse, values):
            assert setting.parse(written_value(setting, parsed)) == parsed, key


@each_ruleset
def test_a_ruling_has_another_reading(game):
    for key, setting in RULESETS[game].rules.items():
        assert setting.about, key
        if setting.standing == "ruling" and not isinstance(setting, Boolean):
            readings = {*map(setting.parse, [*setting.alternatives, *getattr(setting, "options", ())])}
            assert readings - {default_of(setting)}, key


@each_ruleset
def test_it_passes_the_checks_on_plug_ins_and_every_entry_is_whole(game):
    checked(RULESETS[game])
    for catalog in load({"ruleset": RULESETS[game]}).catalogs.values():
        assert [catalog[name].name for name in catalog.names] == list(catalog.table.entries)
