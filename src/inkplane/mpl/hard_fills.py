"""Polygons that are not anti-aliased, as meshes and filled contours are, and Gouraud's triangles.

An opaque one takes every pixel that it touches, as in Agg. A translucent one takes those whose middles it holds, so
that neighbours never blend twice and show no seam.

band     the rows that one thread fills.
winding  for each pixel of the band, how the winding number changes there from the pixel on its left.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from inkplane.inputs.arguments import Array
from inkplane.items.transform import Affine, moved
from inkplane.jit import Matrix, Vector, helper, inlined, kernel, signed, unsigned
from inkplane.jit.machine import core_count
from inkplane.jit.workers import for_each
from inkplane.mpl.members import ALWAYS, CLOSEPOLY, IF_RECTILINEAR, MOST_SNAPPED, MOVETO
from inkplane.mpl.overlay import Window, blend

Point = tuple[float, float]
Band = tuple[int, int, int]  # its first row, its end, and its width
_LEAST_ROWS = 64  # of a band, each of which looks at every polygon


class Polygons(NamedTuple):
    """Their vertices are finite, and none is a curve's."""

    vertices: Matrix[np.float64]
    codes: Vector[np.uint8]  # for each vertex, or none at all
    starts: Vector[np.int64]  # of each polygon, and one more. Empty for a mesh
    across: int  # if the vertices are the corners of a mesh, its cells in a row; else 0
    colors: Matrix[np.float64]  # they start again when they run out
    is_shaded: bool  # triangles, with a color for each vertex
    snapping: int
    affine: Affine  # to Agg's pixels


def draw_hard_fills(renderer: Any, gc: Any, window: Window, polygons: Polygons) -> None:
    """Blend the polygons into Agg's pixels, in their order."""
    width, height = window.size
    pixels, bands = np.zeros((height, width), np.uint32), max(min(core_count(), height // _LEAST_ROWS), 1)

    def fill(band: int) -> None:
        top, bottom = height * band // bands, height * (band + 1) // bands
        winding: Array = np.zeros((bottom - top, width + 1), np.int16)
        _fill_band(polygons, (float(window.left), float(window.bottom)), (top, bottom, width), winding, pixels)

    for_each(fill, bands)
    blend(renderer, gc, window, pixels[..., None].view(np.uint8))


@kernel
def _fill_band(
    polygons: Polygons, origin: Point, band: Band, winding: Matrix[np.int16], pixels: Matrix[np.uint32]
) -> None:
    across, colors = polygons.across, polygons.colors
    count = (len(polygons.vertices) // (across + 1) - 1) * across if across else len(polygons.starts) - 1
    for member in range(count):
        first = member + member // across if across else polygons.starts[member]
        corners = 4 if across else polygons.starts[member + 1] - first
        snaps = polygons.snapping == ALWAYS or (
            polygons.snapping == IF_RECTILINEAR and _is_rectilinear(polygons, first, corners)
        )
        left, top, right, bottom = math.inf, math.inf, -math.inf, -math.inf
        for corner in range(corners):
            if _code_at(polygons, first + corner) != CLOSEPOLY:
                x, y = _corner_at(polygons, first, corner, snaps, origin)
                left, top, right, bottom = min(left, x), min(top, y), max(right, x), max(bottom, y)
        if not (max(top, band[0]) < min(bottom, band[1]) and max(left, 0) < min(right, band[2])):
            continue
        own = first if polygons.is_shaded else member if member < len(colors) else member % len(colors)
        color = _color_at(colors, own)
        word = _word_of(color)
        shades = _shades_of(polygons, first, origin) if polygons.is_shaded else (color, color, color)
        touches = word >> 24 == 255 and not polygons.is_shaded
        start = pen = _corner_at(polygons, first, 0, snaps, origin)
        for corner in range(1, corners + 1):
            code = _code_at(polygons, first + corner) if corner < corners else CLOSEPOLY
            here = start if code == CLOSEPOLY else _corner_at(polygons, first, corner, snaps, origin)
            _add_edge(pen, start if code == MOVETO else here, band, word if touches else 0, winding, pixels)
            start, pen = here if code == MOVETO else start, here
        columns = int(max(left, 0.0)), math.ceil(min(right, band[2]))
        for row in range(int(max(top, band[0])), math.ceil(min(bottom, band[1]))):
            turns = 0
            for column in range(columns[0], columns[1]):
                turns += winding[unsigned(row - band[0]), unsigned(column)]
                winding[unsigned(row - band[0]), unsigned(column)] = 0
                if turns:
                    shown = _shade_at(shades, column + 0.5, row + 0.5) if polygons.is_shaded else word
                    old = signed(pixels[unsigned(row), unsigned(column)])
                    pixels[unsigned(row), unsigned(column)] = _over(shown, old) if shown >> 24 < 255 and old else shown
            winding[unsigned(row - band[0]), unsigned(columns[1])] = 0


@inlined
def _add_edge(a: Point, b: Point, band: Band, word: int, winding: Matrix[np.int16], pixels: Matrix[np.uint32]) -> None:
    """Note where it crosses the middles of rows; and unless `word` is 0, give that to the pixels that it touches."""
    turn, (x0, y0), (x1, y1) = (1, a, b) if a[1] < b[1] else (-1, b, a)
    if not max(y0, band[0]) <= min(y1, band[1]) or a == b:
        return
    slope, width = (x1 - x0) / (y1 - y0) if y1 > y0 else 0.0, float(band[2])
    low, high = min(max(min(x0, x1), 0.0), width), min(max(x0, x1, 0.0), width)  # rounding never leaves the box
    for row in range(int(max(y0, band[0])), math.ceil(min(y1, band[1]))):
        if y0 <= row + 0.5 < y1:
            column = math.ceil(_held(x0 + slope * (row + 0.5 - y0), low, high) - 0.5)
            winding[unsigned(row - band[0]), unsigned(column)] += turn
        if word:
            enters = _held(x0 + slope * (row - y0) if row > y0 else x0, low, high)
            leaves = _held(x0 + slope * (row + 1 - y0) if row + 1 < y1 else x1, low, high)
            column, stop = int(min(enters, leaves)), math.ceil(max(enters, leaves))
            while column < stop:
                pixels[unsigned(row), unsigned(column)] = word
                column += 1 + (column < 0)  # never so, but it keeps LLVM from vectorising a loop of one or two turns


@inlined
def _held(value: float, low: float, high: float) -> float:
    """NaN becomes `low`."""
    return min(value, high) if value > low else low


@inlined
def _code_at(polygons: Polygons, vertex: int) -> int:
    return signed(polygons.codes[unsigned(vertex)]) if len(polygons.codes) else signed(-1)


@inlined
def _corner_at(polygons: Polygons, first: int, corner: int, snaps: bool, origin: Point) -> Point:
    """Among the window's pixels, from the bottom up."""
    across = polygons.across
    vertex = unsigned(first + ((corner >> 1) + (0 < corner < 3) * (across + 1) if across else corner))
    x, y = moved(polygons.affine, polygons.vertices[vertex, 0], polygons.vertices[vertex, 1])
    if snaps:
        x, y = np.floor(x + 0.5), np.floor(y + 0.5)
    return x - origin[0], origin[1] - y


@inlined
def _is_rectilinear(polygons: Polygons, first: int, corners: int) -> bool:
    if not 0 < corners <= MOST_SNAPPED:
        return False
    last = _corner_at(polygons, first, 0, False, (0.0, 0.0))
    for corner in range(1, corners):
        code, here = _code_at(polygons, first + corner), _corner_at(polygons, first, corner, False, (0.0, 0.0))
        if code != MOVETO and code != CLOSEPOLY and min(abs(here[0] - last[0]), abs(here[1] - last[1])) >= 1e-4:
            return False
        last = here
    return True


Color = tuple[float, float, float, float]


@inlined
def _color_at(colors: Matrix[np.float64], row: int) -> Color:
    own = colors[unsigned(row)]
    return own[0], own[1], own[2], own[3]


@inlined
def _word_of(color: Color) -> int:
    word = 0
    for channel in range(4):
        word |= int(_held(color[channel], 0.0, 1.0) * 255 + 0.5) << 8 * channel
    return word


@inlined
def _shades_of(polygons: Polygons, first: int, origin: Point) -> tuple[Color, Color, Color]:
    """A triangle's color at (0, 0), and how it changes across and down."""
    ax, ay = _corner_at(polygons, first, 0, False, origin)
    bx, by = _corner_at(polygons, first, 1, False, origin)
    cx, cy = _corner_at(polygons, first, 2, False, origin)
    area = (bx - ax) * (cy - ay) - (cx - ax) * (by - ay)
    scale = 1 / area if area else 0.0
    a = _color_at(polygons.colors, first)
    b = _mixed(_color_at(polygons.colors, first + 1), 1.0, a, -1.0)
    c = _mixed(_color_at(polygons.colors, first + 2), 1.0, a, -1.0)
    across, down = (
        _mixed(b, (cy - ay) * scale, c, (ay - by) * scale),
        _mixed(c, (bx - ax) * scale, b, (ax - cx) * scale),
    )
    return _mixed(_mixed(a, 1.0, across, -ax), 1.0, down, -ay), across, down


@inlined
def _mixed(a: Color, share: float, b: Color, other: float) -> Color:
    return (
        a[0] * share + b[0] * other,
        a[1] * share + b[1] * other,
        a[2] * share + b[2] * other,
        a[3] * share + b[3] * other,
    )


@inlined
def _shade_at(shades: tuple[Color, Color, Color], x: float, y: float) -> int:
    return _word_of(_mixed(_mixed(shades[0], 1.0, shades[2], y), 1.0, shades[1], x))


@helper
def _over(new: int, old: int) -> int:
    """Both have straight alpha."""
    share, rest = (new >> 24) / 255, (old >> 24) / 255 * (1 - (new >> 24) / 255)
    word = int((share + rest) * 255 + 0.5) << 24
    for shift in range(0, 24 if word else 0, 8):
        word |= int(((new >> shift & 255) * share + (old >> shift & 255) * rest) / (share + rest) + 0.5) << shift
    return word
