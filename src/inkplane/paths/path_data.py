"""SVG's path data, read by a kernel. Libraries make a Python object of every segment, and pass over faults in silence.

letter  a command, in lower case. It takes one *group* of numbers after another, until the next letter.
pen     where the last segment ended.
"""

import cmath
import math

import numpy as np

from inkplane.inputs.arguments import Array
from inkplane.items.columns import CLOSED, CONTROL
from inkplane.jit import Matrix, Vector, helper, inlined, kernel, unsigned

_A, _C, _E, _H, _L, _M, _Q, _S, _T, _V, _Z = b"acehlmqstvz"
_PLUS, _COMMA, _MINUS, _DOT, _ZERO, _LOWER_CASE = b"+,-.0 "
_BLANKS = tuple(b" \t\r\n")
_SOUND, _OUT_OF_RANGE = -1, -2  # in place of the index of a fault
_LARGEST = 1e300
_MOST_DIGITS = 10**17


def read_path_data(data: str) -> tuple[bytes, complex, complex, bool, bool, bool, float] | None:
    """Give a path's rows; its last subpath's start, its pen, and whether that subpath has begun; whether it has curves
    and closed subpaths; and its extent.

    None if it is blank. Raises an error that names the place of any fault.
    """
    if not isinstance(data, str):
        raise TypeError(f"data must be SVG's path data, a str, not {type(data).__name__}")
    text, rows = np.frombuffer(data.encode("ascii", "replace"), np.uint8), np.empty((16 + len(data) // 4, 3))
    while (result := _read(text, rows, np.empty(7)))[1] > len(rows):
        rows = np.empty((result[1], 3))
    fault, count, x0, y0, x, y, begun, has_curves, closes, extent = result
    if fault == _OUT_OF_RANGE:
        raise ValueError("data holds a number that is too large or too small")
    if fault != _SOUND:
        raise ValueError(
            f"data is not SVG's path data from character {fault + 1}, at {data[fault : fault + 24]!r}: "
            "it starts with M, and each command needs all of its numbers"
        )
    if math.isnan(x0):
        return None
    return rows[:count].tobytes(), complex(x0, y0), complex(x, y), begun, has_curves, closes, extent


@kernel
def _read(
    text: Vector[np.uint8], rows: Matrix[np.float64], group: Vector[np.float64]
) -> tuple[int, int, float, float, float, float, bool, bool, bool, float]:
    """Past the end of `rows` it goes on counting. Gives the fault, the count, and then what `read_path_data` does."""
    at, count, fault, letter, before, is_relative = _after_blanks(text, 0), 0, _SOUND, 0, 0, False
    start, pen, pull, begun, extent = complex(math.nan, math.nan), 0j, 0j, False, 0.0
    while at < len(text):
        place = at
        if _A <= text[at] | _LOWER_CASE <= _Z:
            letter, is_relative, at = text[at] | _LOWER_CASE, text[at] >= _A, _after_gap(text, at + 1)
        elif letter in (_M, _Z):
            letter = _L if letter == _M else 0
        at, length = _read_group(text, at, letter, group)
        if at < 0 or (letter != _M and not before):
            fault = place
            break
        origin = pen if is_relative else 0j
        end = start
        if letter in (_H, _V):
            end = (
                complex(origin.real + group[0], pen.imag) if letter == _H else complex(pen.real, origin.imag + group[0])
            )
        elif letter != _Z:
            end = origin + complex(group[length - 2], group[length - 1])
        draws = letter != _M and not (
            pen == end and ((letter == _Z and begun) or (letter == _A and group[0] * group[1]))
        )
        if draws and not begun:
            count, begun = _put(rows, count, start, 0.0), True
        if letter in (_C, _S, _Q, _T):
            follows = before in (_C, _S) if letter == _S else before in (_Q, _T)
            first = (
                origin + complex(group[0], group[1]) if letter in (_C, _Q) else pen + (pen - pull) if follows else pen
            )
            count, pull = _put(rows, count, first, CONTROL), first
            if letter in (_C, _S):
                pull = origin + complex(group[length - 4], group[length - 3])
                count = _put(rows, count, pull, CONTROL)
        elif letter == _A and draws and group[0] * group[1]:
            count = _put_arc(rows, count, pen, end, group)
        if draws:
            count = _put(rows, count, end, 0.0)
        if letter in (_M, _Z) and begun:
            count, begun = _put(rows, count, complex(math.nan, math.nan), CLOSED if letter == _Z else 0.0), False
        start, pen, before = end if letter == _M else start, end, letter
        extent = max(extent, abs(end.real), abs(end.imag)) if cmath.isfinite(end) else math.inf
    has_curves = closes = False
    for row in range(min(count, len(rows))):
        x, y, mark = rows[row, 0], rows[row, 1], rows[row, 2]
        closes |= mark == CLOSED
        if mark != 0 and mark != CLOSED:
            has_curves, extent = True, max(extent, abs(x), abs(y)) if math.isfinite(x + y) else math.inf
    if fault == _SOUND and extent == math.inf:
        fault = _OUT_OF_RANGE
    return fault, count, start.real, start.imag, pen.real, pen.imag, begun, has_curves, closes, extent


@inlined
def _put(rows: Array, count: int, point: complex, mark: float) -> int:
    if count < len(rows):
        row = unsigned(count)
        rows[row, 0], rows[row, 1], rows[row, 2] = point.real, point.imag, mark
    return count + 1


@helper
def _put_arc(rows: Array, count: int, pen: complex, end: complex, group: Array) -> int:
    """All but its last point. The centre is found where the ellipse is the unit circle, as in SVG's appendix."""
    radians, is_large, is_clockwise = math.radians(np.fmod(group[2], 360)), group[3] != 0, group[4] != 0
    turn = complex(math.cos(radians), math.sin(radians))
    half_chord = (pen - end) * 0.5 * turn.conjugate()
    half_chord = complex(half_chord.real / group[0], half_chord.imag / group[1])
    size = math.hypot(half_chord.real, half_chord.imag)
    if not (1 / _LARGEST < size < _LARGEST and max(group[0], group[1]) * max(size, 1.0) < _LARGEST):
        return _put(rows, count, complex(math.inf, math.inf), CONTROL)
    growth = max(size, 1.0)  # radii that are too short to span the chord
    first, second = turn * (group[0] * growth), turn * complex(0, group[1] * growth)
    way, size = half_chord * (1 / size), size / growth
    aside = math.sqrt(1 - size * size) * (-1 if is_large != is_clockwise else 1)
    middle = way * complex(0, aside)
    center, from_center = pen * 0.5 + end * 0.5 + first * middle.real + second * middle.imag, way * size - middle
    sweep = 2 * math.pi - 2 * math.asin(size) if is_large else 2 * math.asin(size)
    parts = math.ceil(sweep / (math.pi / 2) - 1e-9)
    half = (sweep if is_clockwise else -sweep) / 2 / max(parts, 1)
    for step in range(1, 2 * parts):  # a control point, and then an end
        angle, weight = math.atan2(from_center.imag, from_center.real) + step * half, math.cos(half) if step % 2 else 1
        point = center + (first * math.cos(angle) + second * math.sin(angle)) * (1 / weight)
        count = _put(rows, count, point, -weight if step % 2 else 0.0)
    return count


@inlined
def _read_group(text: Array, at: int, letter: int, group: Array) -> tuple[int, int]:
    """Gives where the next thing starts, or -1 at a fault; and how many numbers the letter takes."""
    length = 0
    if letter in (_M, _L, _T, _H, _V):
        length = 1 if letter in (_H, _V) else 2
    elif letter in (_S, _Q, _C, _A):
        length = 7 if letter == _A else 6 if letter == _C else 4
    elif letter != _Z:
        return -1, 0
    for own in range(length):
        if at >= len(text) or (letter == _A and own < 2 and text[at] == _MINUS):
            return -1, 0
        if letter == _A and own in (3, 4):
            group[own], at = _digit_at(text, at), at + 1 if 0 <= _digit_at(text, at) <= 1 else -1
        else:
            group[own], at = _read_number(text, at)
        if at < 0:
            return -1, 0
        at = _after_gap(text, at)
    return at, length


@inlined
def _read_number(text: Array, at: int) -> tuple[float, int]:
    """Its value, exact for up to 15 digits and else within two last places; and where it ends, or -1."""
    sign, digits, power, seen, is_fraction = -1.0 if text[at] == _MINUS else 1.0, 0, 0, 0, False
    at += text[at] in (_PLUS, _MINUS)
    while at < len(text):
        digit = _digit_at(text, at)
        if digit >= 0:
            seen += 1
            if digits < _MOST_DIGITS:
                digits, power = 10 * digits + digit, power - 1
            power += not is_fraction
        elif text[unsigned(at)] == _DOT and not is_fraction:
            is_fraction = True
        else:
            break
        at += 1
    if not seen:
        return 0.0, -1
    if at + 1 < len(text) and text[at] | _LOWER_CASE == _E:
        after, exponent = at + 1 + (text[at + 1] in (_PLUS, _MINUS)), 0
        is_negative = text[at + 1] == _MINUS
        while _digit_at(text, after) >= 0:
            exponent, after = min(10 * exponent + _digit_at(text, after), 10**9), after + 1
            at = after
        power += -exponent if is_negative else exponent
    if not digits:
        return 0.0, at
    if abs(power) > 22:  # past the powers of ten that float64 holds exactly
        return sign * digits * math.pow(10.0, float(power // 2)) * math.pow(10.0, float(power - power // 2)), at
    scale = 1.0
    for _ in range(abs(power)):
        scale *= 10
    return sign * (digits * scale if power > 0 else digits / scale), at


@inlined
def _digit_at(text: Array, at: int) -> int:
    """-1 if there is none."""
    return text[unsigned(at)] - _ZERO if at < len(text) and _ZERO <= text[unsigned(at)] < _ZERO + 10 else -1


@inlined
def _after_blanks(text: Array, at: int) -> int:
    while at < len(text) and text[unsigned(at)] in _BLANKS:
        at += 1
    return at


@inlined
def _after_gap(text: Array, at: int) -> int:
    at = _after_blanks(text, at)
    return _after_blanks(text, at + 1) if at < len(text) and text[unsigned(at)] == _COMMA else at
