"""Markers that are all alike. Agg puts each on a whole pixel, so it draws one, and we stamp copies of that."""

from typing import Any, NamedTuple

import numpy as np

from inkplane.images.image import Image
from inkplane.inputs.arguments import Array
from inkplane.items.transform import Affine, moved
from inkplane.jit import Matrix, kernel
from inkplane.mpl import costs
from inkplane.mpl.overlay import Window, overlay_on
from inkplane.mpl.piles import draw_pile

_FURTHEST = 256  # pixels from its place
_STAMPS_A_DRAW = 2**21  # bounds the memory


class Stamp(NamedTuple):
    """Its alphas are floats, so that ink too faint for eight bits still piles up."""

    colors: Array  # (height, width, 3), from the bottom up; or (3,), if it has just one
    alphas: Array
    corner: Array  # its lower left, from that of the pixel that the marker is put on


def stamp_of(renderer: Any, gc: Any, marker_path: Any, marker_trans: Any, face: Array, edge: Array) -> Stamp | None:
    """Give a marker with Agg's coverage, and these colors, each (1, 4) or empty. None if it is blank, or too large."""
    from matplotlib.backends.backend_agg import RendererAgg  # the kernel below is compiled without matplotlib
    from matplotlib.path import Path
    from matplotlib.transforms import IdentityTransform

    width = gc.get_linewidth() * renderer.dpi / 72  # which is also Agg's miter limit
    furthest = np.abs(marker_trans.transform(marker_path.vertices)).max(initial=0) + width * max(width, 2) / 2 + 3
    if not furthest < _FURTHEST:
        return None
    reach, state = int(furthest), renderer.new_gc()
    state.copy_properties(gc)
    state.set_clip_rectangle(None)
    state.set_clip_path(None)
    state.set_alpha(None)

    def alphas_of(color: Array, is_face: bool) -> Array:
        sheet: Any = RendererAgg(2 * reach, 2 * reach, renderer.dpi)  # type: ignore[no-untyped-call]
        state.set_foreground((0, 0, 0, 1 - is_face), isRGBA=True)
        place = Path([(reach, reach)]), IdentityTransform()
        sheet._renderer.draw_markers(state, marker_path, marker_trans, *place, (0, 0, 0, 1) if is_face else None)
        return np.asarray(sheet.buffer_rgba())[::-1, :, 3] * (color[:, 3].sum() / 255)

    over = alphas_of(edge, False)
    under = alphas_of(face, True) * (1 - over)
    rows, columns = np.nonzero((alphas := over + under) > 0)
    if not len(rows):
        return None
    box = slice(rows.min(), rows.max() + 1), slice(columns.min(), columns.max() + 1)
    colors = np.concatenate([face, edge])[:, :3]
    if (colors[0] == colors[-1]).all():
        colors = colors[0]
    else:
        colors = colors[0] + (colors[1] - colors[0]) * (over / alphas.clip(1e-300))[box][..., None]
    return Stamp(colors, alphas[box], np.array([columns.min(), rows.min()]) - reach)


def draw_stamps(renderer: Any, gc: Any, window: Window, stamp: Stamp, places: Array, matrix: Array) -> None:
    """Blend a stamp into Agg's pixels at each of `places`, which `matrix` maps to the figure."""
    (a, c, e), (b, d, f), _ = matrix.tolist()
    in_agg, (height, width) = (a, -b, c, -d, e + 0.5, int(renderer.height) + 0.5 - f), stamp.alphas.shape
    if stamp.colors.ndim == 1 and costs.is_pile_quicker(len(places), stamp.alphas.size, window):
        draw_pile(renderer, gc, window, stamp.alphas, stamp.colors, places, in_agg, stamp.corner)
        return
    opacity = min(stamp.alphas.max(), 1)
    texels = np.dstack([np.broadcast_to(stamp.colors, (height, width, 3)), stamp.alphas / stamp.alphas.max()])
    image = Image((texels * 255 + 0.5).astype(np.uint8))
    origin = float(stamp.corner[0] + width / 2 - window.left), float(stamp.corner[1] + height / 2 + window.bottom)
    with overlay_on(renderer, gc, window) as overlay:
        for first in range(0, len(places), _STAMPS_A_DRAW):
            some = places[first : first + _STAMPS_A_DRAW]
            middles = np.empty_like(some)
            count = _place(some, in_agg, origin, middles)
            overlay.picture.clear()
            overlay.picture.sprites(image, middles[:count], smooth=False, opacity=opacity)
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
