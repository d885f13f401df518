"""Colors as Tk spells them. A turtle keeps the spelling; drawing needs its *ink*, 0xRRGGBB or NO_INK."""

import re
from importlib.resources import files
from typing import Any

from inkplane.inputs.color import Rgba
from inkplane.turtle.errors import TurtleGraphicsError

NO_INK = -1
_HEX = re.compile("#(?:[0-9a-fA-F]{3}){1,4}")
_ROWS = [line.split(",") for line in (files(__package__) / "colors.txt").read_text("ascii").splitlines()[1:]]
_NAMED = {name: int(digits, 16) for digits, *names in _ROWS for name in names} | {"": NO_INK}


def is_color(text: str) -> bool:
    """Would Tk take this as a color?"""
    return bool(_HEX.fullmatch(text)) or text.lower() in _NAMED


def spelling(arguments: Any, mode: float) -> str:
    """Give a color's one spelling, from a name, a hex string or three channels up to `mode`, bare or in a sequence of
    one.
    """
    color = arguments[0] if len(arguments) == 1 else arguments
    if isinstance(color, str):
        if color in _NAMED or is_color(color):
            return color
        raise TurtleGraphicsError(f"bad color string: {color}")
    try:
        red, green, blue = color
    except (TypeError, ValueError):
        raise TurtleGraphicsError(f"bad color arguments: {color}") from None
    if mode == 1:
        red, green, blue = round(255.0 * red), round(255.0 * green), round(255.0 * blue)
    if 0 <= red <= 255 and 0 <= green <= 255 and 0 <= blue <= 255:
        return "#" + bytes((red, green, blue)).hex()
    raise TurtleGraphicsError(f"bad color sequence: {color}")


def ink_of(text: str) -> int:
    """Give a color that `is_color` accepts, as the integer 0xRRGGBB; or NO_INK for the empty string."""
    if text[:1] != "#":
        return _NAMED[text.lower()]
    if len(text) == 7:
        return int(text[1:], 16)
    digits = len(text) // 3
    return int("".join((text[at : at + digits] * 2)[:2] for at in range(1, len(text), digits)), 16)


def rgba_of(text: str) -> Rgba:
    """Give a color that `is_color` accepts, as opaque RGBA from 0 to 1."""
    red, green, blue = (ink_of(text) & 0xFFFFFF).to_bytes(3)
    return red / 255, green / 255, blue / 255, 1.0


def reported(text: str, mode: float) -> Any:
    """Give what a getter gives: a name as it is, and hex as channels."""
    if text[:1] != "#":
        return text
    if len(text) > 7:
        raise TurtleGraphicsError(f"bad colorstring: {text}")
    return tuple(channel * mode / 255 for channel in ink_of(text).to_bytes(3))
