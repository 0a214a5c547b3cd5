"""Attempts to prove a sentence false, by a wider random search than the one that it came from.

A `Claim` pairs a sentence with a search. `claims_of` makes those of an audit; a report's are made the same
way, from the searches here. Only `simlab.run` is used to get figures.
"""

import random
import re
import tomllib
from collections.abc import Callable
from itertools import product
from typing import NamedTuple

import numpy as np

import simlab
from simlab._study.writing import written_value

ABSOLUTE = re.compile(
    r"never|always|\bbest\b|no effect|no difference|no rule|cannot|matches or beats|\blead", re.I
)
SLACK = 1e-9


class Claim(NamedTuple):
    sentence: str
    counterexample: Callable[[random.Random], object]
    """Gives something true, such as the case, if it finds one."""


def written(changes):
    return {key.written: written_value(key.field, value) for key, value in changes.items()}


def figures(study, analysis, rows, metric, **run):
    """More is better: a time to kill is turned into kills per turn."""
    frame = simlab.run({**study, "analysis": analysis, "sweep": {"scenario": rows}}, **run)
    values = frame[metric].to_numpy(float)
    return np.nan_to_num(1 / values if metric.startswith("ttk") else values)


class Game(NamedTuple):
    """What a search may vary."""

    study: dict
    spans: dict
    """The values of each key of a case."""
    uses: tuple = (({}, 1),)
    """Each with the turns that an attack takes."""
    measures: tuple = (("exchange", "expected_wounds"), ("exchange", "kill_rate"), ("ttk", "ttk_mean"))
    tries: int = 40

    def cases(self, chance, count):
        return [{key: chance.choice(values) for key, values in self.spans.items()} for _ in range(count)]

    def scores(self, analysis, metric, weapon, pairs):
        rows = [{**case, **use, "attacker.weapon": weapon} for case, (use, _) in pairs]
        return figures(self.study, analysis, rows, metric) / [turns for _, (_, turns) in pairs]


def never_worse(game, better, worse, count=None):
    """Looks for a use of `worse` that no use of `better` matches."""

    def search(chance):
        pairs = [(case, chance.choice(game.uses)) for case in game.cases(chance, count or game.tries)]
        for analysis, metric in game.measures:
            own, other = (game.scores(analysis, metric, weapon, pairs) for weapon in (worse, better))
            for (case, use), score, same_use in zip(pairs, own, other, strict=True):
                every = list(product([case], game.uses))
                if (
                    score > same_use + SLACK
                    and score > game.scores(analysis, metric, better, every).max() + SLACK
                ):
                    return metric, case, use
        return None

    return search


def best_use_is(game, analysis, metric, cells, count=None):
    """Looks for a use that beats a stated score. Each cell is a weapon, a case and that score."""

    def search(chance):
        tried = [(*chance.choice(cells), *chance.choice(game.uses)) for _ in range(count or game.tries)]
        rows = [{**case, **use, "attacker.weapon": weapon} for weapon, case, _, use, _ in tried]
        found = figures(game.study, analysis, rows, metric)
        # A use is picked by sampling, so one that is better by a hair may be passed over.
        return [own for own, score in zip(tried, found, strict=True) if score / own[4] > own[2] + 0.01]

    return search


def _outclassed(game, found, finding):
    rival = next(figure.name for figure in finding.figures if " against " in figure.name).partition(
        " against "
    )[0]
    searches = [never_worse(game, rival, weapon) for weapon in finding.subjects]
    return lambda chance: [own for search in searches if (own := search(chance))]


def _leaders(game, found, finding):
    """No use beats a leader's rivals' stated scores, and no small change of weights undoes a firm lead."""
    context, table = found.context, found.tables["weapons"].set_index("weapon")
    mix = context.plan.situations
    scores = table[[f"in {part.name}" for part in mix]]
    class_of = dict(zip(context.names, context.classes, strict=True))
    cells = [
        (name, written(part.changes), scores.loc[name, f"in {part.name}"])
        for name, part in product(context.names, mix)
        if not any(context.armoury[name][column] for column in context.plan.self_harm.columns)
    ]
    firm = [name for name in finding.subjects if f"{name} may be overtaken" not in finding.text]
    firm = [name for name in firm if [class_of[own] for own in finding.subjects].count(class_of[name]) == 1]

    def search(chance):
        for _ in range(50):
            overall = scores @ np.array([part.weight * chance.uniform(0.9, 1.1) for part in mix])
            for name in firm:
                if overall[[own for own in class_of if class_of[own] == class_of[name]]].idxmax() != name:
                    return name
        return best_use_is(game, *context.measure, cells)(chance)

    return search


def _certain(game, found, finding):
    study = tomllib.loads(finding.study_texts()[0])

    def search(chance):
        rates = simlab.run(study, "montecarlo", 50_000, chance.randrange(1000))["hit_rate"]
        return (rates != finding.figures[0].value).any()

    return search


def _option(game, found, finding):
    (option,) = (own for own in found.context.plan.options if own.name in finding.subjects)
    sign = 1 if finding.kind == "always pays" else -1

    def search(chance):
        cases = [{**written(option.scenario), "range": chance.randint(6, 150)} for _ in range(3)]
        rows = [{**case, **written(side)} for case in cases for side in (option.use, option.instead_of)]
        used, unused = (
            figures(game.study, option.analysis, rows, option.metric, trials=10_000).reshape(-1, 2).T
        )
        return (sign * (used - unused) < -0.02).any()

    return search


def _builds(game, found, finding):
    """Under other balances of fights and checks, the best build has each dominant choice, and no trap."""
    table = found.tables["builds"]

    def search(chance):
        if finding.kind == "spread":
            return table["score"].max() > finding.figures[0].value + SLACK
        for share in (chance.uniform(0.4, 0.6) for _ in range(20)):
            best = table["build"][(share * table["in_fights"] + (1 - share) * table["in_checks"]).idxmax()]
            if any(
                (choice in best.split(", ")) != (finding.kind == "dominant") for choice in finding.subjects
            ):
                return share, best
        return None

    return search


def _no_effect(game, found, finding):
    study = tomllib.loads(finding.study_texts()[0])
    sweep = study["sweep"]

    def search(chance):
        cases = [{k: v for k, v in case.items() if k not in str(sweep)} for case in game.cases(chance, 20)]
        frame = simlab.run({**study, "sweep": {"scenario_9": cases, **sweep}})
        own = frame[frame.attrs["rates"]].to_numpy()
        return not np.allclose(own[::2], own[1::2], equal_nan=True)

    return search


def _shown_by_its_study(game, found, finding):
    """It says that something happens, which one row proves."""

    def search(chance):
        frame = simlab.run(tomllib.loads(finding.study_texts()[0]), seed=chance.randrange(1000))
        read = [(figure, frame[figure.terms[0].metric][figure.terms[0].row]) for figure in finding.figures]
        return [it.name for it, value in read if abs(value - it.value) > 3 * (it.high - it.value) + SLACK]

    return search


_SEARCHES = {
    "outclassed": _outclassed,
    "leaders": _leaders,
    **dict.fromkeys(("cannot hit", "cannot miss"), _certain),
    **dict.fromkeys(("always pays", "never pays"), _option),
    **dict.fromkeys(("dominant", "trap", "spread"), _builds),
    **dict.fromkeys(("unread", "idle"), _no_effect),
    **dict.fromkeys(("loophole", "slow kills", "useless"), _shown_by_its_study),
}


def claims_of(game, found):
    """A finding that speaks in absolutes and has no search here is an error."""
    bold = [finding for finding in found.findings if ABSOLUTE.search(finding.lead)]
    return [Claim(finding.lead, _SEARCHES[finding.kind](game, found, finding)) for finding in bold]


def refuted(claims, seed=7):
    found = {claim.sentence: claim.counterexample(random.Random(seed)) for claim in claims}
    return {sentence: case for sentence, case in found.items() if case}
