"""Scratch's values and arithmetic, which are JavaScript's: anything is a number, and nothing raises."""

import math
import re
from typing import Any

_DECIMAL = re.compile(r"[+-]?(Infinity|(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?)", re.ASCII)
_PREFIXED = re.compile(r"0([xX][0-9a-fA-F]+|[oO][0-7]+|[bB][01]+)")


def to_number(value: Any) -> float:
    """Give any value as Scratch reads it as a number. What is not one, NaN included, is 0."""
    if isinstance(value, str):
        text = value.strip()
        value = int(text, 0) if _PREFIXED.fullmatch(text) else text if _DECIMAL.fullmatch(text) else 0
    try:
        number = float(value)
    except OverflowError:
        return math.inf if value > 0 else -math.inf
    except (TypeError, ValueError):
        return 0.0
    return number if number == number else 0.0


def floor(value: float) -> float:
    """Round down as JavaScript does: the result is a float, and infinity and NaN stay."""
    return float(math.floor(value)) if math.isfinite(value) else value


def round_half_up(value: float) -> float:
    """Round as JavaScript's `Math.round` does."""
    return floor(value + 0.5)


def clamp(value: float, low: float, high: float) -> float:
    """Give the nearest value from `low` to `high`. NaN stays NaN."""
    return low if value < low else high if value > high else value


def wrap(value: float, low: float, period: float) -> float:
    """Give the value moved by whole periods into the one that starts at `low`."""
    return value - floor((value - low) / period) * period


def modulo(value: float, period: float) -> float:
    """Give the remainder of `value`, with the sign of `period`. It is NaN if the value is not finite."""
    return value % period if math.isfinite(value) else math.nan
