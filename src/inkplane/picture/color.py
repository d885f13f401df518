"""Colors: every accepted spelling becomes straight RGBA, float32 in 0..1."""

import functools
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from PIL import ImageColor

from inkplane.picture.arguments import Array, finite, numbers

Color = str | ArrayLike
Colors = Color | Sequence[Color]
Rgba = tuple[float, float, float, float]


def rgb(r: float, g: float, b: float, a: float = 255) -> Rgba:
    """The color with these channels in 0..255."""
    red, green, blue, alpha = channels = finite((r, g, b, a), "r, g, b and a", 4)
    if min(channels) < 0 or max(channels) > 255:
        raise ValueError(f"r, g, b and a must be from 0 to 255, not {(r, g, b, a)}")
    return red / 255, green / 255, blue / 255, alpha / 255


def one_color(value: Color, name: str = "color") -> Rgba:
    rgba = np.empty((1, 4), np.float32)
    copy_colors(color_table(value, 1, name), rgba, name)
    red, green, blue, alpha = rgba[0].tolist()
    return red, green, blue, alpha


def color_table(value: Colors, count: int, name: str = "color") -> Array:
    """One row of RGB or RGBA, or one for each of `count` items. `copy_colors` checks their range."""
    table = _table(value, name)
    if len(table) not in (1, count):
        each = f" or {count}, one per item" if count != 1 else ""
        raise ValueError(f"{name} must be one color{each}, not {len(table)} colors")
    return table


def copy_colors(source: Array, out: Array, name: str) -> None:
    """From numbers whose last axis is RGB or RGBA, to float32 RGBA in 0..1."""
    full = 255 if source.dtype == np.uint8 else 1
    with np.errstate(over="ignore"):
        out[..., : source.shape[-1]] = source
    if source.shape[-1] == 3:
        out[..., 3] = full
    if full == 255:
        out /= 255
    elif out.size and not (out.min() >= 0 and out.max() <= 1):
        raise ValueError(
            f"{name} channels must be from 0 to 1; for 0 to 255 use ip.rgb(r, g, b, a=255) or a uint8 array"
        )


def _table(value: Any, name: str) -> Array:
    if isinstance(value, str):
        return _named(value, name)
    try:
        array = np.asarray(value)
    except ValueError:  # names, triples and quadruples in one list
        return np.array([one_color(each, name) for each in value], np.float32)
    if array.ndim == 1 and array.size and isinstance(array[0], str):
        names, which = np.unique(array.astype(str), return_inverse=True)
        return np.concatenate([_named(str(each), name) for each in names])[which]
    array = numbers(value, name)
    if array.shape == (0,):
        return np.empty((0, 4), np.float32)
    if array.ndim not in (1, 2) or array.shape[-1] not in (3, 4):
        raise ValueError(
            f"{name} must be a CSS name, a hex string or 3 or 4 numbers, or one of these per item, "
            f"not shape {array.shape}"
        )
    return np.atleast_2d(array)


@functools.lru_cache(maxsize=1024)
def _named(text: str, name: str) -> Array:
    spelling = text.strip().lower()
    try:
        channels = (0, 0, 0, 0) if spelling == "transparent" else ImageColor.getrgb(spelling)
        return np.array([rgb(*channels)], np.float32)
    except ValueError:
        raise ValueError(f"{name} {text!r:.60} is not a CSS color name or a hex string like '#ff8800'") from None
