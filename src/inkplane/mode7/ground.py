"""The drawable: sky, ground, and what stands on it."""

from numpy.typing import ArrayLike

from inkplane.images.textured import HasTexture, texture_of, unit_of
from inkplane.inputs.arguments import Bounds, finite, flag
from inkplane.inputs.color import Color, one_color
from inkplane.items.camera import HasCamera, box_of
from inkplane.items.columns import CLAMP, NOTHING, REPEAT
from inkplane.items.view import View, refuse_view
from inkplane.mode7.camera import Camera
from inkplane.mode7.sky import add_sky
from inkplane.mode7.tilemap import TileMap, planes_of
from inkplane.mode7.uprights import Uprights
from inkplane.picture.picture import Picture, builder_of, clipped
from inkplane.picture.rows.plane import Cells, Fog, Plane

_EDGES = {"repeat": REPEAT, "clamp": CLAMP, "nothing": NOTHING}


class Ground(HasCamera, steering="hover"):
    """A `source` in perspective, filling the surface through a `camera`.

    The source is a `TileMap`, an `ip.Image` or an `ip.Surface`. Unless it is `smooth`, each pixel takes the nearest
    texel.

    `edge` is what lies past it: "repeat", "clamp" or "nothing". `sky` is a color, or an image that goes once round the
    horizon. `fog` is a color, which thickens between the two depths of `fog_range`. `box` is the part of the surface
    that the camera fills. Every argument is an attribute that may change.
    """

    def __init__(
        self,
        source: TileMap | HasTexture,
        camera: Camera | None = None,
        *,
        smooth: bool = True,
        edge: str = "repeat",
        sky: Color | HasTexture | None = None,
        fog: Color | None = None,
        fog_range: ArrayLike = (400, 2400),
        box: ArrayLike | None = None,
    ) -> None:
        self.source, self.smooth, self.edge = source, smooth, edge
        self.sky, self.fog, self.fog_range, self.box = sky, fog, fog_range, box
        left, top, _, bottom = source.bounds if isinstance(source, TileMap) else self._planes()[0][1]
        self.camera = camera or Camera((left, (top + bottom) / 2))
        self._uprights = Uprights()
        self.add_to(Picture(), View((0.5, 0.5)), (1, 1))  # so that a bad argument is refused here

    def sprites(
        self,
        image: HasTexture,
        positions: ArrayLike,
        *,
        scale: ArrayLike = 1,
        source: ArrayLike | None = None,
        lift: ArrayLike = 0,
        opacity: ArrayLike = 1,
    ) -> None:
        """Stand an image with its feet on each of `positions`, shape (N, 2), or `lift` map pixels above them.

        At scale 1 its pixels are map pixels. `source` is the part to show: a box in its pixels, or (N, 4).

        `opacity` fades it.
        """
        self._uprights.add(image, positions, scale, source, lift, opacity)

    def clear_sprites(self) -> None:
        """Remove them all, keeping the memory. Sprites that move are cleared and added again in each frame."""
        self._uprights.clear()

    def add_to(self, picture: Picture, view: View, size: tuple[int, int]) -> None:
        """Add to `picture` what the camera sees on a surface of `size`. The `view` must be the default one."""
        refuse_view(view, size, "a Ground")
        if not isinstance(self.camera, Camera):
            raise TypeError(f"camera must be an inkplane.mode7.Camera, not {self.camera!r:.60}")
        if not isinstance(self.edge, str) or self.edge not in _EDGES:
            raise ValueError(f"edge must be 'repeat', 'clamp' or 'nothing', not {self.edge!r:.60}")
        smooth, box = flag(self.smooth, "smooth"), box_of(self.box, size)
        sides, middle = (box[2] - box[0], box[3] - box[1]), ((box[0] + box[2]) / 2, (box[1] + box[3]) / 2)
        (position, rays), fog, planes = self.camera._rays(sides), self._fog(), self._planes()
        with clipped(picture, None if self.box is None else box):
            if self.sky is not None:
                add_sky(picture, self.sky, self.camera, box, smooth)
            for cells, bounds, edge in planes:
                edge = _EDGES[self.edge] if edge is None else edge
                builder_of(picture).plane(Plane(cells, bounds, middle, position, rays.tolist(), smooth, edge, fog))
            self._uprights.add_to(builder_of(picture), self.camera, box, smooth, fog)

    def _fog(self) -> Fog | None:
        start, end = finite(self.fog_range, "fog_range", 2)
        if not 0 <= start < end - 1e-6 * (1 + start) < 1e15:
            raise ValueError(f"fog_range must be two depths from 0 to 1e15, the nearer first, not {self.fog_range!r}")
        return None if self.fog is None else Fog(one_color(self.fog, "fog"), start, end)

    def _planes(self) -> list[tuple[Cells, Bounds, int | None]]:
        if isinstance(self.source, TileMap):
            return planes_of(self.source, self.edge == "repeat")
        if not isinstance(self.source, HasTexture):
            raise TypeError(f"source must be a TileMap, an ip.Image or an ip.Surface, not {type(self.source).__name__}")
        texture, (across, down) = texture_of(self.source), unit_of(self.source)
        return [(Cells(texture, texture, texture), (0, 0, texture.size[0] * across, texture.size[1] * down), None)]
