"""A pen's color, exactly as Scratch works it out.

Scratch floors each channel after converting from HSV, so the order of operations decides the last
level. Do not simplify the arithmetic here.
"""

import math
import re
import warnings
from typing import Any, NamedTuple

from PIL import ImageColor

from inkplane.errors import InkplaneWarning
from inkplane.inputs.color import Rgba
from inkplane.pen.casting import clamp, floor, modulo, to_number, wrap

Triple = tuple[float, float, float]
PARAMETERS = "color", "saturation", "brightness", "transparency"


class Ink(NamedTuple):
    """The four parameters run from 0 to 100. `shade` belongs to the Scratch 2 blocks."""

    color: float = 66.66
    saturation: float = 100.0
    brightness: float = 100.0
    transparency: float = 0.0
    shade: float = 50.0

    @property
    def rgba(self) -> Rgba:
        red, green, blue = _to_rgb(self.color * 360 / 100, self.saturation / 100, self.brightness / 100)
        return red / 255, green / 255, blue / 255, 1 - self.transparency / 100

    def with_parameter(self, name: str, value: float) -> "Ink":
        """Give the ink with one parameter set, wrapped or clamped as in Scratch."""
        return self._replace(**{name: wrap(value, 0, 101) if name == "color" else clamp(value, 0.0, 100.0)})

    def with_hue(self, hue: float) -> "Ink":
        """Give the ink with this hue, and its Scratch 2 shade applied again."""
        return self.with_parameter("color", hue).with_shade(self.shade)

    def with_shade(self, shade: float) -> "Ink":
        """Give the ink with this shade, by Scratch 2's formula."""
        shade = modulo(shade, 200)
        pure, level = _to_rgb(self.color * 360 / 100, 1, 1), 200 - shade if shade > 100 else shade
        if level < 50:
            mixed = _mix((0, 0, 0), pure, (10 + level) / 60)
        else:
            mixed = _mix(pure, (255, 255, 255), (level - 50) / 60)
        hue, saturation, value = _to_hsv(mixed)
        return Ink(100 * hue / 360, 100 * saturation, 100 * value, self.transparency, shade)


def ink_of(color: Any) -> Ink:
    """Give the pen's state for a color, given in any way that Scratch takes."""
    rgb, alpha = _cast_color(color)
    hue, saturation, value = _to_hsv(rgb)
    return Ink(hue / 360 * 100, saturation * 100, value * 100, 100 * (1 - alpha / 255), value * 100 / 2)


def _cast_color(color: Any) -> tuple[Triple, int]:
    if isinstance(color, str) and color.startswith("#"):
        valid = re.fullmatch("#([0-9a-fA-F]{3}){1,2}", color)
        red, green, blue = ImageColor.getrgb(color)[:3] if valid else (0, 0, 0)
        return (red, green, blue), 255
    if isinstance(color, tuple | list) or (isinstance(color, str) and color.strip().lower() in ImageColor.colormap):
        message = f"the pen casts {color!r} to 0, which is black, as Scratch does; use hex, such as '#ff0000'"
        warnings.warn(message, InkplaneWarning, stacklevel=4)
    number = to_number(color)
    alpha, red, green, blue = (int(number) % 2**32 if math.isfinite(number) else 0).to_bytes(4)
    return (red, green, blue), alpha or 255


def _mix(a: Triple, b: Triple, share: float) -> Triple:
    red, green, blue = a if share <= 0 else ((1 - share) * x + share * y for x, y in zip(a, b, strict=True))
    return red, green, blue


def _to_rgb(hue: float, saturation: float, value: float) -> Triple:
    sixths = modulo(hue, 360) / 60
    within = sixths - floor(sixths)
    low, falling = value * (1 - saturation), value * (1 - saturation * within)
    rising = value * (1 - saturation * (1 - within))
    red, green, blue = (
        (value, rising, low),
        (falling, value, low),
        (low, value, rising),
        (low, falling, value),
        (rising, low, value),
        (value, low, falling),
    )[int(sixths) if sixths < 6 else 0]
    return floor(red * 255), floor(green * 255), floor(blue * 255)


def _to_hsv(rgb: Triple) -> Triple:
    if math.isnan(sum(rgb)):
        return math.nan, math.nan, math.nan
    red, green, blue = (channel / 255 for channel in rgb)
    low, value = min(red, green, blue), max(red, green, blue)
    if low == value:
        return 0.0, 0.0, value
    sextant, spread = (3, green - blue) if red == low else (5, blue - red) if green == low else (1, red - green)
    return (sextant - spread / (value - low)) * 60 % 360, (value - low) / value, value
