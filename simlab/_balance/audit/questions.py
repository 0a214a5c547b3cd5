"""Putting questions to a game: its analyses, their metrics and keys, and sweeps of them."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from simlab._analysis.additions import ADDITIONS
from simlab._analysis.asking import has_written_rules
from simlab._analysis.cases import prepare
from simlab._analysis.results import kinds_of
from simlab._analysis.sweeps import each_answer, known_to
from simlab._balance.audit.grids import Grid, swept
from simlab._engine.evaluation import Method
from simlab._errors import StudyError
from simlab._protocol.record import Record
from simlab._rulesets.registry import is_built_in
from simlab._study.audit_plan import ATTACK, CHECK, FIGHT, AuditPlan, Changes, default_file, plan_of
from simlab._study.axes import Axis
from simlab._study.rows import Rows
from simlab._study.schema import Key
from simlab._study.spec import Spec

_FIGHT_TRIALS = 20_000


class Unsupported(Exception):
    """Why a check cannot run on this ruleset or plan."""


class Questions:
    def __init__(self, spec: Spec, plan: AuditPlan | None = None) -> None:
        self.plan = plan or plan_of(spec)
        self.spec, self.ruleset = replace(spec, axes=(), audit={}, tool_tables={}), spec.ruleset
        self.notes: dict[str, None] = {}
        """Those of the results."""
        self.has_own_plan = default_file(self.ruleset) is not None
        self.is_declared = has_written_rules(self.ruleset)
        """Whether it is known which keys its rules read, as for a game file."""
        self._metrics = {spec.schema.analysis: kinds_of(self.spec)}

    def asking(self, analysis: str) -> Spec:
        spec = self.spec.asking(analysis)
        if (self.is_declared and not self.has_own_plan) or (analysis == CHECK) == (
            self.spec.schema.analysis == CHECK
        ):
            return spec
        # A check and an attack may have keys of the same name, such as tn, that mean different things.
        die = self.ruleset.roles.get("die")
        return replace(
            spec, values={k: v for k, v in spec.values.items() if k == die or k.startswith("rules.")}
        )

    def metrics(self, analysis: str) -> Mapping[str, str]:
        if analysis not in self._metrics:
            known = analysis in self.ruleset.analyses
            self._metrics[analysis] = kinds_of(self.asking(analysis)) if known else {}
        return self._metrics[analysis]

    def quick(self, analysis: str, trials: int = _FIGHT_TRIALS) -> Spec:
        """For the many duels that the audit chooses itself, which it samples unless the study says how."""
        spec, method = self.asking(analysis), self.spec.method
        if self.has_own_plan or not self.is_declared or analysis != FIGHT or method.engine == "exact":
            return spec
        return spec.with_options(
            engine="montecarlo", trials=None if method.precision else method.trials or trials
        )

    def sampling(
        self, analysis: str, trials: int, max_turns: int | None = None, *, always: bool = True
    ) -> Spec:
        """For a search: every row has the same luck. Unless `always`, what can be is solved exactly."""
        own = self.spec.method
        method = Method(
            "montecarlo" if always else "auto", trials, own.seed, max_turns or own.max_turns, common=True
        )
        return replace(self.asking(analysis), method=method)

    def need(self, analysis: str, *metrics: str) -> str:
        """The first of these that the analysis measures."""
        if found := next((metric for metric in metrics if metric in self.metrics(analysis)), None):
            return found
        fix = self.ruleset.lacks.get(analysis) or (
            self.is_declared and metrics[0] in ADDITIONS and f"add {ADDITIONS[metrics[0]]}"
        )
        what = f"{analysis} analysis" + f" with the metric {metrics[0]}" * (
            analysis not in self.ruleset.lacks
        )
        raise Unsupported(f"{self.ruleset.name} has no {what}; {fix or 'add one to its plug-in'}")

    def lacking_role(self, role: str) -> str:
        """Why a check cannot run, and what to add."""
        name = self.ruleset.name
        if is_built_in(self.ruleset):
            return f"an attack in {name} has no choice of {role}"
        if not self.is_declared:
            return f"{name} has no {ATTACK} analysis with a {role} role; name its key in the Ruleset's roles"
        if ATTACK in self.ruleset.lacks:
            return f"{name} has no attack; {self.ruleset.lacks[ATTACK]}"
        return f"the attack in {name} reads no key named {role}; add {ADDITIONS[role]}"

    def reads(self, key: str, analysis: str) -> bool:
        """Whether its rules may read a key."""
        asked = self.ruleset.analyses[analysis]
        if asked.reads is not None:
            return key in asked.reads
        return key in asked.scenario or key.partition(".")[0] in ("rules", *self.ruleset.tables)

    def grid(
        self,
        spec: Spec | str,
        axes: Sequence[Axis],
        shape: Sequence[int] | None = None,
        wanted: Sequence[str] = (),
    ) -> Grid:
        spec = self.quick(spec) if isinstance(spec, str) else spec
        try:
            grid = Grid(spec, axes, shape, wanted)
        except StudyError as error:
            is_own_choice = spec.method.common or (self.is_declared and not self.has_own_plan)
            if not is_own_choice or spec.method.engine == "exact":
                raise
            raise Unsupported(f"a case that it tried was refused ({error})") from None
        self.notes |= dict.fromkeys(() if spec.method.common else grid.results.notes)
        return grid

    def accepts(self, analysis: str, rows: Sequence[Changes]) -> list[bool]:
        def screened(some: Sequence[Changes]) -> list[bool]:
            spec = swept(self.asking(analysis), [Axis.linked(some)])
            if screen := spec.analysis._screen:
                return [*map(bool, np.broadcast_to(screen(Rows(spec)), len(some)))]
            prepare(spec)
            return [True] * len(some)

        return each_answer(screened, rows, lambda _: False)

    def known_to(self, analysis: str, changes: Changes) -> dict[Key, Any]:
        return known_to(self.asking(analysis), changes)

    def fits(self, analysis: str, axes: Sequence[Axis]) -> bool:
        """Whether an analysis has every key of these axes."""
        keys = {key: None for axis in axes for key in axis.keys}
        return self.known_to(analysis, keys) == keys

    def case(self, analysis: str, changes: Changes) -> Record:
        """Every setting of one row."""
        record: Record = Rows(self.asking(analysis).with_changes(changes)).record().item(0)
        return record

    def value_of(self, key: Key, analysis: str) -> Any:
        return Rows(self.asking(analysis)).value_of(key).item(0)

    def role(self, name: str, analysis: str = ATTACK) -> Key | None:
        written = self.ruleset.roles.get(name)
        asked = self.ruleset.analyses.get(analysis)
        if not written or not asked or written not in self.asking(analysis).schema.settings:
            return None
        return self.asking(analysis).schema.key(written)
