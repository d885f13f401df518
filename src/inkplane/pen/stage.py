"""The stage: the pen layer, and the sprites above it."""

import numpy as np

from inkplane.files import PathLike
from inkplane.images.texture import Texture
from inkplane.images.textured import HasTexture, texture_of, unit_of
from inkplane.inputs.arguments import Array, Bounds, positive
from inkplane.items.columns import SMOOTH_IF_SHRUNK
from inkplane.items.view import View
from inkplane.pen.costume import Costume, CostumeSource
from inkplane.pen.layer import PenLayer
from inkplane.pen.marks import Marks
from inkplane.pen.sprite import Sprite
from inkplane.picture.picture import Picture, builder_of
from inkplane.picture.rows.sprites import Sprites
from inkplane.surface.access import show_only
from inkplane.surface.encode import Bundle, png_bundle, png_bytes
from inkplane.surface.surface import Surface


class Stage(HasTexture):
    """`width` by `height` units. `scale` is the pen layer's pixels to a unit; `fencing` keeps sprites in sight.

    It is drawable, from canvas point (0, 0) to (width, height), with no backdrop.

    `renderer` is as for `ip.Surface`.
    """

    def __init__(
        self,
        width: int = 480,
        height: int = 360,
        *,
        scale: float = 1,
        fencing: bool = True,
        renderer: str | None = None,
    ) -> None:
        self._layer = PenLayer(width, height, positive(scale, "scale"), bool(fencing), renderer)
        self._renderer = renderer
        self._shown: dict[Sprite, None] = {}  # those with costumes, back to front

    @property
    def size(self) -> tuple[int, int]:
        """(width, height) in steps."""
        return self._layer.width, self._layer.height

    @property
    def bounds(self) -> Bounds:
        """Its box on the canvas, from (0, 0)."""
        return 0, 0, *self.size

    def sprite(self, costume: Costume | CostumeSource | None = None) -> Sprite:
        """Give a new sprite in the middle, pointing right, with its pen up, and wearing any `costume`."""
        return Sprite(self._layer, self._shown, costume)

    def erase_all(self) -> None:
        """Clear all that any sprite has drawn or stamped."""
        self._layer.erase()

    def pixels(self) -> Array:
        """Give the pen layer alone: straight RGBA, transparent where nothing was drawn."""
        return self._layer.drawn().pixels()

    def save(self, path: PathLike) -> None:
        """Write the stage as it is seen to `path`, as PNG or JPEG: the pen layer and the visible sprites, on white."""
        self._as_seen().save(path)

    def add_to(self, picture: Picture, view: View, size: tuple[int, int]) -> None:
        """Add the pen layer and the visible sprites to `picture`, to be seen through `view` at `size`."""
        texture, scale = texture_of(self), self._layer.scale
        builder_of(picture).sprites(
            Sprites(texture, np.array([texture.size]) / 2 / scale, 0, 1 / scale, 1, SMOOTH_IF_SHRUNK)
        )
        marks = Marks()
        for sprite in self._shown:
            if sprite._visible:
                sprite._mark(marks, max(scale, view.zoom))
        marks.add_to(picture)

    def _repr_png_(self) -> bytes:
        return png_bytes(self._as_seen().pixels())

    def _repr_mimebundle_(self, **_: object) -> Bundle:
        return png_bundle(self._as_seen().pixels(), self.size)

    def _as_seen(self) -> Surface:
        return show_only(Surface(*self.size, scale=self._layer.scale, renderer=self._renderer), self, None, "white")


@texture_of.register
def _pen_texture(stage: Stage) -> Texture:
    """As an image, a stage is its pen layer."""
    return texture_of(stage._layer.drawn())


@unit_of.register
def _pen_unit(stage: Stage) -> tuple[float, float]:
    return unit_of(stage._layer.drawn())
