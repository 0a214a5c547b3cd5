"""`simlab.rulings`."""

from simlab._balance.rulings import rulings as rulings
