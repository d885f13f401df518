"""SVG's path data. The library reads it; but it passes over faults in silence, so the grammar is checked first."""

import cmath
import math
import re
from typing import Any

import svg.path

from inkplane.picture.path import Path, add_arc

_GAP = r"[ \t\r\n]*+,?+[ \t\r\n]*+"
_SIZE = rf"(?>\+?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?){_GAP}"
_NUMBER = rf"(?:-(?!\+))?+{_SIZE}"
_ARGUMENTS = {"mlt": _NUMBER * 2, "hv": _NUMBER, "sq": _NUMBER * 4, "c": _NUMBER * 6}
_ARGUMENTS["a"] = _SIZE * 2 + _NUMBER + f"[01]{_GAP}" * 2 + _NUMBER * 2
_COMMAND = "|".join(f"[{names}]{_GAP}(?:{arguments})++" for names, arguments in _ARGUMENTS.items())
_SOUND = re.compile(rf"[ \t\r\n]*+(?:(?=m)(?:{_COMMAND}|z{_GAP})++)?", re.IGNORECASE | re.ASCII)


def read_path_data(data: str, path: Path) -> None:
    """Add it to the path, or raise an error that names the place of the fault."""
    if not isinstance(data, str):
        raise TypeError(f"data must be SVG's path data, a str, not {type(data).__name__}")
    sound = _SOUND.match(data)
    assert sound
    if (place := sound.end()) < len(data):
        raise ValueError(
            f"data is not SVG's path data from character {place + 1}, at {data[place : place + 24]!r}: "
            "it starts with M, and each command needs all of its numbers"
        )
    try:
        for segment in svg.path.parse_path(data):
            _add(segment, path)
    except (ValueError, ArithmeticError):
        raise ValueError("data holds a number that is too large or too small") from None


def _add(segment: Any, path: Path) -> None:
    end = _pair(segment.end)
    if isinstance(segment, svg.path.Move):
        path.move_to(end)
    elif isinstance(segment, svg.path.Close):
        path.close()
    elif isinstance(segment, svg.path.QuadraticBezier):
        path.quad_to(_pair(segment.control), end)
    elif isinstance(segment, svg.path.CubicBezier):
        path.curve_to(_pair(segment.control1), _pair(segment.control2), end)
    elif not isinstance(segment, svg.path.Arc) or not (segment.radius.real and segment.radius.imag):
        path.line_to(end)
    elif segment.start != segment.end:
        turn = cmath.rect(segment.radius_scale, math.radians(segment.rotation))
        axes = segment.radius.real * turn, segment.radius.imag * turn * 1j
        if not abs(segment.center) + abs(axes[0]) + abs(axes[1]) + abs(segment.end) < 1e300:
            raise OverflowError
        add_arc(path, segment.center, axes, segment.theta, segment.delta, segment.end)


def _pair(point: complex) -> tuple[float, float]:
    return point.real, point.imag
