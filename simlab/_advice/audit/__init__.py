"""`simlab.audit`."""

from simlab._balance.audit import audit as audit
