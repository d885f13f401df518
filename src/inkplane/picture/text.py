"""Text as images that Pillow draws again, larger, when the view comes closer."""

import functools
import math
import os
import re
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

import cachetools
import PIL.Image
from PIL import ImageDraw, ImageFont

from inkplane.errors import InkplaneError
from inkplane.picture.texture import Texture, new_serial, power_of_two_above

MAX_CHARACTERS = 10_000
_SMALLEST_EM, _LARGEST_EM = 8, 256  # text is laid out at its own size if that is in this range of pixels
_FINEST_EM = 2048
_PIECE = re.compile(r".{1,48}(?: |$)|.{48}")  # short enough that even the largest em fits a texture
_CACHED_TEXELS = 2**25
_WIDER_FONTS = "DejaVuSans.ttf", "Arial Unicode.ttf", "arial.ttf", "LiberationSans-Regular.ttf"
ALIGNS = {"left": 0, "center": 0.5, "right": 1}


@contextmanager
def _font_faults(name: str | None) -> Iterator[None]:
    try:
        yield
    except (OSError, ValueError, PIL.Image.DecompressionBombError) as error:
        raise InkplaneError(f"{name}: cannot be used as a font ({error})") from None


@functools.lru_cache(maxsize=64)
def _font(name: str | None, em: float) -> Any:
    if name is None:
        return ImageFont.load_default(em)
    # Pillow looks for a bare name among the system's fonts, but would do so for a wrong path too.
    return ImageFont.FreeTypeFont(name, em) if os.path.dirname(name) else ImageFont.truetype(name, em)


def default_font(text: str) -> str | None:
    """Pillow's own is the same everywhere, but has little more than ASCII."""
    return None if text.isascii() else _wider_font()


@functools.cache
def _wider_font() -> str | None:
    for name in _WIDER_FONTS:
        with suppress(OSError):
            return str(ImageFont.truetype(name).path)
    return None


class Piece:
    """Part of a line, and a `TextureSource`. `corner` is its top left, in layout pixels from its baseline's start."""

    def __init__(self, text: str, em: float, unit: float, font: str | None) -> None:
        self.serial, self.text, self.em, self.unit, self.font = new_serial(), text, em, unit, font
        self.advance = _font(font, em).getlength(text)
        left, top, right, bottom = map(int, _font(font, em).getbbox(text, anchor="ls"))
        margin = math.ceil(em / 8)  # hinting moves edges from one size to the next
        self.corner, self.size = (left - margin, top - margin), (right - left + 2 * margin, bottom - top + 2 * margin)

    def __reduce__(self) -> tuple[Any, ...]:
        return Piece, (self.text, self.em, self.unit, self.font)

    def font_name(self) -> tuple[str, str]:
        """The family and the style."""
        family, style = _font(self.font, self.em).getname()
        return family or "", style or ""

    def texture(self, detail: float) -> Texture:
        return _drawn(self, power_of_two_above(min(detail * self.unit, _FINEST_EM / self.em), self.size))


@cachetools.cached(cachetools.LRUCache(_CACHED_TEXELS, lambda texture: math.prod(texture.size)), lock=threading.Lock())
def _drawn(piece: Piece, factor: float) -> Texture:
    width, height = (max(round(side * factor), 1) for side in piece.size)
    with _font_faults(piece.font):
        face = _font(piece.font, max(piece.em * factor, 1))
        # Hinted advances do not grow in step with the size, so stretch the result to the layout's length.
        stretch = min(face.getlength(piece.text) / piece.advance, 2 * factor) if piece.advance > 0 else factor
        mask = PIL.Image.new("L", (max(round(piece.size[0] * stretch), 1), height))
        origin = -piece.corner[0] * stretch, -piece.corner[1] * factor
        ImageDraw.Draw(mask).text(origin, piece.text, 255, face, anchor="ls")
    mask = mask.resize((width, height), PIL.Image.Resampling.BILINEAR)
    return Texture.from_image(PIL.Image.merge("RGBa", [mask] * 4))


def face_of(size: float, font: str | None) -> tuple[Any, float]:
    """The Pillow font that text of this size is laid out in, and canvas units to one of its pixels."""
    em = min(max(size, _SMALLEST_EM), _LARGEST_EM)
    with _font_faults(font):
        return _font(font, em), size / em


@functools.lru_cache(maxsize=4096)
def laid_out(text: str, size: float, font: str | None, share: float = 0) -> list[tuple[Piece, float, float]]:
    """The pieces that show, each with its middle in canvas units from this share of the way along the first line."""
    if len(text) > MAX_CHARACTERS:
        raise ValueError(f"text must be at most {MAX_CHARACTERS:,} characters, not {len(text):,}")
    em, placed = face_of(size, font)[0].size, []
    with _font_faults(font):
        for row, line in enumerate(text.expandtabs(4).splitlines()):
            pieces = [Piece(part, em, size / em, font) for part in _PIECE.findall(line)]
            x, y = -round(share * sum(round(piece.advance) for piece in pieces)), row * round(1.2 * em)
            for piece in pieces:
                (left, top), (width, height) = piece.corner, piece.size
                if piece.text.strip():
                    placed.append((piece, (x + left + width / 2) * piece.unit, (y + top + height / 2) * piece.unit))
                x += round(piece.advance)
    return placed
