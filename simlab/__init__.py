"""Balance analysis for tabletop game designers."""

from importlib import import_module as _import_module
from typing import TYPE_CHECKING, Any

from simlab._errors import StudyError as StudyError
from simlab._version import __version__ as __version__

if TYPE_CHECKING:
    from simlab import plot as plot
    from simlab import plugin as plugin
    from simlab._advice.audit import audit as audit
    from simlab._advice.compare import compare as compare
    from simlab._advice.encounters import encounters as encounters
    from simlab._advice.ladder import convert_tn as convert_tn
    from simlab._advice.ladder import target_numbers as target_numbers
    from simlab._advice.port import port as port
    from simlab._advice.price import price as price
    from simlab._advice.rebalance import rebalance as rebalance
    from simlab._advice.rulings import rulings as rulings
    from simlab._advice.tune import tune as tune
    from simlab._advice.verify import verify as verify
    from simlab._analysis.api import distribution as distribution
    from simlab._analysis.api import run as run
    from simlab._analysis.dice_odds import dice as dice
    from simlab._analysis.replay import replay as replay
    from simlab._book.api import book as book
    from simlab._lab.api import workbench as workbench
    from simlab._output.readable import readable as readable
    from simlab._report.api import report as report
    from simlab._rulesets.registry import load_plugin as load_plugin
    from simlab._study.loading import Study as Study

# Each name is imported on first use, so that a quick command loads only what it needs.
_HOMES = {
    "Study": "_study.loading",
    "audit": "_advice.audit",
    "book": "_book.api",
    "compare": "_advice.compare",
    "convert_tn": "_advice.ladder",
    "dice": "_analysis.dice_odds",
    "distribution": "_analysis.api",
    "encounters": "_advice.encounters",
    "load_plugin": "_rulesets.registry",
    "port": "_advice.port",
    "price": "_advice.price",
    "readable": "_output.readable",
    "rebalance": "_advice.rebalance",
    "replay": "_analysis.replay",
    "report": "_report.api",
    "rulings": "_advice.rulings",
    "run": "_analysis.api",
    "target_numbers": "_advice.ladder",
    "tune": "_advice.tune",
    "verify": "_advice.verify",
    "workbench": "_lab.api",
}
_MODULES = ("plot", "plugin", "tactics")

__all__ = ["StudyError", *_HOMES]


def __getattr__(name: str) -> Any:
    if name in _MODULES:
        return _import_module(f"simlab.{name}")
    if name in _HOMES:
        return getattr(_import_module(f"simlab.{_HOMES[name]}"), name)
    raise AttributeError(f"module 'simlab' has no attribute {name!r}")


def __dir__() -> list[str]:
    return sorted([*__all__, *_MODULES, "__version__"])
