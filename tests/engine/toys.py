"""Small models whose answers can be worked out by hand, and a way to put them to the engines."""

import simlab
from simlab.plugin import Analysis, Clock, Mean, Model, Ruleset, Stage, Whole, parse_die

D2, D4, D6, D20 = map(parse_die, ("d2", "d4", "d6", "d20"))


def study_of(model, sweep=None, **run):
    """`model` is a Model, or a function that makes one from the swept number `n`."""
    make = model if callable(model) else lambda n: model
    ruleset = Ruleset("toy", {"toy": Analysis({"n": Whole(0)}, lambda settings: make(settings.n))})
    return {"ruleset": ruleset, "analysis": "toy", "sweep": {"n": sweep or [0]}, "run": run}


def row_of(model, **run):
    return simlab.run(study_of(model, **run)).iloc[0]


def one_roll(die, *metrics):
    """The metrics see the roll as `face`."""
    return Model([Stage("roll", lambda state, face: {"face": face}, {"face": die})], metrics)


def mean_of(die, measure):
    return one_roll(die, Mean("mean", lambda state: measure(state["face"])))


def until_hit(die, needs, clock=Clock.TIME_TO_KILL, hits=1):
    """Roll once a turn, until `hits` rolls have been `needs` or more."""
    roll = Stage("roll", lambda state, face: {"hits": state["hits"] + (face >= needs)}, {"face": die})
    return Model([roll], [clock], {"hits": 0}, until=lambda state: state["hits"] >= hits)
