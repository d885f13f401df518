"""Writing Encapsulated PostScript, for the turtle: the format has no opacity, and so no layers or erasers."""

import base64
import math
import zlib
from collections.abc import Iterator, Sequence

import numpy as np

from inkplane.formats.sheet import Sheet
from inkplane.formats.vector.outlines import paths_of
from inkplane.formats.vector.page import Page, Part, Run
from inkplane.formats.vector.pdf import POINTS, SYNTAX
from inkplane.formats.vector.placed import Images, Placed, image_of
from inkplane.inputs.arguments import Bounds
from inkplane.inputs.color import Rgba
from inkplane.lowering.layout import AS_OUTLINES
from inkplane.picture.picture import Picture
from inkplane.showing.pictures import Frame, what_shows

_AS_IN_PDF = "/m/moveto load def/l/lineto load def/c/curveto load def/rg/setrgbcolor load def/w/setlinewidth load def"


def postscript(picture: Picture, region: Bounds, background: Rgba) -> str:
    """Give a region of a picture as Encapsulated PostScript."""
    page = Page(what_shows(picture, Frame(region, 1)), Sheet(region), 1, background, lambda _: None)
    parts = page.parts(AS_OUTLINES)
    width, height = page.width * POINTS, page.height * POINTS
    head = [
        "%!PS-Adobe-3.0 EPSF-3.0",
        f"%%BoundingBox: 0 0 {math.ceil(width)} {math.ceil(height)}",
        "%%LanguageLevel: 3",
        "%%EndComments",
        f"save {_AS_IN_PDF}",
        f"1 setlinejoin 1 setlinecap 0 {height:.3f} translate {POINTS} {-POINTS} scale",
        f"0 0 {page.width:.3f} {page.height:.3f} rectclip {_ink(background)} clippath fill",
    ]
    return "\n".join([*head, *_operators(parts, page), "restore showpage", "%%EOF", ""])


def _operators(parts: list[Part], page: Page) -> Iterator[str]:
    for part in parts:
        if isinstance(part, Images):
            yield from (_image(sprite, page) for sprite in page.sprites(part))
        elif isinstance(part, Run):
            for figures in page.batches(part):
                for text, color, width, style, *_ in paths_of(figures, SYNTAX):
                    paint = f"{width:.5f} w stroke" if width else "eofill" if style.evenodd else "fill"
                    yield f"{_ink(color)} {text}{paint}"


def _image(sprite: Placed, page: Page) -> str:
    """Each pixel has a byte before its color that says whether it shows."""
    image = image_of(sprite, page.scale)
    pixels = np.roll(np.asarray(image), 1, axis=2)
    pixels[..., 0] = np.where(pixels[..., 0] < 128, 255, 0)
    shape = "/ImageType 1/Width {0}/Height {1}/ImageMatrix[{0} 0 0 {1} 0 0]/BitsPerComponent 8".format(*image.size)
    # The filter is drained inside a procedure, so that the interpreter goes on after the data's end.
    return (
        f"gsave [{' '.join(f'{number:.3f}' for number in sprite.matrix)}] concat /DeviceRGB setcolorspace\n"
        "{/data currentfile/ASCII85Decode filter def <</ImageType 3/InterleaveType 1\n"
        f"/MaskDict<<{shape}/Decode[0 1]>>\n"
        f"/DataDict<<{shape}/Decode[0 1 0 1 0 1]/DataSource data/FlateDecode filter>>\n"
        ">> image data flushfile grestore} exec\n"
        f"{base64.a85encode(zlib.compress(pixels.tobytes()), wrapcol=100).decode()}~>"
    )


def _ink(color: Sequence[float]) -> str:
    return " ".join(f"{channel:.4f}" for channel in color[:3]) + " rg"
