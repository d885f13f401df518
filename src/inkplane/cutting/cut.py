"""What is left of one piece of ink when an area is taken from it.

`pixel` is the length on the canvas under which a fault does not matter.
"""

import math

import numpy as np
import PIL.Image

from inkplane.cutting.areas import Grid, area_of, rings_of, size_of
from inkplane.cutting.outline import outline_of
from inkplane.cutting.pieces import RADIUS, Piece, axes_of
from inkplane.cutting.spans import rows_in, spans_of
from inkplane.picture.arguments import Array
from inkplane.picture.items import FILL, IMAGE, NEAREST, SAMPLING, SOURCE, STROKE
from inkplane.picture.picture import Picture
from inkplane.picture.texture import Texture, rows_of
from inkplane.surface.surface import Surface

TOLERANCE = 1 / 50  # of a pixel, for arcs
_SPECK = 2.0  # square pixels. The corners that a round end leaves out are smaller, up to a width of 6 pixels
_MOST_TEXELS = 2048  # a side, to which a coarse image is enlarged so that the cut is sharp


def cut(piece: Piece, erased: Array, grid: Grid, pixel: float) -> list[Piece] | None:
    """None if nothing is taken. The grid's box must hold all of the piece that matters."""
    if piece.shape == STROKE:
        return _cut_stroke(piece, erased, grid, pixel)
    if piece.shape == IMAGE:
        return _cut_image(piece, erased, pixel)
    if not len(grid.intersection(piece.rows, erased, piece.style.evenodd)):
        return None
    return _filled(piece, grid.difference(piece.rows, erased, piece.style.evenodd))


def _filled(piece: Piece, area: Array) -> list[Piece]:
    return [piece._replace(shape=FILL, rows=area, style=piece.style._replace(evenodd=False))] if len(area) else []


def _cut_stroke(piece: Piece, erased: Array, grid: Grid, pixel: float) -> list[Piece] | None:
    """It stays a stroke where its whole width is clear. What that misses is patched with a fill."""
    rows, tolerance = piece.rows, TOLERANCE * pixel
    clear, showing = spans_of(rows, erased)
    if len(clear) == len(rings_of(rows)) and np.ptp(clear, axis=1).sum() == _length_in_places(rows):
        return None
    if not len(showing):
        return []
    left = grid.difference(outline_of(rows_in(rows, showing), tolerance), erased)
    if not len(left):
        return []
    if not piece.is_even:
        clip = left if piece.clip is None else grid.intersection(left, piece.clip)
        return [piece._replace(rows=rows_in(rows, spans_of(rows, grid.difference(erased)).showing), clip=clip)]
    if not len(clear):
        return _filled(piece, left)
    line = piece._replace(rows=rows_in(rows, clear))
    swollen = line.rows.copy()
    swollen[:, RADIUS] += 3 * tolerance
    missed = rings_of(grid.difference(left, outline_of(swollen, tolerance)))
    missed = [ring for ring in missed if abs(size_of(ring)) > _SPECK * pixel**2]
    if not missed:
        return [line]
    if not piece.is_opaque:
        return _filled(piece, left)
    overlap = max(pixel, float(rows[:, RADIUS].max()) / 4)  # so that no seam shows
    return [line, *_filled(piece, grid.intersection(left, grid.grown(area_of(missed), overlap)))]


def _length_in_places(rows: Array) -> int:
    return sum(len(run) - 1 for run in rings_of(rows))


def _cut_image(piece: Piece, erased: Array, pixel: float) -> list[Piece] | None:
    sprite = piece.contents.items.sprites[piece.contents.items.details[piece.item]]
    source, axes = piece.contents.sources[int(sprite[SOURCE])], axes_of(sprite)
    if not 0 < abs(np.linalg.det(axes)) < math.inf:
        return None
    sides = np.hypot(*axes.T)
    texture = source.texture(4 / pixel)
    wanted = np.minimum(sides / pixel, _MOST_TEXELS)
    width, height = (np.maximum(wanted // texture.size, 1) * texture.size).astype(int).tolist()
    hole, surface = Picture(), Surface(width, height, renderer="cpu")
    hole.polygon(((erased - piece.rows[0]) @ np.linalg.inv(axes) + 0.5) * (width, height))
    surface.clear("transparent")
    surface.draw(hole)
    taken = surface.pixels()[..., 3:]
    if not taken.any():
        return None
    image = PIL.Image.frombytes("RGBa", texture.size, rows_of(texture.texels(), *texture.size).tobytes())
    method = PIL.Image.Resampling.NEAREST if sprite[SAMPLING] == NEAREST else PIL.Image.Resampling.BILINEAR
    pixels = (
        (np.asarray(image.resize((width, height), method)) * (255 - taken.astype(np.uint16)) + 127) // 255
    ).astype("u1")
    return [piece._replace(texture=Texture.from_pixels(pixels, premultiplied=True))] if pixels.any() else []
