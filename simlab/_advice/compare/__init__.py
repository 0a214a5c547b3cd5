"""`simlab.compare`."""

from simlab._balance.compare import compare as compare
