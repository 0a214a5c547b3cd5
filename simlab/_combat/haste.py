"""Keeping CPython's own bookkeeping out of the way while a graph is built."""

import gc
from collections.abc import Callable
from typing import TypeVar

Found = TypeVar("Found")
# Just over half a megabyte of slots, which the interpreter rounds up to a whole one.
_SLOTS = 70_000


def in_haste(work: Callable[[], Found]) -> Found:
    """A graph is many small objects, and searching them for garbage would add a third to the time.

    CPython also keeps frames in blocks of 16 kB, and maps a new one each time that a call crosses the end
    of the last. Following a rule does that all the time. Below one huge frame, the rest fit in its block.
    """
    was_collecting = gc.isenabled()
    gc.disable()
    try:
        return work()
    finally:
        if was_collecting:
            gc.enable()


in_haste.__code__ = in_haste.__code__.replace(co_stacksize=_SLOTS)
