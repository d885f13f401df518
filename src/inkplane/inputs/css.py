"""CSS's rgb(), hsl() and hwb(), with commas or with spaces and a slash.

Pillow reads only the oldest spellings, and takes an alpha of 1 for 1/255. tinycss2 refuses numbers beside
percentages, and clamps an alpha of 128 to 1.
"""

import colorsys
import math
import re

_FUNCTION = re.compile(r"(rgba?|hsla?|hwb)\((.*)\)", re.DOTALL)
_SPACED = re.compile(r"\s*([^\s/]+)\s+([^\s/]+)\s+([^\s/]+)\s*(?:/\s*(\S+)\s*)?")
_VALUE = re.compile(r"([+-]?(?:\d+(?:\.\d*)?|\.\d+)(?:e[+-]?\d+)?)([a-z%]*)")
_FULL_TURN = {"": 360, "deg": 360, "grad": 400, "rad": math.tau, "turn": 1}


def function_color(text: str) -> tuple[float, ...] | None:
    """Give RGBA in 0..255 for lower-case text, or None if it is none of these functions.

    Bad arguments are a ValueError. Values out of range are clamped, as in CSS, but an alpha that is a whole number
    above 1 counts in 0..255.
    """
    if not (call := _FUNCTION.fullmatch(text)):
        return None
    space, (first, second, third, *alpha) = call[1][:3], _arguments(call[2])
    if space == "rgb":
        levels = [_level(each) for each in (first, second, third)]
    elif space == "hsl":
        levels = [255 * each for each in colorsys.hls_to_rgb(_hue(first), _share(third), _share(second))]
    else:
        white, black = _share(second), _share(third)
        pure, grey = max(1 - white - black, 0), white / max(white + black, 1)
        levels = [255 * (each * pure + grey) for each in colorsys.hsv_to_rgb(_hue(first), 1, 1)]
    return *(int(level + 0.5) for level in levels), _alpha(alpha[0]) if alpha else 255


def _arguments(text: str) -> list[str]:
    if text.count(",") in (2, 3):
        return [each.strip() for each in text.split(",")]
    if spaced := _SPACED.fullmatch(text):
        return [each for each in spaced.groups() if each]
    raise ValueError(text)


def _value(text: str, *units: str) -> tuple[float, str]:
    parts = _VALUE.fullmatch("0" if text == "none" else text)
    if not parts or parts[2] not in units or math.isinf(float(parts[1])):
        raise ValueError(text)
    return float(parts[1]), parts[2]


def _level(text: str) -> float:
    value, percent = _value(text, "", "%")
    return min(max(value * 255 / 100 if percent else value, 0), 255)


def _share(text: str) -> float:
    return min(max(_value(text, "", "%")[0] / 100, 0), 1)


def _hue(text: str) -> float:
    value, unit = _value(text, *_FULL_TURN)
    return value / _FULL_TURN[unit] % 1


def _alpha(text: str) -> float:
    value, percent = _value(text, "", "%")
    if not percent and value > 1 and value.is_integer():
        return value
    return 255 * min(max(value / 100 if percent else value, 0), 1)
