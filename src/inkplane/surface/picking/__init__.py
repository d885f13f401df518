"""`Picture.pick`. An index finds the items that are near. Geometry decides for plain ones, and pixels for the rest."""

from typing import Any

from inkplane.picture.numbering import pick_in
from inkplane.picture.picture import Picture


@pick_in.register
def _pick(picture: Picture, position: Any, size: Any, view: Any, radius: Any) -> int | None:
    from inkplane.surface.picking.picker import pick  # only programs that pick need its kernels

    return pick(picture, position, size, view, radius)
