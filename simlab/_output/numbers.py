"""Numbers and column names, worded for people.

Each `format_*` takes a value and, if it was sampled, the ends of its interval. The interval decides how many
digits are shown; `interval=True` also prints it, as the distance to its further end.
"""

import math
import re
from collections.abc import Collection
from decimal import ROUND_CEILING, ROUND_HALF_UP, Context, Decimal

MISSING = "n/a"
_MINUS = "−"
_RATE_ENDINGS = ("_rate", "_wins", "_dies")
_RATE_NAMES = frozenset({"both_dead", "unfinished", "never_killed", "chance", "wanted", "probability"})
_WORDS = {"tn": "TN", "ttk": "turns to kill,", "p90": "90th percentile"}
# Only these count an analysis's own steps. A rule such as stun_turns means what the game means by a turn.
_CLOCK_METRIC = re.compile(r"(ttk|turns)_(mean|median|p90)(_low|_high)?")
_WIDE = Context(prec=400)  # holds every digit of the largest float


def is_rate(column: str, rates: Collection[str] = ()) -> bool:
    """Whether a column holds chances from 0 to 1. `rates` names further columns that do."""
    return column in rates or column in _RATE_NAMES or column.endswith(_RATE_ENDINGS)


def format_rate(
    value: float,
    low: float | None = None,
    high: float | None = None,
    *,
    interval: bool = False,
    decimals: int = 1,
) -> str:
    """A chance as a percentage. Only a certainty is "100%" or "0%"; what is close is ">99.9%" or "<0.1%"."""
    if not math.isfinite(value):
        return _in_words(value)
    margin = 100 * _margin(value, low, high)
    if not margin and value in (0, 1):
        return f"{abs(value):.0%}"
    places = _places(margin, decimals)
    shown = _rounded(100 * value, places)
    if shown in (0, 100):
        gap = _rounded(100 * abs(value - int(shown) / 100) + margin, places, ROUND_CEILING)
        gap = max(gap, Decimal(1).scaleb(-places))
        return f">{100 - gap}%" if shown else f"<{gap}%"
    return f"{shown}%{_plus_minus(margin, places, interval)}"


def format_mean(
    value: float,
    low: float | None = None,
    high: float | None = None,
    *,
    interval: bool = False,
    decimals: int = 2,
) -> str:
    """An average. One that is unknown but has a lower bound reads "at least ..."."""
    if math.isnan(value) and low is not None and 0 < low < math.inf:
        return f"at least {math.floor(low):,}"
    if not math.isfinite(value):
        return _in_words(value)
    margin = _margin(value, low, high)
    if value == 0 and not margin:
        return "0"
    places = _places(margin, 0 if abs(value) >= 1000 else decimals)
    shown = _rounded(value, places)
    if shown == 0 and value >= 0 and math.isfinite(margin):
        return f"<{max(_rounded(value + margin, places, ROUND_CEILING), Decimal(1).scaleb(-places))}"
    return f"{shown or abs(shown):,}".replace("-", _MINUS) + _plus_minus(margin, places, interval)


def format_turns(
    value: float, low: float | None = None, high: float | None = None, *, interval: bool = False
) -> str:
    """A count of turns, such as a median: "never" if infinite, and no decimals if whole."""
    if value == math.inf:
        return "never"
    whole = float(value).is_integer() and not _margin(value, low, high)
    return format_mean(value, low, high, interval=interval, decimals=0 if whole else 1)


def format_difference(
    value: float,
    low: float | None = None,
    high: float | None = None,
    *,
    interval: bool = False,
    rate: bool = False,
) -> str:
    """A change, with its sign. A change in a rate is in percentage points."""
    if not math.isfinite(value):
        return _in_words(value)
    scale, unit = (100, " pts") if rate else (1, "")
    margin = scale * _margin(value, low, high)
    if value == 0 and not margin:
        return "0"
    places = _places(margin, 1 if rate else 2)
    sign = _MINUS if value < 0 else "+" if value > 0 else ""
    return f"{sign}{_rounded(scale * abs(value), places):,}{_plus_minus(margin, places, interval)}{unit}"


def format_number(value: float) -> str:
    """A number that was given rather than computed, such as a range: every digit, and no ".0"."""
    if not math.isfinite(value):
        return _in_words(value)
    return f"{value:.12g}" if abs(value) < 10_000 else f"{value:,.15g}"


def format_signed(value: float) -> str:
    """A modifier, which always has its sign."""
    return (_MINUS if value < 0 else "+") + format_number(abs(value))


def plural(noun: str) -> str:
    if re.search("[^aeiou]y$", noun):
        return noun[:-1] + "ies"
    return noun + ("es" if noun == "go" or noun.endswith(("s", "x", "ch", "sh")) else "s")


def label(column: str, among: Collection[str] = (), turn: str = "turn") -> str:
    """A heading for a column: "attacker.weapon" is "Weapon", unless another in `among` ends the same way.

    `turn` is what the analysis calls one step of its clock.
    """
    parts = column.split(".")
    if not all(part.replace(" ", "_").replace("-", "_").isidentifier() for part in parts):
        return column
    if len(parts) == 1 and any(letter.isdigit() for letter in column[:2]):
        return column  # a die, as in a table with one column for each
    shared = any(other != column and other.rpartition(".")[2] == parts[-1] for other in among)
    kept = parts[-2:] if shared or len(parts) > 2 else parts[-1:]
    text = " ".join(_WORDS.get(word, word) for word in "_".join(kept).split("_")).rstrip(",")
    if _CLOCK_METRIC.fullmatch(column):
        text = text.replace("turns", plural(turn))
    return text[:1].upper() + text[1:]


def _in_words(value: float) -> str:
    return MISSING if math.isnan(value) else "infinite" if value > 0 else "minus infinite"


def _margin(value: float, low: float | None, high: float | None) -> float:
    if low is None or high is None or not low < high:
        return 0.0
    return max(value - low, high - value)


def _places(margin: float, most: int) -> int:
    """Decimals down to the margin's first significant digit."""
    if not margin > 0:
        return most
    # The nudge keeps a margin that float noise has put just under a power of ten from earning a digit.
    return min(most, max(0, -math.floor(math.log10(min(margin, 1)) + 1e-9)))


def _rounded(value: float, places: int, rounding: str = ROUND_HALF_UP) -> Decimal:
    # Twelve digits shed float noise, so that 86.25 goes up however it was summed.
    return Decimal(f"{value:.12g}").quantize(Decimal(1).scaleb(-places), rounding, _WIDE)


def _plus_minus(margin: float, places: int, wanted: bool) -> str:
    if not wanted or not margin:
        return ""
    return f" ±{_rounded(margin, places, ROUND_CEILING):,}" if math.isfinite(margin) else " (no bound)"
