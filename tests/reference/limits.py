"""The limits in force."""

from simlab import _limits as limits
from tests.reference.markdown import table


def page():
    every = [limit for limit in vars(limits).values() if isinstance(limit, limits.Limit)]
    yield "# Limits on input"
    yield "[Limits](../limits.md) says how they are counted."
    yield table(("Most", "Of", "To get under it"), [(f"{it.most:,}", it.of, it.remedy) for it in every])
