"""Dice notation: d10, d%, 2d6, 3d6+1, 4d6kh3, 2d20kl1, 4dF, d6! and lists of faces."""

import re
from dataclasses import replace
from functools import lru_cache
from numbers import Integral

from simlab import _limits as limits
from simlab._dice.die import Die
from simlab._errors import StudyError, located, quoted

_NUMBER = "[0-9]{1,30}"
_NOTATION = re.compile(
    rf"(?P<count>{_NUMBER})? ?d(?P<sides>{_NUMBER}|%|f)(?P<explodes>!)?"
    rf"(?: ?k(?P<end>[hl])?(?P<keep>{_NUMBER})?)?(?: ?(?P<sign>[+-]) ?(?P<shift>{_NUMBER}))?"
)
_FACES = re.compile(rf"\[ ?[+-]?{_NUMBER}(?: ?, ?[+-]?{_NUMBER})* ?\]")
_EXAMPLES = "write a die like d10, d%, 2d6, 3d6+1, 4d6kh3, 2d20kl1, 4dF, d6! or [0, 0, 1, 2]"

# A die stops exploding once fewer than one roll in this many would go on.
_EXPLOSION_ODDS = 10**9


def parse_die(written: object) -> Die:
    """The die that a string, a number of sides or a list of faces stands for."""
    if isinstance(written, Die):
        return written
    with located(f"die {quoted(written)}"):
        if isinstance(written, list | tuple):
            return _from_faces(list(written))
        if isinstance(written, Integral) and not isinstance(written, bool):
            return _plain(int(written))
        if isinstance(written, float) and written.is_integer():  # as a spreadsheet holds it
            return _plain(int(written))
        if isinstance(written, str):
            return _from_text(" ".join(written.lower().replace("−", "-").split()))
        raise StudyError(_EXAMPLES)


@lru_cache(maxsize=256)
def _from_text(text: str) -> Die:
    if _FACES.fullmatch(text):
        return _from_faces([int(face) for face in text[1:-1].split(",")])
    if re.fullmatch(_NUMBER, text):
        return _plain(int(text))
    parts = _NOTATION.fullmatch(text)
    if not parts:
        raise StudyError(_EXAMPLES)
    count = int(parts["count"] or 1)
    keep = int(parts["keep"] or 1) if "k" in text else count
    shift = int(parts["sign"] + parts["shift"]) if parts["shift"] else 0
    limits.DICE_COUNT.check(count)
    if parts["explodes"]:
        limits.EXPLODING_DICE.check(count)
    limits.NUMBER.check(abs(shift))
    if count < 1:
        raise StudyError("roll at least one die")
    if not 1 <= keep <= count:
        raise StudyError(f"keep from 1 to {count} of the dice")

    plain = _named(parts["sides"])
    single = _exploding(plain) if parts["explodes"] else plain
    limits.DIE_RESULTS.check(keep * (single.highest - single.lowest) + 1)
    if keep < count:
        rolled = _kept(single, count, keep, parts["end"] or "h")
    else:
        rolled = single if count == 1 else _total(single, count)
    return Die(
        name=rolled.name + (f"{shift:+d}" if shift else ""),
        values=tuple(value + shift for value in rolled.values),
        weights=rolled.weights,
        sides=keep * (plain.sides - 1) + 1,
        note=single.note,
    )


def _named(sides: str) -> Die:
    if sides == "f":
        return replace(Die.with_faces([-1, 0, 1]), name="dF")
    return _plain(100 if sides == "%" else int(sides))


def _plain(sides: int) -> Die:
    if sides < 2:
        raise StudyError("a die needs at least 2 sides")
    limits.DIE_SIDES.check(sides)
    return Die(f"d{sides}", tuple(range(1, sides + 1)), (1,) * sides, sides)


def _from_faces(faces: list[object]) -> Die:
    limits.DIE_SIDES.check(len(faces))
    numbers = [int(face) for face in faces if isinstance(face, Integral) and not isinstance(face, bool)]
    if len(numbers) < len(faces):
        raise StudyError("every face must be a whole number")
    if len(set(numbers)) < 2:
        raise StudyError("a die needs at least 2 different faces")
    limits.NUMBER.check(max(map(abs, numbers)))
    limits.DIE_RESULTS.check(max(numbers) - min(numbers) + 1)
    return Die.with_faces(numbers)


def _total(die: Die, count: int) -> Die:
    limits.POOL_SIZE.check(count * (die.highest - die.lowest + 1))
    return die.times(count)


def _exploding(die: Die) -> Die:
    import icepool

    depth = 1
    while die.sides ** (depth + 1) < _EXPLOSION_ODDS:
        depth += 1
    exploded = icepool.Die(die.values).explode(depth=depth)
    note = (
        f"{die.name}! explodes at most {depth} times; the chance that one die would have gone on, "
        f"{die.sides ** -(depth + 1):.1e}, stays on its highest result."
    )
    return replace(Die.weighted(f"{die.name}!", dict(exploded.items())), note=note)


def _kept(die: Die, count: int, keep: int, end: str) -> Die:
    import icepool

    limits.POOL_SIZE.check(count * len(die.values) * keep)
    if keep > 1:
        limits.KEPT_SIDES.check(len(die.values))  # icepool recurses once per face
    single = icepool.Die(dict(zip(die.values, die.weights, strict=True)))
    kept = single.highest(count, keep) if end == "h" else single.lowest(count, keep)
    return Die.weighted(f"{count}{die.name}k{end}{keep}", dict(kept.items()))
