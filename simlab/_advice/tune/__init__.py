"""`simlab.tune`."""

from simlab._balance.tuning.api import tune as tune
