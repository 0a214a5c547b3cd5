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
    if _is_plain(mask):
        return value if mask else 0
    if never(value):
        return 0
    if type(value) is int and not -128 <= value <= 127:
        return as_number(mask) * np.min_scalar_type(-abs(value) - 1).type(value)
    return as_number(mask) * as_number(value)


def either(mask: Column, yes: Column, no: Column) -> Column:
    """The number `yes` where `mask` holds, and `no` elsewhere."""
    if _is_plain(mask):
        return yes if mask else no
    if _is_plain(yes) and _is_plain(no):
        return yes if yes == no else when(mask, yes) + when(~mask, no)
    return no + when(mask, yes - no)


def all_of(*masks: Column) -> Column:
    if any(map(never, masks)):
        return False
    return _combined(np.bitwise_and, masks, True)


def any_of(*masks: Column) -> Column:
    if any(_is_plain(mask) and mask for mask in masks):
        return True
    return _combined(np.bitwise_or, masks, False)


def _combined(operation: np.ufunc, masks: tuple[Column, ...], neutral: bool) -> Column:
    arrays = [mask for mask in masks if isinstance(mask, np.ndarray)]
    if len(arrays) < 2:
        return arrays[0] if arrays else neutral
    # As bytes, since NumPy's boolean loops are very slow on a [row, 1] column that they must broadcast.
    return reduce(operation, [mask.astype(bool, copy=False).view(np.int8) for mask in arrays]).view(bool)


def not_(mask: Column) -> Column:
    return not mask if _is_plain(mask) else ~mask


def greater(*numbers: Column) -> Column:
    return _extreme(max, np.maximum, numbers)


def lesser(*numbers: Column) -> Column:
    return _extreme(min, np.minimum, numbers)


def _extreme(plain: Any, operation: np.ufunc, numbers: tuple[Column, ...]) -> Column:
    arrays = [number for number in numbers if not _is_plain(number)]
    limits = [number for number in numbers if _is_plain(number)]
    if not arrays:
        return plain(limits)
    result = reduce(operation, arrays)
    if not limits:
        return result
    limit = plain(limits)
    kind = np.promote_types(result.dtype, np.min_scalar_type(-abs(limit) - 1))
    # NumPy's fast loops for these need two whole arrays.
    return operation(result, np.full(result.shape[-1:], limit, kind))
