"""Affine transforms, and mapping new rows by one.

affine  (a, b, c, d, e, f), as in SVG: (x, y) goes to (a x + c y + e, b x + d y + f).
"""

import math
from typing import Any

from numpy.typing import ArrayLike

from inkplane.inputs.arguments import PLAIN_NUMBERS, Array, finite, number, numbers, one_place
from inkplane.items.columns import (
    COPY,
    COS,
    GRADIENT_A,
    GRADIENT_X,
    HEIGHT,
    IMAGE,
    PLANE,
    PLANE_U,
    PLANE_V,
    PLANE_W,
    POSE_A,
    SHEAR,
    SIN,
    TEXT,
    WIDTH,
    Counts,
    Items,
)
from inkplane.items.traits import DETAIL_TABLE, HAS_PEN, IS_PLACED, detail_tables
from inkplane.items.view import turn
from inkplane.jit import inlined, kernel

Affine = tuple[float, float, float, float, float, float]
IDENTITY: Affine = 1.0, 0.0, 0.0, 1.0, 0.0, 0.0
NO_OFFSET = 0, 0
_LARGEST_FACTOR = 1e100


def affine_of(offset: ArrayLike, angle: float, scale: Any, matrix: Any) -> Affine:
    """Give an affine map from the user's arguments, checked: scale, turn, then move; or else a 2 by 3 matrix."""
    is_upright = type(angle) is int and not angle
    if type(scale) is int and scale == 1:
        if is_upright and matrix is not None and offset is NO_OFFSET:
            return _affine_in(matrix)
        if is_upright and matrix is None:
            x, y = one_place(offset, "offset")
            return 1.0, 0.0, 0.0, 1.0, x, y
        across = down = 1.0
    elif type(scale) in PLAIN_NUMBERS or not (type(scale) in (tuple, list) or numbers(scale, "scale").ndim):
        across = down = number(scale, "scale")
    else:
        across, down = finite(scale, "scale", 2)
    cos, sin = (1.0, 0.0) if is_upright else turn(number(angle, "angle"))
    x, y = (0.0, 0.0) if offset is NO_OFFSET else one_place(offset, "offset")
    affine = cos * across, sin * across, -sin * down, cos * down, x, y
    if matrix is None:
        return affine
    if affine != IDENTITY:
        raise ValueError("matrix must be given alone, with no offset, angle or scale")
    return _affine_in(matrix)


def _affine_in(matrix: Any) -> Affine:
    given: Any = matrix if type(matrix) in (tuple, list) else numbers(matrix, "matrix").tolist()
    try:
        top, bottom, *last = given
        (a, c, e), (b, d, f) = top, bottom
        a, b, c, d, e, f = finite((a, b, c, d, e, f), "matrix", 6)
        if not last or (len(last) == 1 and finite(last[0], "matrix", 3) == (0, 0, 1)):
            return a, b, c, d, e, f
    except (TypeError, ValueError):
        pass
    raise ValueError(f"matrix must be 2 by 3 finite numbers, [[a, c, x], [b, d, y]], not {matrix!r:.60}")


def compose(outer: Affine, inner: Affine) -> Affine:
    """Give the affine map in which `inner` acts first, and then `outer`. Kernels call it as `composed`."""
    a, b, c, d, e, f = outer
    return (
        a * inner[0] + c * inner[1],
        b * inner[0] + d * inner[1],
        a * inner[2] + c * inner[3],
        b * inner[2] + d * inner[3],
        a * inner[4] + c * inner[5] + e,
        b * inner[4] + d * inner[5] + f,
    )


composed = inlined(compose)


def check_size(affine: Affine) -> None:
    """Raise ValueError if a map, with those around it, is too large."""
    if not (max(map(abs, affine[:4])) < _LARGEST_FACTOR and math.isfinite(affine[4]) and math.isfinite(affine[5])):
        raise ValueError("scale and offset must come to less than 1e100 and 1e308, with the transforms around them")


def growth(affine: Affine) -> float:
    """Give how much larger pens become; 0 if it flattens everything."""
    factor = math.sqrt(abs(affine[0] * affine[3] - affine[1] * affine[2]))
    return factor if factor > 1 / _LARGEST_FACTOR else 0.0


def least_stretch(affine: Affine) -> float:
    """Give the least factor by which the map changes a length, in any direction."""
    a, b, c, d, _, _ = affine
    return growth(affine) ** 2 / (math.hypot(a + d, b - c) + math.hypot(a - d, b + c) or 1) * 2


@inlined
def moved(affine: Affine, x: float, y: float) -> tuple[float, float]:
    """Give a point under an affine map."""
    return affine[0] * x + affine[2] * y + affine[4], affine[1] * x + affine[3] * y + affine[5]


@inlined
def matrix_at(row: Array, first: int) -> Affine:
    """Give the affine map, with no shift, whose four numbers start at row[first]."""
    return row[first], row[first + 1], row[first + 2], row[first + 3], 0.0, 0.0


@inlined
def put_matrix(row: Array, first: int, affine: Affine) -> None:
    """Write an affine map, without its shift, from row[first] on."""
    row[first], row[first + 1], row[first + 2], row[first + 3] = affine[0], affine[1], affine[2], affine[3]


@inlined
def sprite_matrix(sprite: Array) -> Affine:
    """Give the map, with no shift, from a sprite's image as a unit square to the canvas."""
    cos, sin, width, height, shear = sprite[COS], sprite[SIN], sprite[WIDTH], sprite[HEIGHT], sprite[SHEAR]
    return width * (cos - shear * sin), width * (sin + shear * cos), -height * sin, height * cos, 0.0, 0.0


@inlined
def map_sprite(sprite: Array, affine: Affine) -> float:
    """Apply an affine map to a sprite's or a label's row, in place. Gives the radius that then reaches its corners."""
    # By its directions, so that one of no size stays finite.
    cos, sin, shear = sprite[COS], sprite[SIN], sprite[SHEAR]
    a, b, c, d, _, _ = composed(affine, (cos - shear * sin, sin + shear * cos, -sin, cos, 0.0, 0.0))
    down = math.hypot(c, d)
    cos, sin = d / down, -c / down
    across = a * cos + b * sin
    sprite[COS], sprite[SIN], sprite[SHEAR] = cos, sin, (b * cos - a * sin) / across
    sprite[WIDTH], sprite[HEIGHT] = sprite[WIDTH] * across, sprite[HEIGHT] * down
    return math.hypot(sprite[WIDTH], abs(sprite[HEIGHT]) + abs(sprite[WIDTH] * sprite[SHEAR])) / 2


@kernel
def map_new_rows(items: Items, old: Counts, new: Counts, affine: Affine) -> tuple[bool, bool]:
    """Do `map_rows`, for a caller in Python."""
    return map_rows(items, old, new, affine)


@inlined
def map_rows(items: Items, old: Counts, new: Counts, affine: Affine) -> tuple[bool, bool]:
    """Map those from `old` up to `new`. Gives whether they show, as unless it flattens; and whether they fit."""
    a, b, c, d, _, _ = affine
    size = a * d - b * c
    if not math.sqrt(abs(size)) > 1 / _LARGEST_FACTOR:
        return False, True
    inverse, factor, fits, pose = (d / size, -b / size, -c / size, a / size, 0.0, 0.0), math.sqrt(abs(size)), True, -1
    for item in range(old.items, new.items):
        shape, detail, on_screen = items.shapes[item], items.details[item], items.style_table[items.styles[item]].screen
        for point in range(items.offsets[item], items.offsets[item + 1] if IS_PLACED[shape] else 0):
            x, y = items.points[point, 0], items.points[point, 1]
            if not math.isnan(x + y):
                items.points[point, 0], items.points[point, 1] = x, y = moved(affine, x, y)
                fits &= math.isfinite(x) & math.isfinite(y)
            if items.radii[point] > 0 and not on_screen and HAS_PEN[shape]:
                items.radii[point] *= factor
                fits &= math.isfinite(items.radii[point])
        if shape in (IMAGE, TEXT) and not on_screen:
            items.radii[items.offsets[item]] = radius = map_sprite(
                detail_tables(items)[DETAIL_TABLE[shape]][detail], affine
            )
            fits &= radius < 1e300
        elif shape == COPY and not on_screen and detail > pose:  # copies that share a pose follow one another
            pose = detail
            put_matrix(items.poses[pose], POSE_A, composed(affine, matrix_at(items.poses[pose], POSE_A)))
        elif shape == PLANE:
            plane = items.planes[detail]
            for first in (PLANE_U, PLANE_V, PLANE_W):
                x, y = plane[first], plane[first + 1]
                plane[first], plane[first + 1] = x * inverse[0] + y * inverse[1], x * inverse[2] + y * inverse[3]
    for row in items.gradients[old.gradients : new.gradients]:
        row[GRADIENT_X], row[GRADIENT_X + 1] = x, y = moved(affine, row[GRADIENT_X], row[GRADIENT_X + 1])
        put_matrix(row, GRADIENT_A, composed(matrix_at(row, GRADIENT_A), inverse))
        fits &= math.isfinite(x) & math.isfinite(y)
    return True, fits
