"""The pieces that a ruleset is built from. docs/plugins.md is their manual."""

from simlab._dice.die import Die
from simlab._dice.notation import parse_die
from simlab._errors import StudyError
from simlab._protocol.builds import Builds, Reading
from simlab._protocol.fields import (
    Boolean,
    Dice,
    Distance,
    Entry,
    Names,
    Number,
    OneOf,
    SomeOf,
    Squad,
    Whole,
    Wholes,
    under,
)
from simlab._protocol.model import Clock, Flag, Mean, Model, Rate
from simlab._protocol.ruleset import API_VERSION, Analysis, Ruleset, Table
from simlab._protocol.stages import DieFor, Several, Stage
from simlab._rules.function import Function
from simlab._study.games import game

__all__ = [
    "API_VERSION",
    "Analysis",
    "Boolean",
    "Builds",
    "Clock",
    "Dice",
    "Die",
    "DieFor",
    "Distance",
    "Entry",
    "Flag",
    "Function",
    "Mean",
    "Model",
    "Names",
    "Number",
    "OneOf",
    "Rate",
    "Reading",
    "Ruleset",
    "Several",
    "SomeOf",
    "Squad",
    "Stage",
    "StudyError",
    "Table",
    "Whole",
    "Wholes",
    "game",
    "parse_die",
    "under",
]
