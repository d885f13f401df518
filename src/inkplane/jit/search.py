"""Binary search in a kernel."""

from typing import Any

from inkplane.jit import inlined


@inlined
def count_below(ascending: Any, value: int) -> int:
    """Give how many entries of a sorted vector are less than the value."""
    low, high = 0, len(ascending)
    while low < high:
        middle = (low + high) // 2
        low, high = (middle + 1, high) if ascending[middle] < value else (low, middle)
    return low
