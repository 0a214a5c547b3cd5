"""The one scale that shades cells, in tables and heat maps. It darkens steadily, so greyscale keeps it."""

LIGHT_TEXT_FROM = 0.755  # where white text starts to stand out more than black
_LIGHTEST = (0.96, 0.975, 0.985)
_MIDDLE = (0.56, 0.73, 0.85)
_DARKEST = (0.05, 0.24, 0.42)


def shade(share: float) -> tuple[float, ...]:
    """Red, green and blue for a share from 0 to 1."""
    start, end, along = (_LIGHTEST, _MIDDLE, 2 * share) if share < 0.5 else (_MIDDLE, _DARKEST, 2 * share - 1)
    return tuple(one + (other - one) * along for one, other in zip(start, end, strict=True))
