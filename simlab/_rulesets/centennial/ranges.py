"""Range bands."""

from simlab._errors import StudyError
from simlab._protocol.record import Record

SHORT, MEDIUM, LONG, EXTREME = range(4)


def band_of(distance: float, reach: float, rules: Record) -> int | None:
    """The band of a weapon whose range is `reach`; None beyond extreme."""
    if list(rules.band_ends) != sorted(rules.band_ends):
        raise StudyError(f"rules.band_ends: {list(rules.band_ends)} is out of order; start with short")
    return next((band for band, end in enumerate(rules.band_ends) if distance <= end * reach), None)
