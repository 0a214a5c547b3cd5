import pytest

import simlab

# A true figure lies this many standard errors from its estimate about once in 150,000 checks.
SIGMAS = 4.5


def row(analysis, rules=(), weapons=(), engine="exact", run=(), **scenario):
    study = {"analysis": analysis, "scenario": scenario, "rules": dict(rules), "weapons": dict(weapons)}
    return simlab.run(study | {"run": dict(run)}, engine=engine).iloc[0]


def standard_error(sampled, name):
    return (sampled[f"{name}_high"] - sampled[f"{name}_low"]) / (2 * 1.96)


def assert_within_error(sampled, expected):
    for name, value in expected.items():
        allowed = SIGMAS * standard_error(sampled, name)
        assert sampled[name] == pytest.approx(value, abs=allowed, nan_ok=True), name
