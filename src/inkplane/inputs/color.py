"""Colors: every accepted spelling becomes straight RGBA, float32 in 0..1."""

import functools
from collections.abc import Sequence
from operator import length_hint
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from PIL import ImageColor

from inkplane.inputs.arguments import PLAIN_NUMBERS, Array, finite, numbers
from inkplane.inputs.containers import entries_of

Color = str | ArrayLike
Colors = Color | Sequence[Color]
Rgba = tuple[float, float, float, float]
_ARRAY = np.ndarray


def rgb(r: float, g: float, b: float, a: float = 255) -> Rgba:
    """Give the color with red `r`, green `g`, blue `b` and alpha `a`, each from 0 to 255."""
    red, green, blue, alpha = channels = finite((r, g, b, a), "r, g, b and a", 4)
    if min(channels) < 0 or max(channels) > 255:
        raise ValueError(f"r, g, b and a must be from 0 to 255, not {(r, g, b, a)}")
    return red / 255, green / 255, blue / 255, alpha / 255


def one_color(value: Color, name: str = "color") -> Rgba:
    """Give straight RGBA from 0 to 1, rounded to float32. Raises ValueError or TypeError, which call it `name`."""
    return named_color(value, name) if type(value) is str else _checked_color(value, name)


def rgba_of(value: Any, name: str = "color") -> Rgba:
    """Give a color as `one_color` does, but not rounded, and quickly for what programs ordinarily pass."""
    kind, channels = type(value), value
    if kind is str:
        return named_color(value, name)
    if kind is _ARRAY and value.shape in ((3,), (4,)):
        channels = value.tolist()
        if value.dtype.char == "B":
            return channels[0] / 255, channels[1] / 255, channels[2] / 255, channels[3] / 255 if channels[3:] else 1.0
    elif kind is not tuple and kind is not list:
        return _checked_color(value, name)
    try:
        red, green, blue, alpha = channels if len(channels) == 4 else (*channels, 1.0)
        is_plain = type(red) in PLAIN_NUMBERS
        if is_plain and 0.0 <= red <= 1.0 and 0.0 <= green <= 1.0 and 0.0 <= blue <= 1.0 and 0.0 <= alpha <= 1.0:
            return red, green, blue, alpha
    except (TypeError, ValueError):
        pass
    return _checked_color(value, name)


def _checked_color(value: Color, name: str) -> Rgba:
    rgba = np.empty((1, 4), np.float32)
    copy_colors(color_table(value, 1, name), rgba, name)
    red, green, blue, alpha = rgba[0].tolist()
    return red, green, blue, alpha


@functools.lru_cache(maxsize=4096)
def named_color(text: str, name: str = "color") -> Rgba:
    """Give the color that a string names, as `one_color` does. It is remembered."""
    return tuple(_named(text, name)[0].tolist())


def any_colors(value: Colors, name: str) -> Array:
    """Give one color or any number of them, checked, as (N, 4) float32 RGBA."""
    table = _table(value, name)
    copy_colors(table, rgba := np.empty((len(table), 4), np.float32), name)
    return rgba


def color_table(value: Colors, count: int, name: str = "color") -> Array:
    """Give one row of RGB or RGBA, or one for each of `count` items. `copy_colors` checks their range."""
    table = _table(value, name)
    if len(table) not in (1, count):
        each = f" or {count}, one per item" if count != 1 else ""
        raise ValueError(f"{name} must be one color{each}, not {len(table)} colors")
    return table


def copy_colors(source: Array, out: Array, name: str) -> None:
    """Copy colors from numbers whose last axis is RGB or RGBA, to float32 RGBA in 0..1."""
    if source.size <= 4 < out.size and out.flags.c_contiguous:  # NumPy would repeat one color channel by channel
        copy_colors(source.ravel(), one := np.empty(4, out.dtype), name)
        out.view(f"V{one.nbytes}")[...] = one.view(f"V{one.nbytes}")
        return
    full = 255 if source.dtype == np.uint8 else 1
    with np.errstate(over="ignore"):
        out[..., : source.shape[-1]] = source
    if source.shape[-1] == 3:
        out[..., 3] = full
    if full == 255:
        out /= 255
    elif out.size and not (out.min() >= 0 and out.max() <= 1):
        if np.isnan(out.min()):
            raise ValueError(f"{name} must not be NaN, masked or missing; 'transparent' draws nothing")
        raise ValueError(
            f"{name} channels must be from 0 to 1; for 0 to 255 use ip.rgb(r, g, b, a=255) or a uint8 array"
        )


def _table(value: Any, name: str) -> Array:
    if isinstance(value, str):
        return _named(value, name)
    if getattr(getattr(value, "dtype", None), "kind", None) in ("U", "T"):
        return _table(np.asanyarray(value).tolist(), name)  # a masked name becomes None
    if entries := entries_of(value):
        kinds = set(map(type, entries))
        if all(issubclass(kind, str) for kind in kinds):
            places = {text: place for place, text in enumerate(dict.fromkeys(entries))}
            table = np.concatenate([_named(str(text), name) for text in places])
            return table[np.fromiter(map(places.__getitem__, entries), np.intp, len(entries))]
        if not kinds <= {float, int} and _spelled_differently(entries, kinds):
            return np.array([_entry(each, name) for each in entries], np.float32)
    array = numbers(value, name)
    if array.shape == (0,):
        return np.empty((0, 4), np.float32)
    if array.ndim not in (1, 2) or array.shape[-1] not in (3, 4):
        raise ValueError(
            f"{name} must be a CSS name, a hex string or 3 or 4 numbers, or one of these per item, "
            f"not shape {array.shape}"
        )
    return np.atleast_2d(array)


def _spelled_differently(entries: Sequence[Any], kinds: set[type]) -> bool:
    """Are there names among numbers, triples among quadruples, or 0..255 among 0..1? One array would lose that."""
    if any(issubclass(kind, str) for kind in kinds) or len(set(map(length_hint, entries))) > 1:
        return True
    if not any(issubclass(kind, np.ndarray) for kind in kinds) or not length_hint(entries[0]):
        return False
    return len({isinstance(each, np.ndarray) and each.dtype == np.uint8 for each in entries}) > 1


def _entry(value: Any, name: str) -> Rgba:
    if not isinstance(value, str) and not length_hint(value):
        raise ValueError(f"{name} must have a color for every item, not {value!r:.60}; 'transparent' draws nothing")
    return one_color(value, name)


@functools.lru_cache(maxsize=1024)
def _named(text: str, name: str) -> Array:
    try:
        return np.array([rgb(*_channels(text.strip().lower()))], np.float32)
    except ValueError:
        raise ValueError(
            f"{name} {text!r:.60} is not a CSS color name, a hex string like '#ff8800', or rgb(), hsl() or hwb()"
        ) from None


def _channels(spelling: str) -> tuple[float, ...]:
    if "(" in spelling:
        from inkplane.inputs.css import function_color

        if channels := function_color(spelling):
            return channels
    return (0, 0, 0, 0) if spelling == "transparent" else ImageColor.getrgb(spelling)
