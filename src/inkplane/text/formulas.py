"""LaTeX's mathematics as outlines. ziamath sets it; we check what it would misread, and find where a fault lies."""

import bisect
import functools
import re
import threading
import unicodedata
import warnings
from collections.abc import Iterator
from typing import Any, NamedTuple
from xml.etree.ElementTree import Element

import numpy as np

from inkplane.inputs.arguments import Array, Bounds
from inkplane.inputs.color import Rgba, one_color
from inkplane.paths.path import Path, rows_of_paths

MOST_CHARACTERS = 2000
_CALLERS = "currentColor"
_FILLER = " {x}{x}"  # for any arguments that a formula cut short still lacks
_EM = 16  # at which it is set, which gives lengths in points or centimetres their meaning
_TOKEN = re.compile(
    r"\\(?:begin|end)\s*\{[^{}]*\}|\\(?:left|right)(?![a-zA-Z])\s*(?:\\[a-zA-Z]+|\\?.)?|\\[a-zA-Z]+|\\\s|\\?\S"
)
_REFUSED = {"$": "write no dollar signs", "%": r"write \% for a percent sign", "\\": "it ends in a backslash"}
_REFUSED |= dict.fromkeys((r"\def", r"\newcommand", r"\renewcommand", r"\newenvironment"), "macros cannot be defined")
_ENVIRONMENTS = re.compile(r"\\end\{([pbBvV]?matrix|smallmatrix|array|[dr]?cases|aligned|align|split|gather(ed)?)\*?\}")
_MATRIX_START, _MATRIX_END = (re.compile(rf"\\{word}\s*\{{[pbBvV]matrix\}}") for word in ("begin", "end"))
_ARGUMENTS = {"mfrac": 2, "msup": 2, "msub": 2, "msubsup": 3, "mroot": 2, "mover": 2, "munder": 2, "msqrt": 1}
_setting = threading.Lock()  # the library's fonts are read through one file position


class Formula(NamedTuple):
    """Lengths are in ems, from the start of its baseline."""

    parts: list[tuple[Rgba | None, Array]]  # a path's rows for each color that it names, or None for the caller's
    box: Bounds


class _Unreadable(Exception):
    """The reason, and the characters that it is about."""


@functools.lru_cache(maxsize=1024)
def formula_of(tex: str) -> Formula:
    """Give the formula that some LaTeX describes. Raises a ValueError that names the place if it cannot be read."""
    if len(tex) > MOST_CHARACTERS:
        raise ValueError(f"tex must be at most {MOST_CHARACTERS:,} characters, not {len(tex):,}")
    if not (tokens := list(_tokens_of(tex))):
        return Formula([], (0, 0, 0, 0))
    _library()  # so that its absence is not taken for a fault in the formula
    try:
        return _set(tex)
    except _Unreadable as fault:
        place, reason = max(tex.find(fault.args[1]), 0), fault.args[0]
    except Exception as error:  # the libraries raise all kinds
        first = bisect.bisect(tokens, False, key=lambda token: _fails(tex[: token[1]] + _FILLER + token[2]))
        words = re.sub("(?<=[a-z])(?=[A-Z])", " ", type(error).__name__.removesuffix("Error")).lower()
        is_named = first < len(tokens) and type(error).__module__.startswith("latex2mathml") and "tokens" not in words
        place, reason = tokens[min(first, len(tokens) - 1)][0], words if is_named else "an argument is missing or wrong"
    raise _fault(tex, place, reason)


def _fault(tex: str, place: int, reason: str) -> ValueError:
    return ValueError(f"tex cannot be read at character {place + 1}, {tex[place : place + 20]!r}: {reason}")


def _tokens_of(tex: str) -> Iterator[tuple[int, int, str]]:
    """Where each starts and ends, and what would close all that is open after it."""
    opened: list[tuple[int, str]] = []
    for found in _TOKEN.finditer(tex):
        token = found[0] if len(found[0]) < 3 else re.sub(r"\s", "", found[0])
        token = kind[0] if (kind := re.match(r"\\(left|right)(?![a-zA-Z])", found[0])) else token
        closer = {"{": "}", r"\left": r"\right"}.get(token) or token.replace(r"\begin{", r"\end{")
        if token in _REFUSED:
            raise _fault(tex, found.start(), _REFUSED[token])
        if closer != token:
            if closer.startswith(r"\end") and not _ENVIRONMENTS.fullmatch(closer):
                raise _fault(tex, found.start(), "there is no such environment")
            opened.append((found.start(), closer))
        elif (token in ("}", r"\right") or token.startswith(r"\end{")) and (not opened or opened.pop()[1] != token):
            raise _fault(tex, found.start(), "it does not close what was last opened")
        yield *found.span(), "".join(each + "." * (each == r"\right") + _FILLER for _, each in reversed(opened))
    if opened:
        raise _fault(tex, opened[-1][0], f"it is never closed by {opened[-1][1]}")


def _fails(tex: str) -> bool:
    try:
        _set(tex)
    except Exception:
        return True
    return False


@functools.cache
def _library() -> Any:
    with warnings.catch_warnings(action="ignore", category=DeprecationWarning):  # its own, as it finds its font
        import ziamath
    return ziamath


def _set(tex: str) -> Formula:
    grouped = _MATRIX_END.sub(r"\g<0>}", _MATRIX_START.sub(r"{\g<0>", tex))  # or a power would go on its bracket alone
    with _setting:
        math, drawing = _library().Latex(grouped, size=_EM, color=_CALLERS), Element("svg")
        if any(len(element) < _ARGUMENTS.get(element.tag, 0) for element in math.mathml.iter()):
            raise LookupError
        if "}" in math.mathml.itertext() and not re.search(r"\\\}|brace|Bmatrix|rcases", tex):  # taken for an argument
            raise LookupError
        for text in math.mathml.itertext():
            if command := re.search(r"\\[a-zA-Z]+", text):
                raise _Unreadable("there is no such command here", command[0])
            for each in text:
                if not (math.font.glyphindex(each) or each.isspace() or unicodedata.category(each) == "Cf"):
                    raise _Unreadable(f"the font for formulas has no {each!r}", each)
        math.node.draw(0, 0, drawing)
    symbols, parts = {f"#{each.get('id')}": each for each in drawing.iter("symbol")}, dict[str, list[Array]]()
    for element in drawing:
        for color, rows in _inks_of(element, symbols):
            color = color if color in tex else _CALLERS  # the library makes some bars black of its own accord
            parts.setdefault(color, []).append(rows / (_EM, _EM, 1))
    try:
        colors = [None if color == _CALLERS else one_color(color) for color in parts]
    except ValueError:
        raise _Unreadable("there is no such color", "color") from None
    left, right, bottom, top = (each / _EM for each in math.node.bbox)
    return Formula(list(zip(colors, map(np.concatenate, parts.values()), strict=True)), (left, -top, right, -bottom))


def _inks_of(element: Any, symbols: dict[str, Any]) -> Iterator[tuple[str, Array]]:
    """Bars and frames wind as the font's outlines do, so that they add to the glyphs that they touch."""
    x, y, width, height, pen = (float(element.get(name, 0)) for name in ("x", "y", "width", "height", "stroke-width"))
    color = element.get("stroke" if pen else "fill") or _CALLERS
    if element.tag == "use":
        left, top, across, down = map(float, (symbol := symbols[element.get("href")]).get("viewBox").split())
        scale = max(width, height) / max(across, down)
        for path in symbol.iter("path"):
            yield color, _rows(path.get("d")) * (scale, scale, 1) + (x - left * scale, y - top * scale, 0)
    elif element.tag == "rect" and pen:
        yield color, _bar(complex(x - pen / 2, y + height / 2), width + pen, height + pen)
        yield color, _bar(complex(x + pen / 2, y + height / 2), width - pen, pen - height)
    elif element.tag == "rect":
        yield color, _bar(complex(x, y + height / 2), width, height)
    elif pen and element.tag == "path":
        start, end = (complex(x, y) for x, y, _ in _rows(element.get("d")))
        yield color, _bar(start, end - start, pen)
    elif element.tag in ("path", "g"):
        yield from ((color, _rows(path.get("d"))) for path in element.iter("path"))


def _rows(data: str) -> Array:
    return rows_of_paths([Path(data)])[0]


def _bar(start: complex, along: complex, thickness: float) -> Array:
    side, path = along / (abs(along) or 1) * 0.5j * thickness, Path()
    for corner in (start - side, start + along - side, start + along + side, start + side):
        path.line_to((corner.real, corner.imag))
    return rows_of_paths([path.close()])[0]
