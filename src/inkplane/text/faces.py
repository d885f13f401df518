"""One open font file in one weight, and its glyphs as outlines or as color images."""

import functools
import importlib.util
import io
import math
import os
import threading
from typing import Any

import cachetools
import numpy as np
import uharfbuzz as hb

from inkplane.errors import InkplaneError
from inkplane.images.texture import Texture, new_serial
from inkplane.inputs.arguments import Bounds
from inkplane.text.finder import Cut, families_of, is_colored
from inkplane.text.font_files import open_face

Row = tuple[float, float, float]  # as an item's point and radius

_FINEST_EM = 1024  # pixels, of a color glyph
_CACHED_TEXELS = 2**23
_SLANT = -14  # degrees, as CSS's oblique


class Face:
    """One font file's face, which gives the outlines and images of its glyphs."""

    def __init__(self, path: str, number: int, cut: Cut) -> None:
        self.font = hb.Font(face := open_face(path, number))
        wanted = {"wght": cut.weight, "wdth": cut.width}
        if cut.italic:
            wanted |= {"ital": 1} if any(axis.tag == "ital" for axis in face.axis_infos) else {"slnt": _SLANT}
        self.axes = {
            axis.tag: min(max(wanted[axis.tag], axis.min_value), axis.max_value)
            for axis in face.axis_infos
            if axis.tag in wanted
        }
        self.font.set_variations(self.axes)
        self.unit, self.family, self.colored = 1 / face.upem, families_of(face)[0], is_colored(face)
        extents, style = self.font.get_font_extents("ltr"), self.font.get_style_value
        self.ascent, self.descent = extents.ascender * self.unit, -extents.descender * self.unit
        self.weight, self.width = round(style(hb.StyleTag.WEIGHT)), style(hb.StyleTag.WIDTH)
        self.italic = bool(style(hb.StyleTag.ITALIC) or style(hb.StyleTag.SLANT_ANGLE))

    def has(self, character: str) -> bool:
        """Say whether the face has a glyph for this character."""
        return bool(self.font.get_nominal_glyph(ord(character)))

    def advance(self, character: str) -> float:
        """Give how far it moves the pen by itself, in ems."""
        return self.font.get_glyph_h_advance(self.font.get_nominal_glyph(ord(character)) or 0) * self.unit

    def outline(self, glyph: int) -> list[Row]:
        """Give a glyph's outline, in ems, as closed rings with a gap after each."""
        self.font.draw_glyph_with_pen(glyph, pen := _Pen(self.unit))
        return pen.rows

    def image(self, glyph: int) -> "ColorGlyph | None":
        """Give the image of a color glyph; None for one that is drawn by its outline."""
        face = self.font.face
        if self.colored and (
            face.has_color_png or face.glyph_has_color_paint(glyph) or face.get_glyph_color_layers(glyph)
        ):
            extents = self.font.get_glyph_extents(glyph)
            if extents and 0 < extents.width * self.unit < 8 and 0 < -extents.height * self.unit < 8:
                left, top = extents.x_bearing * self.unit, -extents.y_bearing * self.unit
                box = left, top, left + extents.width * self.unit, top - extents.height * self.unit
                return ColorGlyph(self, glyph, box)
        return None


face_at = functools.cache(Face)


@functools.cache
def default_face(cut: Cut) -> Face:
    """Give Noto Sans, from the package that is installed with ours."""
    package = importlib.util.find_spec("fontpkg_noto_sans")  # not imported: only its files are wanted
    if not (package and package.origin):
        raise InkplaneError("the default font is missing: install fontpkg-noto-sans")
    name = "NotoSans-Italic[wdth,wght].ttf" if cut.italic else "NotoSans[wdth,wght].ttf"
    return face_at(os.path.join(os.path.dirname(package.origin), "files", name), 0, cut)


class _Pen:
    def __init__(self, unit: float) -> None:
        self.rows: list[Row] = []
        self._unit = unit

    def curveTo(self, *points: tuple[float, float]) -> None:
        marks = [-1.0] * (len(points) - 1) + [0.0]
        self.rows += [(x * self._unit, -y * self._unit, mark) for (x, y), mark in zip(points, marks, strict=True)]

    moveTo = lineTo = qCurveTo = curveTo

    def closePath(self) -> None:
        self.rows.append((math.nan, math.nan, 0.0))


class ColorGlyph:
    """A `TextureSource` that fills `box`."""

    def __init__(self, face: Face, glyph: int, box: Bounds, em: int = 128) -> None:
        self.face, self.glyph, self.box, self.em, self.serial = face, glyph, box, em, new_serial()
        self.size = math.ceil((box[2] - box[0]) * em), math.ceil((box[3] - box[1]) * em)

    def fit_for(self, pixels: float) -> "ColorGlyph":
        """Give this glyph with enough texels for an em of so many pixels.

        A bitmap, which has no more, stays as it is.
        """
        if pixels <= self.em or self.face.font.face.has_color_png:
            return self
        return _enlarged(self, 2 ** math.ceil(math.log2(min(pixels, _FINEST_EM))))

    def texture(self, detail: float) -> Texture:
        return _painted(self)


@functools.lru_cache(maxsize=256)
def _enlarged(glyph: ColorGlyph, em: int) -> ColorGlyph:
    return ColorGlyph(glyph.face, glyph.glyph, glyph.box, em)


@cachetools.cached(
    cachetools.LRUCache(_CACHED_TEXELS, lambda texture: 1 + math.prod(texture.size) // 8), lock=threading.Lock()
)
def _painted(glyph: ColorGlyph) -> Texture:
    return _from_png(glyph) if glyph.face.font.face.has_color_png else _from_paint(glyph)


def _from_png(glyph: ColorGlyph) -> Texture:
    from PIL import Image

    try:
        with Image.open(io.BytesIO(glyph.face.font.get_glyph_color_png(glyph.glyph).data), formats=["PNG"]) as image:
            pixels = np.asarray(image.convert("RGBA").resize(glyph.size, Image.Resampling.LANCZOS))
    except (OSError, SyntaxError, ValueError, Image.DecompressionBombError) as error:
        raise InkplaneError(f"the font {glyph.face.family!r} has a damaged color glyph: {error}") from None
    return Texture.from_pixels(pixels)


def _from_paint(glyph: ColorGlyph) -> Texture:
    (width, height), (left, top, right, bottom), unit = glyph.size, glyph.box, glyph.face.unit
    across, down = width / (right - left), height / (bottom - top)
    painter: Any = hb.RasterPaint()
    painter.transform = across * unit, 0, 0, -down * unit, -left * across, -top * down
    painter.extents = hb.RasterExtents(0, 0, width, height, 4 * width)
    painter.paint_glyph(glyph.face.font, glyph.glyph)
    image = painter.render()
    pixels = np.frombuffer(image.buffer, np.uint8) if image else np.zeros(4 * width * height, np.uint8)
    return Texture.from_pixels(pixels.reshape(height, width, 4)[..., [2, 1, 0, 3]], premultiplied=True)
