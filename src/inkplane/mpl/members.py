"""Matplotlib's paths as a picture's items, placed, snapped and clipped by Agg's rules.

member  one path of a call, with its own transform, offset, colors and width. Each of those lists
        starts again when it runs out. It becomes a fill, or a stroke, or the one and then the other.
run     a subpath, or a part of it between vertices that are not finite.

Agg's pixels count down from the canvas's top. The picture's count up from the bottom of the window, which
is the order in which Agg takes an image's rows.
"""

import math
from typing import NamedTuple

import numpy as np

from inkplane.items.columns import CLOSED, FILL, RING
from inkplane.items.transform import Affine, composed, moved
from inkplane.jit import Matrix, Vector, helper, inlined, kernel, signed, unsigned
from inkplane.picture.rows.mixed import Mixed

STOP, MOVETO, LINETO, CURVE3, CURVE4, CLOSEPOLY = 0, 1, 2, 3, 4, 79  # matplotlib's codes
NEVER, ALWAYS, IF_RECTILINEAR = range(3)  # snapping
ROWS_A_VERTEX = 3  # at most: a gap, a point where the line comes back into the canvas, and its own
MOST_SNAPPED = 1024  # vertices, in Agg
_LARGEST_RING = 1000.0  # pixels
_CONTROL = -1.0


class Members(NamedTuple):
    """A collection's paths, transforms and offsets, as flat arrays."""

    vertices: Matrix[np.float64]
    codes: Vector[np.uint8]  # for each vertex, or none at all. A path's first is taken for MOVETO
    starts: Vector[np.int64]  # of each path, and one more
    circle: float  # if the one path is a circle about its origin, and `stay_round`, its radius; else 0
    transforms: Matrix[np.float64]  # (T, 9): 3 by 3 each. There may be none
    master: Affine  # after those, to Agg's pixels
    offsets: Matrix[np.float64]  # there may be none
    offset_transform: Affine  # to Agg's directions
    faces: Matrix[np.float64]  # with none, there are no fills
    edges: Matrix[np.float64]  # and no strokes
    widths: Vector[np.float64]  # pixels
    pens: Vector[np.int32]  # the strokes' styles
    fill_style: int
    snapping: int
    canvas: tuple[float, float]  # dashes start again where a line comes into this; (0, 0) if they do not
    origin: tuple[float, float]  # the picture's, in Agg's pixels


@kernel
def write_members(members: Members, first: int, stop: int, room: Mixed) -> None:
    """Write some members of a collection as a picture's items.

    The room needs an item for each fill and stroke, and for each of those ROWS_A_VERTEX * (vertices + 1) points.
    """
    item = row = 0
    for member in range(first, stop):
        path = _cycled(member, len(members.starts) - 1)
        begin, end, affine = members.starts[path], members.starts[path + 1], _affine_of(members, member)
        width = members.widths[_cycled(member, len(members.widths))] if len(members.edges) else 0.0
        radius, snap = members.circle * abs(affine[0]), _snap_of(members, begin, end, affine, width)
        center = affine[4] - members.origin[0], members.origin[1] - affine[5]
        shows = math.isfinite(affine[4] + affine[5])
        if len(members.faces):
            if _take_color(members.faces, member, room, item) and shows:
                if radius > 0:
                    row = _put(room, row, center, radius)
                elif not members.circle:
                    room.shapes[item], room.styles[item] = FILL, members.fill_style
                    row = _write_runs(members, begin, end, affine, snap, 0.0, room, row)
            room.ends[item], item = row, item + 1
        if len(members.edges):
            if _take_color(members.edges, member, room, item) and shows and width > 0:
                if radius > 0:
                    room.shapes[item] = RING
                    hole = abs(radius - width / 2)  # in Agg, an edge wider than its circle leaves one too
                    row = _put(room, _put(room, row, center, radius + width / 2), center, hole)
                elif not members.circle:
                    room.styles[item] = members.pens[_cycled(member, len(members.pens))]
                    row = _write_runs(members, begin, end, affine, snap, width / 2, room, row)
            room.ends[item], item = row, item + 1


@kernel
def stay_round(members: Members) -> bool:
    """Does every transform keep the circle a circle, small enough to be a ring?"""
    for member in range(max(len(members.transforms), 1)):
        a, b, c, d, _, _ = _affine_of(members, member)
        if not (b == c == 0 and abs(a) == abs(d) and members.circle * abs(a) < _LARGEST_RING):
            return False
    return True


@inlined
def _cycled(member: int, length: int) -> int:
    """Spares the division for one value, and for one each."""
    return unsigned(member if member < length else 0 if length == 1 else member % length)


@inlined
def _take_color(colors: Matrix[np.float64], member: int, room: Mixed, item: int) -> bool:
    """Gives whether it shows."""
    own = colors[_cycled(member, len(colors))]
    for channel in range(4):
        room.colors[unsigned(item), channel] = min(own[channel], 1.0) if own[channel] > 0 else 0.0
    return own[3] > 0


@inlined
def _affine_of(members: Members, member: int) -> Affine:
    affine = members.master
    if len(members.transforms):
        own = members.transforms[_cycled(member, len(members.transforms))]
        affine = composed(affine, (own[0], own[3], own[1], own[4], own[2], own[5]))
    if not len(members.offsets):
        return affine
    offset = members.offsets[_cycled(member, len(members.offsets))]
    x, y = moved(members.offset_transform, offset[0], offset[1])
    return affine[0], affine[1], affine[2], affine[3], affine[4] + x, affine[5] + y


@inlined
def _code_at(members: Members, vertex: int, begin: int) -> int:
    code = signed(members.codes[unsigned(vertex)]) if len(members.codes) else LINETO
    return MOVETO if vertex == begin and code == LINETO else code


@inlined
def _vertex_at(members: Members, vertex: int, affine: Affine) -> tuple[float, float]:
    return moved(affine, members.vertices[unsigned(vertex), 0], members.vertices[unsigned(vertex), 1])


@inlined
def _snap_of(members: Members, begin: int, end: int, affine: Affine, width: float) -> float:
    """What is added to a vertex after rounding it, or -1 if it is not rounded."""
    if (
        members.snapping == NEVER
        or members.circle
        or (members.snapping == IF_RECTILINEAR and end - begin > MOST_SNAPPED)
    ):
        return -1.0
    start = last = math.nan, math.nan
    for vertex in range(begin, end if members.snapping == IF_RECTILINEAR else begin):
        code = _code_at(members, vertex, begin)
        here = start if code == CLOSEPOLY else _vertex_at(members, vertex, affine)
        if code == MOVETO:
            start = here
        elif code in (CURVE3, CURVE4) or (abs(here[0] - last[0]) >= 1e-4 and abs(here[1] - last[1]) >= 1e-4):
            return -1.0
        last = here
    return 0.5 if np.floor(width + 0.5) % 2 == 1 else 0.0


@inlined
def _put(room: Mixed, row: int, point: tuple[float, float], radius: float) -> int:
    room.points[unsigned(row), 0], room.points[unsigned(row), 1], room.radii[unsigned(row)] = point[0], point[1], radius
    return row + 1


@inlined
def _placed(members: Members, point: tuple[float, float], snap: float) -> tuple[float, float]:
    x, y = (np.floor(point[0] + 0.5) + snap, np.floor(point[1] + 0.5) + snap) if snap >= 0 else point
    return x - members.origin[0], members.origin[1] - y


@inlined
def _write_runs(
    members: Members, begin: int, end: int, affine: Affine, snap: float, radius: float, room: Mixed, row: int
) -> int:
    """A fill's if `radius` is 0. Gives the next row."""
    first_row = run = row
    start = pen = math.nan, math.nan
    whole, vertex = True, begin  # nothing of the subpath has been left out
    is_plain = snap < 0 and not (len(members.codes) or members.canvas[0])
    while vertex < end:
        code = _code_at(members, vertex, begin)
        controls = code - LINETO if code in (CURVE3, CURVE4) else 0
        if code == STOP or vertex + controls >= end:
            break
        here = start if code == CLOSEPOLY else _vertex_at(members, vertex + controls, affine)
        size = here[0] + here[1] + pen[0] + pen[1]
        for control in range(vertex, vertex + controls):
            size += sum(_vertex_at(members, control, affine))
        a, b, shows = pen, here, code != MOVETO and math.isfinite(size)
        if shows and members.canvas[0] and not controls:
            a, b, shows = _within(members.canvas, pen, here)
        if not shows or a != pen:
            run = row = _end_run(room, run, row, radius, False)
        if shows:
            if row == run:
                row = _put(room, row, _placed(members, a, snap), radius)
            for control in range(vertex, vertex + controls):
                row = _put(room, row, _placed(members, _vertex_at(members, control, affine), snap), _CONTROL)
            row = _put(room, row, _placed(members, b, snap), radius)
        start, whole = (here, True) if code == MOVETO else (start, whole and shows and a == pen and b == here)
        if code == CLOSEPOLY and whole:
            run = row = _end_run(room, run, row, radius, True)
        pen, vertex = here, vertex + controls + 1
        while row > run and vertex < end and is_plain:  # the rest of an unbroken line, three times as fast
            here = _vertex_at(members, vertex, affine)
            if not math.isfinite(here[0] + here[1]):
                break
            row, pen, vertex = _put(room, row, _placed(members, here, -1.0), radius), here, vertex + 1
    row = _end_run(room, run, row, radius, False)
    return row - (row > first_row and room.radii[unsigned(row - 1)] != CLOSED)


@inlined
def _end_run(room: Mixed, run: int, row: int, radius: float, closed: bool) -> int:
    """With a gap. A fill's gets back to its start, and one with no length is dropped, since Agg draws no dots."""
    if row == run:
        return row
    start, other = (room.points[unsigned(run), 0], room.points[unsigned(run), 1]), run + 1
    while other < row and (room.points[unsigned(other), 0], room.points[unsigned(other), 1]) == start:
        other += 1
    if other == row:
        return run
    if not radius and (room.points[unsigned(row - 1), 0], room.points[unsigned(row - 1), 1]) != start:
        row = _put(room, row, start, 0.0)
    return _put(room, row, (math.nan, math.nan), CLOSED if closed and radius else 0.0)


@helper
def _within(
    canvas: tuple[float, float], a: tuple[float, float], b: tuple[float, float]
) -> tuple[tuple[float, float], tuple[float, float], bool]:
    """The part of a segment within a pixel of the canvas, and whether there is any."""
    enters, leaves = 0.0, 1.0
    for axis in range(2):
        step, low, high = b[axis] - a[axis], -1 - a[axis], canvas[axis] + 1 - a[axis]
        if step:
            enters, leaves = max(enters, min(low / step, high / step)), min(leaves, max(low / step, high / step))
        elif not low <= 0 <= high:
            return a, b, False
    across, down = b[0] - a[0], b[1] - a[1]
    start = (a[0] + across * enters, a[1] + down * enters) if enters else a
    end = (a[0] + across * leaves, a[1] + down * leaves) if leaves < 1 else b
    return start, end, enters <= leaves and math.isfinite(start[0] + start[1] + end[0] + end[1])
