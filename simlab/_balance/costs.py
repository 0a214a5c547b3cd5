"""What a table says its entries cost."""

from simlab._protocol.names import folded
from simlab._protocol.record import Record

COSTS = ("cost", "price")


def cost_of(entry: Record) -> float | None:
    """From a column called cost or price. A cost of 0 is how a game file leaves it out."""
    cells = (value for column, value in entry.items() if folded(column) in COSTS)
    return next((value for value in cells if type(value) in (int, float) and value > 0), None)
