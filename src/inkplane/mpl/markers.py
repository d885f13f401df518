"""Markers that are all alike. Agg puts each on a whole pixel, so it draws one, and we stamp copies of that."""

from typing import Any, NamedTuple

import numpy as np

from inkplane.images.image import Image
from inkplane.inputs.arguments import Array
from inkplane.items.transform import Affine, moved
from inkplane.jit import Matrix, kernel
from inkplane.mpl.overlay import Window, overlay_on

_FURTHEST = 256  # pixels from its place
_STAMPS_A_DRAW = 2**21  # bounds the memory


class Stamp(NamedTuple):
    image: Image  # from the bottom up
    middle: tuple[float, float]  # from the lower left corner of the pixel that the marker is put on
    ink: int  # pixels


def stamp_of(renderer: Any, gc: Any, marker_path: Any, marker_trans: Any, face: Any) -> Stamp | None:
    """A marker as Agg draws it, as an image to stamp. None if it is blank, or too large for that."""
    from matplotlib.backends.backend_agg import RendererAgg  # the kernel below is compiled without matplotlib
    from matplotlib.path import Path
    from matplotlib.transforms import IdentityTransform

    width = gc.get_linewidth() * renderer.dpi / 72  # which is also Agg's miter limit
    furthest = np.abs(marker_trans.transform(marker_path.vertices)).max(initial=0) + width * max(width, 2) / 2 + 3
    if not furthest < _FURTHEST:
        return None
    reach, unclipped = int(furthest), renderer.new_gc()
    unclipped.copy_properties(gc)
    unclipped.set_clip_rectangle(None)
    unclipped.set_clip_path(None)
    sheet: Any = RendererAgg(2 * reach, 2 * reach, renderer.dpi)  # type: ignore[no-untyped-call]
    sheet._renderer.draw_markers(
        unclipped, marker_path, marker_trans, Path([(reach, reach)]), IdentityTransform(), face
    )
    pixels = np.asarray(sheet.buffer_rgba())[::-1]
    rows, columns = np.nonzero(pixels[..., 3])
    if not len(rows):
        return None
    left, right, bottom, top = int(columns.min()), int(columns.max()) + 1, int(rows.min()), int(rows.max()) + 1
    return Stamp(
        Image(pixels[bottom:top, left:right]), ((left + right) / 2 - reach, (bottom + top) / 2 - reach), len(rows)
    )


def draw_stamps(renderer: Any, gc: Any, window: Window, stamp: Stamp, places: Array, matrix: Array) -> None:
    """Blend a stamp into Agg's pixels at each of `places`, which `matrix` maps to the figure."""
    (a, c, e), (b, d, f), _ = matrix.tolist()
    in_agg = a, -b, c, -d, e + 0.5, int(renderer.height) + 0.5 - f
    origin = stamp.middle[0] - window.left, stamp.middle[1] + window.bottom
    with overlay_on(renderer, gc, window) as overlay:
        for first in range(0, len(places), _STAMPS_A_DRAW):
            some = places[first : first + _STAMPS_A_DRAW]
            middles = np.empty_like(some)
            count = _place(some, in_agg, origin, middles)
            overlay.picture.clear()
            overlay.picture.sprites(stamp.image, middles[:count], smooth=False)
            overlay.surface.draw(overlay.picture)


@kernel
def _place(places: Matrix[np.float64], affine: Affine, origin: tuple[float, float], out: Matrix[np.float64]) -> int:
    """Gives how many are finite."""
    count = 0
    for place in places:
        x, y = moved(affine, place[0], place[1])
        out[count, 0], out[count, 1] = origin[0] + np.floor(x), origin[1] - np.floor(y)
        count += abs(x) + abs(y) < 1e9
    return count
