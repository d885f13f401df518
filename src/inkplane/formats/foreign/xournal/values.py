"""Numbers, colors, dashes and rulings as Xournal++ writes them."""

import contextlib
import re
from typing import Any

import numpy as np

from inkplane.document.model.ruling import Rules
from inkplane.document.pages import UNITS_PER_POINT
from inkplane.inputs.arguments import Array
from inkplane.inputs.color import Rgba, rgb

LARGEST = 1e30
HIGHLIGHTER_OPACITY = 0.47
RULINGS = "ruled", "lined", "staves", "graph", "dotted", "isodotted", "isograph"

INKS = {
    "black": 0x000000,
    "blue": 0x3333CC,
    "red": 0xFF0000,
    "green": 0x008000,
    "gray": 0x808080,
    "lightblue": 0x00C0FF,
    "lightgreen": 0x00FF00,
    "magenta": 0xFF00FF,
    "orange": 0xFF8000,
    "yellow": 0xFFFF00,
    "white": 0xFFFFFF,
}
PAPERS = INKS | {"blue": 0xA0E8FF, "green": 0x80FFC0, "orange": 0xFFC080, "yellow": 0xFFFF80, "pink": 0xFFC0D4}
_DASHES = {"dash": "6 3", "dashdot": "6 3 0.5 3", "dot": "0.5 3"}
_LENGTH_KEYS = {"r1": "spacing", "lw": "width", "m1": "margin", "blw": "bold_width"}


def numbers_in(text: str) -> Array:
    """Give the numbers in a text, with a decimal point or comma. Raises ValueError."""
    return np.array(text.replace(",", ".").split(), np.float64)


def length_of(text: str) -> float:
    """Give one number of points, in canvas units. Raises ValueError unless it is finite."""
    if not abs(points := float(text.replace(",", "."))) < LARGEST:
        raise ValueError(text)
    return points * UNITS_PER_POINT


def color_of(text: str, names: dict[str, int], default: str) -> Rgba:
    """Give the color that a name or hex digits stand for.

    Opaque, since the tool decides the opacity. Digits are one number with alpha last, however few.
    """
    value = int(text[1:], 16) >> 8 if re.fullmatch("#[0-9a-fA-F]{1,8}", text) else names.get(text, names[default])
    return rgb(*value.to_bytes(3, "big"))


def hex_of(color: Any) -> str:
    """Give the red, green and blue as six hexadecimal digits."""
    return bytes(round(255 * float(channel)) for channel in color[:3]).hex()


def dash_of(style: str) -> Array | None:
    """Give the dash lengths, in canvas units, of a Xournal++ line style; None if it is solid. Raises ValueError."""
    lengths = style.removeprefix("cust:") if style.startswith("cust:") else _DASHES.get(style)
    return numbers_in(lengths) * UNITS_PER_POINT if lengths else None


def rules_of(config: str, is_light: bool) -> Rules | None:
    """Give the rules from a background's `config`, as "r1=20,f1=ff0000". Settings that make no sense are passed over,
    as there.
    """
    given, facts = dict(re.findall(r"(\w+)=([^=]*?)(?=,\w+=|,?$)", config[:1000])), dict[str, Any]()
    colors = {"f1": "color", "f2": "margin_color"} if is_light else {"af1": "color", "af2": "margin_color"}
    for key, text in given.items():
        with contextlib.suppress(ValueError):
            if key in _LENGTH_KEYS:
                fact: dict[str, Any] = {_LENGTH_KEYS[key]: length_of(text)}
            elif key in colors:
                fact = {colors[key]: rgb(*(int(text, 16) & 0xFFFFFF).to_bytes(3, "big"))}
            elif key == "rm":
                fact = {"whole_squares": bool(int(text))}
            else:
                fact = {"bold_every": int(text)} if key == "bli" else {}
            Rules.parse(**fact)
            facts |= fact
    return Rules.parse(**facts) if facts else None


def config_of(rules: Rules, is_light: bool) -> str:
    """Give the `config` attribute that gives a Xournal++ page this ruling."""
    lengths = {key: getattr(rules, name) for key, name in _LENGTH_KEYS.items()}
    settings = {key: f"{length / UNITS_PER_POINT:.6g}" for key, length in lengths.items() if length is not None}
    for key, color in (("f1", rules.color), ("f2", rules.margin_color)):
        settings |= {key if is_light else f"a{key}": hex_of(color)} if color else {}
    for key, number in (("rm", rules.whole_squares), ("bli", rules.bold_every)):
        settings |= {key: f"{number:d}"} if number else {}
    return ",".join(f"{key}={value}" for key, value in settings.items())
