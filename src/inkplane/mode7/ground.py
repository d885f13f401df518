"""The drawable: sky, ground, and what stands on it."""

import math

from numpy.typing import ArrayLike

from inkplane.images.textured import HasTexture, texture_of, unit_of
from inkplane.inputs.arguments import Bounds, finite, flag
from inkplane.inputs.color import Color, one_color
from inkplane.items.camera import HasCamera
from inkplane.items.columns import CLAMP, NOTHING, REPEAT
from inkplane.items.view import View, refuse_view
from inkplane.mode7.camera import Camera
from inkplane.mode7.tilemap import TileMap, planes_of
from inkplane.mode7.uprights import Uprights
from inkplane.picture.picture import Picture, builder_of
from inkplane.picture.rows.plane import Cells, Fog, Plane

_EDGES = {"repeat": REPEAT, "clamp": CLAMP, "nothing": NOTHING}


class Ground(HasCamera):
    """A `TileMap`, an `ip.Image` or an `ip.Surface`, filling the surface through a camera.

    `edge` is what lies past it: "repeat", "clamp" or "nothing". `sky` and `fog` are colors; the fog
    thickens between the two depths of `fog_range`. Every argument is an attribute that may change.
    """

    def __init__(
        self,
        source: TileMap | HasTexture,
        camera: Camera | None = None,
        *,
        smooth: bool = True,
        edge: str = "repeat",
        sky: Color | None = None,
        fog: Color | None = None,
        fog_range: ArrayLike = (400, 2400),
    ) -> None:
        self.source, self.smooth, self.edge = source, smooth, edge
        self.sky, self.fog, self.fog_range = sky, fog, fog_range
        left, top, _, bottom = source.bounds if isinstance(source, TileMap) else self._planes()[0][1]
        self.camera = camera or Camera((left, (top + bottom) / 2))
        self._uprights = Uprights()
        self.add_to(Picture(), View((0.5, 0.5)), (1, 1))  # so that a bad argument is refused here

    def sprites(self, image: HasTexture, positions: ArrayLike, *, scale: ArrayLike = 1) -> None:
        """Stand an image with its feet on each of `positions`, shape (N, 2). At scale 1 its pixels are map pixels."""
        self._uprights.add(image, positions, scale)

    def clear_sprites(self) -> None:
        """Remove them all, keeping the memory. Sprites that move are cleared and added again in each frame."""
        self._uprights.clear()

    def add_to(self, picture: Picture, view: View, size: tuple[int, int]) -> None:
        refuse_view(view, size, "a Ground")
        if not isinstance(self.camera, Camera):
            raise TypeError(f"camera must be an inkplane.mode7.Camera, not {self.camera!r:.60}")
        if not isinstance(self.edge, str) or self.edge not in _EDGES:
            raise ValueError(f"edge must be 'repeat', 'clamp' or 'nothing', not {self.edge!r:.60}")
        smooth = flag(self.smooth, "smooth")
        (position, rays), fog, planes = self.camera._rays(size), self._fog(), self._planes()
        if self.sky is not None:
            picture.discs([view.center], radius=math.hypot(*size), color=one_color(self.sky, "sky"))
        for cells, bounds, edge in planes:
            edge = _EDGES[self.edge] if edge is None else edge
            plane = Plane(cells, bounds, view.center, position, rays.tolist(), smooth, edge, fog)
            builder_of(picture).plane(plane)
        self._uprights.add_to(builder_of(picture), self.camera, size, smooth, fog)

    def _fog(self) -> Fog | None:
        start, end = finite(self.fog_range, "fog_range", 2)
        if not 0 <= start < end - 1e-6 * (1 + start) < 1e15:
            raise ValueError(f"fog_range must be two depths from 0 to 1e15, the nearer first, not {self.fog_range!r}")
        return None if self.fog is None else Fog(one_color(self.fog, "fog"), start, end)

    def _planes(self) -> list[tuple[Cells, Bounds, int | None]]:
        if isinstance(self.source, TileMap):
            return planes_of(self.source)
        if not isinstance(self.source, HasTexture):
            raise TypeError(f"source must be a TileMap, an ip.Image or an ip.Surface, not {type(self.source).__name__}")
        texture, (across, down) = texture_of(self.source), unit_of(self.source)
        return [(Cells(texture, texture, texture), (0, 0, texture.size[0] * across, texture.size[1] * down), None)]
