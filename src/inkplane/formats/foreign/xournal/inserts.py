"""Text, links, images and LaTeX as a document's items."""

import numpy as np

from inkplane.document.kinds import image, text
from inkplane.document.model.assets import Assets
from inkplane.document.model.items import Items, outlined
from inkplane.document.model.layout import check_page_box
from inkplane.formats.foreign.xournal.fonts import font_in
from inkplane.formats.foreign.xournal.values import INKS, color_of, length_of
from inkplane.images.image import Image

_DEFAULTS = "", "sans", "sans-serif"
_FORMULA_DETAIL, _LARGEST_FORMULA = 8, 4096  # pixels to a canvas unit, and a side


def read_text(attributes: dict[str, str], words: str, top: float) -> Items:
    """Give a `text` element as an item. `top` is the page's, in canvas units. Raises ValueError or KeyError."""
    (name, bold, italic), wrap = font_in(attributes.get("font", "")), length_of(attributes.get("wrap", "0"))
    look = text.Text.parse(
        text=words,
        position=(length_of(attributes["x"]), length_of(attributes["y"]) + top),
        size=length_of(attributes.get("size", "12")),
        font=None if name.lower() in _DEFAULTS or "/" in name or "\\" in name else name,  # a family, never a file
        bold=bold,
        italic=italic,
        valign="top",
        wrap=wrap if wrap > 0 else None,
        link=attributes.get("url"),
    )
    look = look._replace(leading=look.font_height() or None)
    if share := {"center": 0.5, "right": 1}.get(align := attributes.get("align", "")):
        x, y = look.position
        look = look._replace(align=align, position=(x + share * _width_of(look), y))
    return outlined(look, text.corners_of([look])[0], color_of(attributes.get("color", ""), INKS, "black"))


def _width_of(look: text.Text) -> float:
    """Of the box in which Xournal++ aligns its lines."""
    return look.wrap or look.font_here().measure(look.text, look.size)[2]


def read_image(attributes: dict[str, str], data: bytes, top: float, assets: Assets) -> Items:
    """Give an item from a picture's bytes, or a formula's PDF. Raises ValueError, KeyError or InkplaneError."""
    edges = np.array([length_of(attributes[edge]) for edge in ("left", "top", "right", "bottom")])
    box = check_page_box(edges + top * np.array([0, 1, 0, 1]))
    source: bytes | Image = data
    if data.startswith(b"%PDF"):
        from inkplane.pdf.drawing import first_page_pixels

        width, height = np.minimum(_FORMULA_DETAIL * (edges[2:] - edges[:2]), _LARGEST_FORMULA).tolist()
        source = Image(first_page_pixels(data, (width, height)))
    photo, mean = image.store_picture(assets, source)
    return outlined(photo, image.corners_of(box), mean)
