"""`simlab.port`."""

from simlab._balance.porting.api import port as port
