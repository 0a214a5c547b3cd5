"""What a table says its entries cost."""

from simlab._protocol.names import folded
from simlab._protocol.record import Record
from simlab._protocol.ruleset import Ruleset

COSTS = ("cost", "price")


def price_column(ruleset: Ruleset, table: str) -> str | None:
    """One called cost or price. A cost that the rules read, such as one in action points, is no price."""
    reads = {key for analysis in ruleset.analyses.values() for key in analysis.reads or ()}
    unread = {folded(name): name for name in ruleset.tables[table].fields if f"{table}.{name}" not in reads}
    return next((unread[name] for name in COSTS if name in unread), None)


def cost_of(entry: Record, column: str | None) -> float | None:
    """A cost of 0 is how a game file leaves it out."""
    cost = entry.get(column or "")
    return cost if isinstance(cost, int | float) and not isinstance(cost, bool) and cost > 0 else None
