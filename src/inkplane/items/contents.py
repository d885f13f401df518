"""A picture at one moment: all that renderers and exporters see of it."""

import math
from typing import NamedTuple

import numpy as np

from inkplane.images.texture import MAX_LEVELS, Texture, TextureSource
from inkplane.inputs.arguments import Array
from inkplane.items.columns import Items
from inkplane.items.style import Style
from inkplane.items.view import Placement


class Contents(NamedTuple):
    """Valid while the picture is being read. Its arrays must not be written to."""

    items: Items
    styles: list[Style]  # one for each row of the items' `style_table`
    sources: list[TextureSource]  # what the sprites' SOURCE counts in
    smallest: list[float]  # for each source, the fewest canvas units that a smooth sprite gives one of its pixels
    names: dict[int, str]  # of the layers that have one
    shapes: frozenset[int]  # those of its items; strokes may be left out
    revision: int  # equal only for the same contents of the same picture
    lineage: int  # equal while items have only been added
    owner: object  # lives as long as the picture
    masks: Array = np.empty(0, np.float32)  # what MASKS items count in

    def textures(self, placement: Placement) -> list[tuple[Texture, int]]:
        """For each source, the texture to sample and how many of its mip levels are needed."""
        if not self.sources:
            return []
        coarsest, finest = (placement.view.zoom * scale for scale in sorted(placement.scale))
        wanted = []
        for source, smallest in zip(self.sources, self.smallest, strict=True):
            texture = source.texture(finest)
            pixels_per_texel = min(1, smallest * coarsest * source.size[0] / texture.size[0])
            wanted.append((texture, 1 + math.ceil(-math.log2(max(pixels_per_texel, 2.0**-MAX_LEVELS)) - 1e-6)))
        return wanted
