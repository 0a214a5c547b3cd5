"""The arguments and options that several commands take."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Annotated

from typer import Argument, BadParameter, Exit, Option

from simlab._analysis.asking import study_document as study_document
from simlab._analysis.results import Results
from simlab._cli.groups import OptionGroup
from simlab._cli.messages import tell_notes
from simlab._engine.scheduling import scheduled
from simlab._errors import StudyError, quoted
from simlab._output.columns import AnyTable, NumberFormat
from simlab._output.files import check_not_code
from simlab._output.tables import FORMATS, chosen_format, write_table
from simlab._protocol.ruleset import Ruleset
from simlab._rulesets.registry import load_plugin
from simlab._study.games import load_game, playing
from simlab._study.spec import Spec
from simlab._study.text_files import about_to_write


def _count(text: str) -> int:
    """A whole number, which may be written 1e6 or 1_000_000."""
    try:
        number = float(text)
    except ValueError:
        number = 0.5
    if not number.is_integer():
        raise BadParameter(f"{quoted(text)} is not a whole number, like 100000 or 1e5")
    return int(number)


StudyFile = Annotated[Path, Argument(metavar="STUDY", help="A study's TOML file.")]
OptionalStudy = Annotated[
    Path | None, Argument(metavar="[STUDY]", help="A study's TOML file. With --game, it may be left out.")
]
RulesetName = Annotated[
    str | None,
    Option("--ruleset", metavar="NAME", help="The game: ruins, unless a --plugin file defines another."),
]
AnalysisName = Annotated[
    str | None, Option("--analysis", metavar="NAME", help="The question, such as check, exchange or ttk.")
]
Includes = Annotated[
    list[Path] | None, Option("--include", metavar="FILE", help="A file of house rules. Repeatable.")
]
Metrics = Annotated[
    list[str] | None, Option("--metric", metavar="NAME", help="Look at this metric only. Repeatable.")
]
Seed = Annotated[int | None, Option("--seed", metavar="N", help="The seed of the random dice.")]


@dataclass
class Plugins(OptionGroup):
    """The files are loaded before the command starts."""

    game: Annotated[
        str | None,
        Option(metavar="FILE", help="A game's file, folder or name. It replaces the one that a study names."),
    ] = None
    plugin: Annotated[
        list[Path] | None,
        Option(metavar="FILE", help="Run this Python file, and use the rulesets it defines. Repeatable."),
    ] = None

    @contextmanager
    def active(self) -> Iterator[None]:
        self._names = [name for path in self.plugin or () for name in load_plugin(path)]
        self._game = None if self.game is None else load_game(self.game)
        with playing(self._game):
            yield

    def check(self, outputs: Sequence[Path]) -> None:
        for path in outputs if self.game is not None else ():
            with about_to_write(path):  # the game, and those that it extends, were read before any guard
                load_game(self.game)

    def ruleset(self, named: str | None) -> str | Ruleset | None:
        """For a command with no study: the game or ruleset named, else the only one that the files define."""
        if self._game:
            if named is not None:
                raise StudyError("--game and --ruleset each choose the game; give one of them")
            return self._game
        if named is None and len(self._names) > 1:
            raise StudyError(f"choose a plug-in's ruleset with --ruleset: {', '.join(self._names)}")
        return next(iter(self._names), None) if named is None else named


@dataclass
class Sampling(OptionGroup):
    """These override a study's [run] table."""

    engine: Annotated[str | None, Option(metavar="NAME", help="auto, exact or montecarlo.")] = None
    trials: Annotated[
        int | None, Option(parser=_count, metavar="N", help="Trials for each sampled row, such as 1e6.")
    ] = None
    seed: Seed = None
    precision: Annotated[
        float | None, Option(metavar="X", help="Sample until each interval's half-width is this small.")
    ] = None

    def applied(self, spec: Spec) -> Spec:
        return spec.with_options(**asdict(self))


@dataclass
class Workers(OptionGroup):
    """Every study that the command runs uses them."""

    jobs: Annotated[int | None, Option(metavar="N", help="Worker processes on this machine.")] = None
    scheduler: Annotated[str | None, Option(metavar="ADDRESS", help="A Dask scheduler to run on.")] = None
    no_resume: Annotated[
        bool, Option("--no-resume", help="Neither save a long run's work nor use what is saved.")
    ] = False

    @contextmanager
    def active(self) -> Iterator[None]:
        ending = None
        with scheduled(self.jobs, self.scheduler, resume=not self.no_resume):
            try:
                yield
            except Exit as chosen:  # a missed goal is still a finished run, with nothing to resume
                ending = chosen
        if ending:
            raise ending


@dataclass
class Output(OptionGroup):
    format: Annotated[
        str | None, Option(metavar="|".join(FORMATS), help="By default, a table or what --out's name says.")
    ] = None
    out: Annotated[Path | None, Option(metavar="FILE", help="Write here, not to standard output.")] = None

    def __post_init__(self) -> None:
        chosen_format(self.format, self.out)  # a slip should not come to light after a long run

    def active(self) -> AbstractContextManager[None]:
        return about_to_write(self.out)

    def check(self, outputs: Sequence[Path]) -> None:
        if self.out:
            check_not_code(self.out)

    @property
    def is_for_reading(self) -> bool:
        """Whether a person gets the output, and not a program."""
        return chosen_format(self.format, self.out) in ("table", "md")

    def keep_apart(self, option: str, path: Path | None) -> None:
        if self.out and path and self.out.resolve() == path.resolve():
            raise StudyError(f"{path}: --out and {option} name the same file; give each its own")

    def table(
        self,
        columns: AnyTable,
        *,
        rates: Collection[str] = (),
        formats: Mapping[str, NumberFormat] | None = None,
    ) -> None:
        write_table(columns, self.format, self.out, rates=rates, formats=formats)

    def results(self, results: Results) -> None:
        """The table, and then its notes on standard error."""
        self.table(results.columns, rates=results.rates)
        tell_notes(results.notes)


def pair(text: str, option: str, example: str) -> tuple[str, str]:
    """The two sides of KEY=VALUE."""
    key, _, value = (part.strip() for part in text.partition("="))
    if not key or not value:
        raise StudyError(f"{option}: {quoted(text)} needs a name, = and a value, as in {option} {example}")
    return key, value
