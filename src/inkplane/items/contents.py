"""A picture at one moment: all that renderers and exporters see of it."""

import math
from typing import NamedTuple

import numpy as np

from inkplane.images.texture import MAX_LEVELS, Enlarged, Texture, TextureSource
from inkplane.items.columns import FIRST_STOP, GRADIENT_A, HEIGHT, IMAGE, PATTERN, RAMP, SOURCE, WIDTH, Items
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

    def textures(self, placement: Placement) -> list[tuple[Texture, int]]:
        """Give, for each source, the texture to sample and how many of its mip levels are needed."""
        if not self.sources:
            return []
        coarsest, finest = (placement.view.zoom * scale for scale in sorted(placement.scale))
        wanted = []
        for source, smallest in zip(self.sized_sources(placement), self.smallest, strict=True):
            texture = source.texture(finest)
            pixels_per_texel = min(1, smallest * coarsest * source.size[0] / texture.size[0])
            wanted.append((texture, 1 + math.ceil(-math.log2(max(pixels_per_texel, 2.0**-MAX_LEVELS)) - 1e-6)))
        return wanted

    def sized_sources(self, placement: Placement | None = None) -> list[TextureSource]:
        """Give the sources, with each SVG told how large it is shown: anywhere, or else in one view."""
        if not any(hasattr(source, "is_scalable") for source in self.sources):
            return self.sources
        items, sides = self.items, np.zeros((len(self.sources), 2))
        shown = np.flatnonzero(items.shapes == IMAGE)
        if placement:
            box, points = placement.box_in_view(), items.offsets[shown]
            middles, reach = items.points[points], items.radii[points, None]
            shown = shown[((middles + reach >= box[:2]) & (middles - reach <= box[2:])).all(axis=1)]
        sprites, patterns = items.sprites[items.details[shown]], items.gradients[items.gradients[:, RAMP] == PATTERN]
        np.maximum.at(sides, sprites[:, SOURCE].astype(np.intp), abs(sprites[:, [WIDTH, HEIGHT]]))
        periods = 1 / np.maximum(np.hypot(*patterns[:, GRADIENT_A:].reshape(-1, 2, 2).swapaxes(0, 1)), 1e-300)
        np.maximum.at(sides, patterns[:, FIRST_STOP].astype(np.intp), periods)
        return [
            Enlarged(source, float((own / np.maximum(source.size, 1e-9)).max()))
            if hasattr(source, "is_scalable")
            else source
            for source, own in zip(self.sources, sides, strict=True)
        ]
