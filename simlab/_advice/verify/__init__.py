"""`simlab.verify`."""

from simlab._balance.verify import verify as verify
