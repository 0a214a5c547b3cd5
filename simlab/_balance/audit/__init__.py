"""The figures of an audit: a module for each check. It knows no game: see `AuditPlan` and `Ruleset`."""
