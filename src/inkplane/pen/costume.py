"""What a sprite looks like."""

from numpy.typing import ArrayLike

from inkplane.files import PathLike
from inkplane.images.image import Image
from inkplane.images.texture import Texture
from inkplane.images.textured import source_of
from inkplane.inputs.arguments import finite, positive

CostumeSource = PathLike | Image | ArrayLike


class Costume:
    """What a sprite looks like. `source` is a PNG, GIF, JPEG or SVG file, an `ip.Image` or an array.

    `center` is the rotation centre in the costume's own pixels, by default its middle. `resolution`
    is its pixels to a stage unit: as in Scratch, 2 for a bitmap and 1 for an SVG.
    """

    def __init__(
        self, source: CostumeSource, *, center: ArrayLike | None = None, resolution: float | None = None
    ) -> None:
        self._art, _ = source_of(source if isinstance(source, Image) else Image(source))
        self._vector = not isinstance(self._art, Texture)
        self._resolution = positive((1 if self._vector else 2) if resolution is None else resolution, "resolution")
        width, height = self._art.size
        x, y = (width / 2, height / 2) if center is None else finite(center, "center", 2)
        self._size = width / self._resolution, height / self._resolution
        self._middle = (
            (width / 2 - x) / self._resolution,
            (height / 2 - y) / self._resolution,
        )  # from the centre, y down

    @property
    def size(self) -> tuple[float, float]:
        """(width, height) in stage units, on a sprite of size 100."""
        return self._size

    def _texture(self, detail: float) -> Texture:
        return self._art.texture(detail / self._resolution)
