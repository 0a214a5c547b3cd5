"""A ruleset: its settings, its tables and its analyses."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import KW_ONLY, dataclass, field
from pathlib import Path
from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from simlab._protocol.builds import Builds
from simlab._protocol.fields import Field
from simlab._protocol.model import Model
from simlab._protocol.record import Record

API_VERSION = 1


class Columns(Protocol):
    """A whole sweep. Each column has one axis per sweep axis, of length 1 where it does not vary."""

    def __getitem__(self, key: str) -> NDArray[Any]:
        """One dotted key: whole numbers and booleans as such, anything else as objects."""

    def record(self, prefix: str = "") -> NDArray[np.object_]:
        """Every key under `prefix`, as nested records."""


@dataclass(frozen=True)
class Batch:
    """A sweep as the engines take it. Rows with equal, hashable `setup` share one model.

    `start` holds the whole-number and boolean columns that each row adds to that model's start state.
    """

    setup: NDArray[np.object_]
    start: Mapping[str, NDArray[Any]] = field(default_factory=dict)


@dataclass(frozen=True)
class Analysis:
    """One question that a ruleset answers.

    `model` gets a record of one row's settings: the `scenario` keys, `rules`, and `max_turns`. An
    analysis that wants large sweeps solved together gives `batch`; `model` then gets each `Batch.setup`.
    """

    scenario: Mapping[str, Field]
    model: Callable[[Any], Model]
    _: KW_ONLY
    about: str = ""
    batch: Callable[[Columns], Batch] | None = None
    reads: frozenset[str] | None = None
    """If known, all that its rules mention: scenario keys, "rules.NAME", "SQUAD.STAT", "TABLE.COLUMN"."""
    turn: str = "turn"
    """What one step of its clock is called, in the singular: "turn", "phase", "round"."""
    notes: tuple[str, ...] = ()
    """What a reader of its results should be told about its rules."""
    _screen: Callable[[Columns], NDArray[np.bool_]] | None = None
    """Marks the rows that can start, far sooner than building their models would."""


@dataclass(frozen=True)
class Table:
    """Named rows, such as weapons, that a study or a sheet can change or add to."""

    fields: Mapping[str, Field]
    entries: Mapping[str, Mapping[str, Any]]
    _: KW_ONLY
    noun: str = "weapon"
    synonyms: Mapping[str, str] = field(default_factory=dict)
    standings: Mapping[str, str] = field(default_factory=dict)
    """The standing of built-in figures that are not "stated", by "ENTRY.FIELD" ("*" for any)."""
    finish: Callable[[dict[str, Any], Callable[[str], Record]], dict[str, Any]] | None = None
    """Checks the values given for one row and may add to them, before defaults. It can look up others."""


class Resource(NamedTuple):
    """Something that a fighter spends, for which best play can be worked out."""

    policy: str
    """The fighter's key that says when."""
    situation: tuple[str, ...]
    """What best play's decisions can be listed by."""


@dataclass(frozen=True)
class Ruleset:
    name: str
    analyses: Mapping[str, Analysis]
    _: KW_ONLY
    about: str = ""
    rules: Mapping[str, Field] = field(default_factory=dict)
    tables: Mapping[str, Table] = field(default_factory=dict)
    roles: Mapping[str, str] = field(default_factory=dict)
    """The scenario keys behind "weapon", "range", "cover" and "die", for tools that know no game."""
    unit: str = "metres"
    """What distances are measured in."""
    folder: Path | None = None
    """Where the ruleset keeps its default `report.toml` and `audit.toml`, if it has them."""
    range_edges: Callable[[Record], Iterable[float]] | None = None
    """From an exchange's settings: every distance in metres at which the attack changes. For the audit."""
    builds: Builds | None = None
    api_version: int = API_VERSION
    lacks: Mapping[str, str] = field(default_factory=dict)
    """For each standard analysis that it does not offer, what its designer would add to get it."""
    file: Path | None = None
    """The game file that it was read from."""
    like: str = ""
    """The built-in game that it is a version of. Its plans serve, and so do studies written for it."""
    resources: Mapping[str, Resource] = field(default_factory=dict)


def each(function: Callable[..., Any], *columns: Any) -> NDArray[np.object_]:
    """Call a plain function once for each combination of the columns' values."""
    arrays = [np.asarray(column) for column in columns]
    shapes = {array.shape for array in arrays}
    shape = np.broadcast_shapes(*shapes) if len(shapes) > 1 else shapes.pop()
    flat = [(it if it.shape == shape else np.broadcast_to(it, shape)).ravel().tolist() for it in arrays]
    return np.fromiter(map(function, *flat), object, count=len(flat[0])).reshape(shape)
