"""Text as an image that Pillow draws again, larger, when the view comes closer."""

import functools
import math

import PIL.Image
from PIL import ImageDraw, ImageFont

from inkplane.errors import InkplaneError
from inkplane.picture.texture import Texture, new_serial, power_of_two_above

MAX_CHARACTERS = 10_000
_SMALLEST_EM, _LARGEST_EM = 8, 256  # text is laid out at its own size if that is in this range of pixels
_FINEST_EM = 2048


@functools.lru_cache(maxsize=64)
def _font(name: str | None, em: float) -> ImageFont.FreeTypeFont:
    try:
        return ImageFont.truetype(name, em) if name is not None else ImageFont.load_default(em)  # type: ignore[return-value]
    except (OSError, ValueError) as error:
        raise InkplaneError(f"{name}: cannot be opened as a font ({error})") from None


class Text:
    """A `TextureSource`. `corner` is its top left, in layout pixels from the left end of the first baseline."""

    def __init__(self, text: str, size: float, font: str | None) -> None:
        self.serial = new_serial()
        self._lines, self._font = text.expandtabs(4).splitlines() or [""], font
        self._em = min(max(size, _SMALLEST_EM), _LARGEST_EM)
        self.unit = size / self._em  # canvas units to a layout pixel
        face = _font(font, self._em)
        self._leading = round(1.2 * self._em)
        boxes = [face.getbbox(line, anchor="ls") for line in self._lines]
        margin = math.ceil(self._em / 8)  # hinting moves edges from one size to the next
        left, right = min(box[0] for box in boxes), max(box[2] for box in boxes)
        top = min(box[1] + row * self._leading for row, box in enumerate(boxes))
        bottom = max(box[3] + row * self._leading for row, box in enumerate(boxes))
        self.corner = int(left) - margin, int(top) - margin
        self.size = int(right - left) + 2 * margin, int(bottom - top) + 2 * margin
        self._drawn: tuple[float, Texture] | None = None

    def texture(self, detail: float) -> Texture:
        factor = power_of_two_above(min(detail * self.unit, _FINEST_EM / self._em), self.size)
        drawn = self._drawn
        if drawn is None or drawn[0] != factor:
            drawn = self._drawn = factor, self._draw(factor)
        return drawn[1]

    def _draw(self, factor: float) -> Texture:
        width, height = (max(round(side * factor), 1) for side in self.size)
        face, layout_face = _font(self._font, max(self._em * factor, 1)), _font(self._font, self._em)
        # Hinted advances do not grow in step with the size, so stretch the result to the layout's length.
        stretch = (max(map(face.getlength, self._lines)) or factor) / (
            max(map(layout_face.getlength, self._lines)) or 1
        )
        mask = PIL.Image.new("L", (max(round(self.size[0] * stretch), 1), height))
        for row, line in enumerate(self._lines):
            origin = -self.corner[0] * stretch, (row * self._leading - self.corner[1]) * factor
            ImageDraw.Draw(mask).text(origin, line, 255, face, anchor="ls")
        mask = mask.resize((width, height), PIL.Image.Resampling.BILINEAR)
        return Texture.from_image(PIL.Image.merge("RGBa", [mask] * 4))


@functools.lru_cache(maxsize=256)
def laid_out(text: str, size: float, font: str | None) -> Text:
    if len(text) > MAX_CHARACTERS:
        raise ValueError(f"text must be at most {MAX_CHARACTERS:,} characters, not {len(text):,}")
    return Text(text, size, font)
