"""Xournal and Xournal++ files: XML pages, laid out downward."""

import re
from typing import BinaryIO, NamedTuple
from xml.parsers import expat

import numpy as np

from inkplane.canvas.layout import MAX_LAYERS
from inkplane.errors import Unreadable
from inkplane.formats.drawing import ForeignDrawing, ForeignLayer
from inkplane.formats.unpack import unpack
from inkplane.picture.arguments import Array
from inkplane.picture.color import Rgba, rgb
from inkplane.picture.strokes import Strokes, no_strokes, offsets_of, point_indices

MAX_NESTING = 32
MAX_STROKES = 2_000_000
MAX_OTHER_ELEMENTS = 200_000
_NEWEST = 5
_UNITS_PER_POINT = 96 / 72
_PAGE_GAP, _A4_HEIGHT = 18.0, 841.89  # points
_HIGHLIGHTER_OPACITY = 0.47
_LARGEST = 1e30

_INKS = {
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
_PAPERS = _INKS | {"blue": 0xA0E8FF, "green": 0x80FFC0, "orange": 0xFFC080, "yellow": 0xFFFF80, "pink": 0xFFC0D4}
_RULINGS = {"ruled", "lined", "staves", "graph", "dotted", "isodotted", "isograph"}
_NOT_INK = {"text": "text", "link": "text", "image": "image", "teximage": "image"}
_IN_LAYER = ["page", "layer"]


class _Stroke(NamedTuple):
    points: Array  # (N, 2), in points from the top of the first page
    widths: Array  # (N,): of the segment that starts at each point; the last is unused unless N is 1
    color: Rgba


def read_xournal(file: BinaryIO) -> ForeignDrawing:
    xml, damage = unpack(file)
    reader, parser = _Reader(), expat.ParserCreate()
    parser.buffer_text = True
    parser.StartElementHandler, parser.EndElementHandler = reader.start, reader.end
    parser.CharacterDataHandler = reader.text
    parser.EntityDeclHandler = parser.AttlistDeclHandler = _refuse_declarations
    try:
        parser.Parse(xml.lstrip(), False)
        try:
            parser.Parse(b"", True)
        except expat.ExpatError:
            damage = damage or "is cut off"
    except (expat.ExpatError, LookupError, ValueError) as error:  # the last two: an unknown encoding
        damage = damage or f"is damaged ({error})"
    if not reader.recognised:
        raise Unreadable("is not a Milton or Xournal++ drawing, or is cut off before its first page")
    reader.drawing.damage = damage
    return reader.finish()


def _refuse_declarations(*_: object) -> None:
    raise Unreadable("declares XML entities or attributes, which no drawing does and which can expand without limit")


class _Reader:
    def __init__(self) -> None:
        self.drawing = ForeignDrawing()
        self.recognised = False
        self._path: list[str] = []  # the open elements, below the root
        self._top = self._next_top = 0.0
        self._paper: Rgba | None = None
        self._layer = -1
        self._names: list[str] = []
        self._highlights: list[list[_Stroke]] = []
        self._inks: list[list[_Stroke]] = []
        self._attributes: dict[str, str] = {}
        self._text: list[str] | None = None
        self._strokes = self._others = 0

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        if not self.recognised:
            _check_root(tag, attributes)
            self.recognised = True
            return
        if self._path == _IN_LAYER and tag == "stroke":
            self._attributes, self._text = attributes, []
            self._strokes += 1
        else:
            self._start_other(tag, attributes)
            self._others += 1
        self._path.append(tag)
        if len(self._path) > MAX_NESTING:
            raise Unreadable(f"nests elements past the limit of {MAX_NESTING}")
        if self._strokes > MAX_STROKES or self._others > MAX_OTHER_ELEMENTS:
            raise Unreadable(f"is past the limit of {MAX_STROKES:,} strokes and {MAX_OTHER_ELEMENTS:,} other elements")

    def text(self, text: str) -> None:
        if self._text is not None:
            self._text.append(text)

    def end(self, _: str) -> None:
        del self._path[-1:]
        if self._text is not None and self._path == _IN_LAYER:
            self._add_stroke(self._attributes, "".join(self._text))
            self._text = None

    def finish(self) -> ForeignDrawing:
        for index, name in enumerate(self._names):
            # Xournal++ multiplies highlighters in; under the ink they leave it just as dark.
            strokes = _with_gaps(self._highlights[index] + self._inks[index])
            self.drawing.layers.append(ForeignLayer(name or f"Layer {index + 1}", strokes))
        self.drawing.background = self._paper or "white"
        return self.drawing

    def _start_other(self, tag: str, attributes: dict[str, str]) -> None:
        if not self._path and tag == "page":
            height = _number(attributes.get("height", ""), _A4_HEIGHT)
            self._top, self._next_top, self._layer = self._next_top, self._next_top + height + _PAGE_GAP, -1
        elif self._path == ["page"] and tag == "background":
            self._read_background(attributes)
        elif self._path == ["page"] and tag == "layer":
            self._layer += 1
            if self._layer == MAX_LAYERS:
                raise Unreadable(f"is past the limit of {MAX_LAYERS:,} layers")
            if self._layer == len(self._names):
                self._names.append("")
                self._highlights.append([])
                self._inks.append([])
            self._names[self._layer] = self._names[self._layer] or attributes.get("name", "")
        elif self._path == _IN_LAYER and tag in _NOT_INK:
            self.drawing.left_out[_NOT_INK[tag]] += 1
        elif tag == "stroke":
            self.drawing.left_out["misplaced stroke"] += 1

    def _read_background(self, attributes: dict[str, str]) -> None:
        kind, left_out = attributes.get("type"), self.drawing.left_out
        if kind in ("pdf", "pixmap"):
            left_out["PDF background" if kind == "pdf" else "background image"] += 1
            return
        paper = _color(attributes.get("color", ""), _PAPERS, "white")
        self._paper = self._paper or paper
        left_out["page color"] += paper != self._paper
        left_out["page ruling"] += attributes.get("style") in _RULINGS

    def _add_stroke(self, attributes: dict[str, str], text: str) -> None:
        left_out, tool, style = self.drawing.left_out, attributes.get("tool"), attributes.get("style", "")
        left_out["fill"] += attributes.get("fill", "-1") != "-1"
        left_out["dash pattern"] += style in ("dash", "dashdot", "dot") or style.startswith("cust:")
        left_out["flat cap"] += attributes.get("capStyle") in ("butt", "square")
        try:
            coordinates = np.array(text.split(), np.float64)
            stated = np.array(attributes.get("width", "").split(), np.float64)
            nominal, varying = stated[0], stated[1:]
            if "pressures" in attributes:
                varying = np.array(attributes["pressures"].split(), np.float64)
        except (ValueError, IndexError):
            left_out["unreadable stroke"] += 1
            return
        points = coordinates[: len(coordinates) // 2 * 2].reshape(-1, 2) + (0, self._top)
        widths = np.full(len(points), nominal)
        if tool != "highlighter" and len(varying) and len(points) > 1:
            count = min(len(varying), len(points) - 1)  # as in Xournal++, too few widths shorten the stroke
            points, widths = points[: count + 1], widths[: count + 1]
            widths[:count] = varying[:count]
        color = _color("white" if tool == "eraser" else attributes.get("color", ""), _INKS, "black")
        if tool == "highlighter":
            self._highlights[self._layer].append(_Stroke(points, widths, (*color[:3], _HIGHLIGHTER_OPACITY)))
        else:
            self._inks[self._layer].append(_Stroke(points, widths, color))


def _check_root(tag: str, attributes: dict[str, str]) -> None:
    if tag == "mlt":
        raise Unreadable("is a video editor's MLT project, not a Milton drawing")
    if tag not in ("xournal", "MrWriter"):
        raise Unreadable(f"is XML that starts with <{tag:.40}>, not a Milton or Xournal++ drawing")
    version = _number(attributes.get("fileversion", ""), 1)
    if version > _NEWEST:
        raise Unreadable(f"has Xournal++ format version {version:g}; inkplane reads 1 to {_NEWEST}, and nothing newer")


def _number(text: str, default: float) -> float:
    try:
        return float(text) if 0 < float(text) < _LARGEST else default
    except ValueError:
        return default


def _color(text: str, names: dict[str, int], default: str) -> Rgba:
    """Opaque, since the tool decides the opacity. Digits are one number with alpha last, however few."""
    value = int(text[1:], 16) >> 8 if re.fullmatch("#[0-9a-fA-F]{1,8}", text) else names.get(text, names[default])
    return rgb(*value.to_bytes(3, "big"))


def _with_gaps(strokes: list[_Stroke]) -> Strokes:
    """Widths of segments become widths of points, and segments of no width become gaps."""
    if not strokes:
        return no_strokes()
    point_lists, width_lists, colors = zip(*strokes, strict=True)
    points, widths = np.concatenate(point_lists), np.concatenate(width_lists)
    lengths = np.array(list(map(len, width_lists)))
    offsets = offsets_of(lengths)
    last = np.zeros(len(points), bool)
    last[offsets[1:][lengths > 0] - 1] = True

    sound = (np.abs(points) < _LARGEST).all(axis=1)
    wide = (widths > 0) & (widths < _LARGEST) & sound
    leaves = wide & ~last & np.roll(sound, -1)  # a drawn segment starts at this point
    arrives = np.roll(leaves, 1)
    kept = leaves | arrives | (wide & np.repeat(lengths == 1, lengths))
    widths = np.where(arrives & ~leaves, np.roll(widths, 1), widths)

    # A point that ends one run while another follows in its stroke is written twice: the second is the gap.
    kept_so_far = offsets_of(kept)
    followed = kept_so_far[1:] < np.repeat(kept_so_far[offsets[1:]], lengths)
    copies = kept.astype(np.int64) + (kept & ~leaves & followed)
    gaps = point_indices(np.zeros_like(copies), copies) == 1
    points, widths = np.repeat(points, copies, axis=0), np.repeat(widths, copies)
    points[gaps], widths[gaps] = np.nan, 0
    return Strokes(
        points * _UNITS_PER_POINT,
        widths * _UNITS_PER_POINT,
        offsets_of(copies)[offsets],
        np.array(colors, np.float32),
        np.zeros(len(strokes), bool),
    )
