"""Arithmetic on columns that stays in their narrow type, and skips what a constant makes needless.

Masks are multiplied in: `np.where` and fancy indexing are many times slower on small integers.
"""

from typing import Any

import numpy as np

from simlab._protocol.stages import Column


def never(column: Column) -> bool:
    """Whether a column is a plain 0 or False, so that work on it can be left out."""
    return not isinstance(column, np.ndarray) and not column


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
    if not isinstance(mask, np.ndarray):
        return yes if mask else no
    if not isinstance(yes, np.ndarray) and not isinstance(no, np.ndarray):
        if yes == no:
            return yes
        if type(yes) is int or type(no) is int:  # these have no type that could hold their difference
            return when(mask, yes) + when(~mask, no)
    return no + when(mask, yes - no)


def all_of(*masks: Column) -> Column:
    return _combined(np.bitwise_and, masks, True)


def any_of(*masks: Column) -> Column:
    return _combined(np.bitwise_or, masks, False)


def _combined(operation: np.ufunc, masks: tuple[Column, ...], neutral: bool) -> Column:
    result: Column = neutral
    for mask in masks:
        if not isinstance(mask, np.ndarray):
            if bool(mask) != neutral:
                return not neutral
        elif result is neutral:
            result = mask
        else:  # as bytes: NumPy's boolean loops are very slow on a [row, 1] column that they must broadcast
            result = operation(_as_bytes(result), _as_bytes(mask)).view(bool)
    return result


def _as_bytes(mask: Column) -> Column:
    return mask.astype(bool, copy=False).view(np.int8)


def not_(mask: Column) -> Column:
    return ~mask if isinstance(mask, np.ndarray) else not mask


def greater(*numbers: Column, reuse: bool = False) -> Column:
    """With `reuse`, the first is a whole array that nothing else holds, and is overwritten to save time."""
    return _extreme(max, np.maximum, numbers, reuse)


def lesser(*numbers: Column, reuse: bool = False) -> Column:
    return _extreme(min, np.minimum, numbers, reuse)


def _extreme(plain: Any, operation: np.ufunc, numbers: tuple[Column, ...], reuse: bool) -> Column:
    arrays = [number for number in numbers if isinstance(number, np.ndarray)]
    limits = [number for number in numbers if not isinstance(number, np.ndarray)]
    if not arrays:
        return plain(limits)
    result = arrays[0]
    if limits:
        limit = plain(limits)
        kind = np.promote_types(result.dtype, np.min_scalar_type(-abs(limit) - 1))
        arrays.append(np.full(result.shape[-1:], limit, kind))  # NumPy's fast loops need two whole arrays
    for other in arrays[1:]:
        result = operation(result, other, out=result if reuse else None)
    return result
