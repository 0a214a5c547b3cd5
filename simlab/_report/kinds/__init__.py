"""The kinds of section that a plan can have."""

from simlab._report.kinds import (
    audit,
    cards,
    changes,
    edge,
    engines,
    gaps,
    goals,
    ladder,
    lookup,
    port,
    rebalance,
    sheets,
    study,
)

KINDS = {
    "study": study.KIND,
    "ladder": ladder.KIND,
    "audit": audit.KIND,
    "rebalance": rebalance.KIND,
    "verify": goals.VERIFY,
    "tune": goals.TUNE,
    "port": port.KIND,
    "rulings": changes.RULINGS,
    "compare": changes.COMPARE,
    "edge": edge.KIND,
    "engines": engines.KIND,
    "sheets": sheets.KIND,
    "cards": cards.KIND,
    "lookup": lookup.KIND,
    "gaps": gaps.KIND,
}
