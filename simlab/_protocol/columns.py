"""Arithmetic on columns that stays in their narrow type, and skips what a constant makes needless.

Masks are multiplied in: `np.where` and fancy indexing are many times slower on small integers.
"""

from functools import reduce
from typing import Any

import numpy as np

from simlab._protocol.stages import Column


def never(column: Column) -> bool:
    """Whether a column is a plain 0 or False, so that work on it can be left out."""
    return not isinstance(column, np.ndarray) and not column


def _is_plain(column: Column) -> bool:
    return not isinstance(column, np.ndarray)


def as_number(mask: Column) -> Column:
    """A mask as 0 or 1. NumPy would otherwise convert it anew in each operation."""
    return mask.view(np.int8) if isinstance(mask, np.ndarray) and mask.dtype == bool else mask


def when(mask: Column, value: Column) -> Column:
    """`value` where `mask` holds, and 0 elsewhere."""
    if not isinstance(mask, np.ndarray):
        return value if mask else 0
    if isinstance(value, np.ndarray):
        return as_number(mask) * as_number(value)
    if not value:
        return 0
    if type(value) is int and not -128 <= value <= 127:
        return as_number(mask) * np.min_scalar_type(-abs(value) - 1).type(value)
    return as_number(mask) * value


def either(mask: Column, yes: Column, no: Column) -> Column:
    """The number `yes` where `mask` holds, and `no` elsewhere."""
    if _is_plain(mask):
        return yes if mask else no
    if _is_plain(yes) and _is_plain(no):
        return yes if yes == no else when(mask, yes) + when(~mask, no)
    return no + when(mask, yes - no)


def all_of(*masks: Column) -> Column:
    return _combined(np.logical_and, np.bitwise_and, masks, True)


def any_of(*masks: Column) -> Column:
    return _combined(np.logical_or, np.bitwise_or, masks, False)


def _combined(logical: np.ufunc, operation: np.ufunc, masks: tuple[Column, ...], neutral: bool) -> Column:
    # A fight calls this hundreds of times a turn, so it makes one pass and few calls.
    arrays, flat = [], True
    for mask in masks:
        if isinstance(mask, np.ndarray):
            arrays.append(mask)
            flat = flat and mask.ndim == 1 and mask.shape == arrays[0].shape
        elif bool(mask) is not neutral:
            return not neutral
    if len(arrays) < 2:
        return arrays[0] if arrays else neutral
    if flat:
        return reduce(logical, arrays)
    # As bytes, since NumPy's boolean loops are very slow on a [row, 1] column that they must broadcast.
    return reduce(operation, [mask.astype(bool, copy=False).view(np.int8) for mask in arrays]).view(bool)


def not_(mask: Column) -> Column:
    return ~mask if isinstance(mask, np.ndarray) else not mask


def greater(*numbers: Column) -> Column:
    return _extreme(max, np.maximum, numbers)


def lesser(*numbers: Column) -> Column:
    return _extreme(min, np.minimum, numbers)


def _extreme(plain: Any, operation: np.ufunc, numbers: tuple[Column, ...]) -> Column:
    arrays: list[Column] = []
    limits: list[Column] = []
    for number in numbers:
        (arrays if isinstance(number, np.ndarray) else limits).append(number)
    if not arrays:
        return plain(limits)
    result = reduce(operation, arrays)
    if not limits:
        return result
    limit = plain(limits)
    kind = result.dtype
    if kind.kind != "i" or not -128 < limit <= 127:
        kind = np.promote_types(kind, np.min_scalar_type(-abs(limit) - 1))
    # NumPy's fast loops for these need two whole arrays.
    bound = np.empty(result.shape[-1:], kind)
    bound.fill(limit)
    return operation(result, bound)
