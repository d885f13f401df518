"""A region of the canvas as a file."""

import math

from numpy.typing import ArrayLike

from inkplane.files import PathLike
from inkplane.formats.render import render
from inkplane.picture.arguments import Bounds, positive, rectangle
from inkplane.picture.color import Color
from inkplane.picture.strokes import union
from inkplane.picture.texture import MAX_SIDE
from inkplane.picture.view import View
from inkplane.surface.encode import image_format, save_pixels
from inkplane.surface.surface import Thing, parts_of

BLANK_PAGE = (0.0, 0.0, 800.0, 600.0)


def export(
    thing: Thing,
    path: PathLike,
    *,
    region: ArrayLike | None = None,
    scale: float = 1,
    background: Color | None = None,
    renderer: str | None = None,
) -> None:
    """Write `region`, (left, top, right, bottom) or else all the ink, as PNG or JPEG at `scale` pixels a unit."""
    image_format(path)
    scale = positive(scale, "scale")
    left, top, right, bottom = _all_of(thing) if region is None else check_region(region)
    sides = (right - left) * scale, (bottom - top) * scale
    if max(sides) > MAX_SIDE + 1e-6:
        raise ValueError(
            f"region and scale come to {sides[0]:.6g} by {sides[1]:.6g} pixels; the limit is {MAX_SIDE} a side"
        )
    width, height = (max(math.ceil(side - 1e-6), 1) for side in sides)
    view = View((left + width / 2 / scale, top + height / 2 / scale), scale)
    save_pixels(render(thing, (width, height), view=view, background=background, renderer=renderer), path)


def check_region(region: ArrayLike) -> Bounds:
    left, top, right, bottom = rectangle(region, "region")
    if left == right or top == bottom:
        raise ValueError(f"region must have a width and a height, not {region!r}")
    return left, top, right, bottom


def _all_of(thing: Thing) -> Bounds:
    parts = parts_of(thing)
    if not all(hasattr(type(part), "bounds") or hasattr(part, "bounds") for part in parts):
        raise ValueError("region must be given for a drawable that has no bounds")
    return union([part.bounds for part in parts]) or BLANK_PAGE  # type: ignore[attr-defined]
