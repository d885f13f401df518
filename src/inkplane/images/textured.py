"""Things that can be shown as images: an `Image`, a `Surface` and a pen `Stage`.

Each registers with the functions here, and so gains no public member.
"""

from functools import singledispatch

from inkplane.images.texture import Texture, TextureSource


class HasTexture:
    """The base of every class that registers with `texture_of`."""


@singledispatch
def texture_of(image: HasTexture) -> Texture:
    """Give its pixels as they are now. Anything else is a TypeError that names the argument `image`."""
    raise TypeError(
        f"image must be an ip.Image or an ip.Surface, not {type(image).__name__}; make one with ip.Image(...)"
    )


@singledispatch
def unit_of(image: HasTexture) -> tuple[float, float]:
    """Give the canvas units to one of an image's texels, across and down, when it is drawn at scale 1."""
    return 1.0, 1.0


@singledispatch
def source_of(image: HasTexture) -> tuple[TextureSource, tuple[float, float]]:
    """Give what its sprites show, which for an SVG can be drawn at any size; and the canvas units to one of that's."""
    return texture_of(image), unit_of(image)
